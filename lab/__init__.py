"""The laboratory without a screen: scenes, experiments, files, and the worker that solves them."""
