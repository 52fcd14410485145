"""Forms for every key of a preset, derived from the settings model."""
