"""The `steer` experiment: solve for ψ, steer a crowd by it, and hold that crowd against sampling."""
