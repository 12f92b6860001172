"""The tools' defaults and limits. The command line shows them, so this imports nothing heavy."""

BUDGET, MIN_BUDGET, MAX_BUDGET = 1500, 50, 32_000
"""Tokens in a slice."""
ROWS, MAX_ROWS = 1000, 100_000
SECONDS, MIN_SECONDS, MAX_SECONDS = 10.0, 0.001, 120.0
MAX_QUERY_LENGTH = 100_000
