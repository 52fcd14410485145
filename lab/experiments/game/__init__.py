"""`game`: the logit equilibria of a 2×2 game."""
