"""A scene's fields, read over cells and spans of time. The grid, the particles and the drawing share these."""
