"""Our tables, and all SQL on them."""
