"""Text to unit vectors, with any Sentence Transformers model."""

from builder.embedding.vectors import Vectors, embed

__all__ = ["Vectors", "embed"]
