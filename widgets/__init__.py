"""Everything Qt: the window, and the drawing code that it shares with rendered files."""
