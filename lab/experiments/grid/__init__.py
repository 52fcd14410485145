"""`grid`: seven agents in a grid world."""
