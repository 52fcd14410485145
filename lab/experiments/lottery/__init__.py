"""`lottery`: the optimism of exact inference, in one choice."""
