"""Finite decision processes: sparse transitions, and values in the log domain."""
