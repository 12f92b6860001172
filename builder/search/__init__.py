"""Answering a question with evidence, in one pass and with no language model."""
