"""Tours, recordings, lessons and pinned answers."""
