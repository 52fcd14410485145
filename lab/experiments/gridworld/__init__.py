"""Grid worlds, and the agents that live in them."""
