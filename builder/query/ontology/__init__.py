"""Slices: the part of an ontology that a question needs, within a token budget."""
