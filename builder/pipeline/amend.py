"""What people and the language model add to a document's evidence. It runs under the writer's lease."""

from builder.graph.writer import Writer
from builder.store.graph import Unit


def amend(writer: Writer, units: dict[int, Unit]) -> dict[int, Unit]:
    """`units` holds the resolved evidence of whole documents, whose chunks are already stored."""
    return units
