"""Kernels that turn strokes, fields and particles into pixels."""
