"""A local index of chunks and labels that follows the change feed."""
