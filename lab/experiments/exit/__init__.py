"""`exit`: the chance of reaching the goal before ruin, and the mean time to either."""
