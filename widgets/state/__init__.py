"""The document, its results, the display settings and the clock, as Qt objects."""
