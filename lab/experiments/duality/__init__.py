"""`duality`: Kolmogorov's forward and backward equations, side by side."""
