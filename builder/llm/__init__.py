"""The language model: a client for any OpenAI-compatible endpoint, and the prompt and replies of the relation pass."""
