"""The commands and the dialog that export pictures, clips and data."""
