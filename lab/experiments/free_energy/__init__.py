"""`free-energy`: the variational bound for one hidden coin."""
