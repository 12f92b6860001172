"""Derive: from changed evidence and decisions to nodes and edges, for the touched names only."""
