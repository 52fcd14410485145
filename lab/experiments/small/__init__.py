"""Small finite experiments, each of which is drawn as a diagram."""
