"""Source databases: reaching them, choosing how their tables map, and reading their rows."""
