"""`condition`: paths conditioned on their end, by Doob's h-transform."""
