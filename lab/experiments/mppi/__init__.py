"""`mppi`: MPPI drives the particle of a `steer` scene, beside the exact controller."""
