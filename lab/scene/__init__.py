"""A scene: the whole preset as an immutable value, and the fields that it describes."""
