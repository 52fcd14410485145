"""Opening, saving, autosaving and watching files."""
