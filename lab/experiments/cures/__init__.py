"""The cures for the collapse of the effective sample size, raced against each other."""
