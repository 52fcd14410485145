"""Free diffusion in any number of dimensions, with costs that depend on the distance from the origin."""
