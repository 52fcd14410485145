"""The grid engine: a killed Markov chain on cells, stepped backward, or forward by its exact transpose."""
