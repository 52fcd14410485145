"""Interval arithmetic: what a formula can do anywhere in a box of space and time, with nothing missed."""
