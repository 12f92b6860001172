"""Text to unit vectors, with any Sentence Transformers model."""

from builder.embedding.vectors import embed

__all__ = ["embed"]
