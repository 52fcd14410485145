"""Weighted paths: what importance sampling needs, whatever its proposal."""
