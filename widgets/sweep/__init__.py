"""The Sweep dialog: its form, its thread and its plot."""
