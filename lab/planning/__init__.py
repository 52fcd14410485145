"""What the two MPPI experiments share: the controller, its distance fields and its episodes."""
