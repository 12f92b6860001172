"""Text to unit vectors, with any Sentence Transformers model."""

from builder.embedding.vectors import Vectors, embed, packed

__all__ = ["Vectors", "embed", "packed"]
