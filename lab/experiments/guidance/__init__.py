"""The `guidance` experiment: a diffusion model with an exact score, steered by an exact classifier."""
