"""Recording and replaying tours, comparing answers, and presentation mode."""
