"""What each experiment puts on the canvas and in the panels."""
