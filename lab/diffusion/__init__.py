"""A scene as a controlled diffusion: its problem, its solution on ever finer grids, and its crowds."""
