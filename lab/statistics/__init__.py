"""Estimates with their errors, importance weights and two-sample tests."""
