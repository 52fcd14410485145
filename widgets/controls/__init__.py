"""Buttons, sliders, inputs and message boxes."""
