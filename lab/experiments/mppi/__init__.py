"""MPPI, on the particle of `steer` and on vehicles."""
