"""The fields, crowds, paint and handles that views put on the canvas."""
