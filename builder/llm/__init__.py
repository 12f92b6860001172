"""The language model: a client for any OpenAI-compatible endpoint, and the prompt and replies of the relation pass."""

NOT_SET_UP = "no language model is set up: set ONTOBUILD_LLM_URL to an OpenAI-compatible endpoint"
