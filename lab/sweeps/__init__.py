"""One scene solved at several values of its keys."""
