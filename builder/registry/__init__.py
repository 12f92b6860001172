"""The contract of which sources should give what, and metrics that know when they fall short of it."""
