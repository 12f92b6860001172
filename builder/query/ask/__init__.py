"""`ask`: a language model writes the query, and code checks, repairs and reports it."""
