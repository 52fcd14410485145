"""`walk`: Todorov's random walk, which tends to the diffusion."""
