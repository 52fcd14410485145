"""`superpose`: the answers for two targets, mixed."""
