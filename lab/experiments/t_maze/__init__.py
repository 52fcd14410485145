"""`t-maze`: active inference with a cue."""
