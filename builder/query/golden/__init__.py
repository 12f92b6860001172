"""Golden tests: a file of questions with their right answers."""
