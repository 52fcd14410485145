"""Model predictive path integral control: one planner, and the systems that it drives."""
