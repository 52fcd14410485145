"""`vehicle`: MPPI drives a robot, a car or a quadrotor."""
