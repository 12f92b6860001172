"""The quality report: where a curator's time would pay. It reads the whole graph."""

from collections.abc import Iterable

from msgspec import Struct

from builder.graph.duplicates import Pair, likely_duplicates
from builder.store import quality
from builder.store.quality import Named
from builder.store.view import GraphView


class Finding(Struct, frozen=True):
    count: int
    examples: list[Named]
    """The most mentioned first."""

    @classmethod
    def of(cls, nodes: Iterable[Named]) -> "Finding":
        found = sorted(nodes, key=lambda node: (-node.mentions, node.id))
        return cls(len(found), found)


class Coverage(Struct, frozen=True):
    covered: int
    total: int


class Report(Struct, frozen=True):
    entities: int
    classes: int
    untyped: Finding
    """Entities that have no class."""
    isolated: Finding
    """Entities and classes with no edge to or from another node."""
    duplicates: int
    likely_duplicates: list[Pair]
    edges: Coverage
    """Edges that can quote a sentence. The others rest on a name's head noun, a decision or a database's schema."""
    chunks: Coverage
    """Chunks that name a node."""

    def shortened(self, limit: int) -> "Report":
        untyped, isolated = (Finding(it.count, it.examples[:limit]) for it in (self.untyped, self.isolated))
        listed = self.likely_duplicates[:limit]
        return Report(self.entities, self.classes, untyped, isolated, self.duplicates, listed, self.edges, self.chunks)


def report(view: GraphView) -> Report:
    nodes = list(quality.every_node(view))
    entities, classes = ([node for node in nodes if node.kind == kind] for kind in ("entity", "class"))
    typed, connected, edges = quality.typed(view), quality.connected(view), quality.shown_edges(view)
    pairs = likely_duplicates(view, nodes, {(subject, end) for subject, _, _, end in edges})
    return Report(
        len(entities),
        len(classes),
        Finding.of(node for node in entities if node.id not in typed),
        Finding.of(node for node in (*entities, *classes) if node.id not in connected),
        len(pairs),
        pairs,
        Coverage(len(edges & quality.quoted_edges(view)), len(edges)),
        Coverage(quality.chunks_with_names(view), view.collection.chunks),
    )
