"""The quality report: where a curator's time would pay. Database rows are left out: their table types them."""

from msgspec import Struct

from builder.explore.connections import Connections
from builder.explore.duplicates import Duplicates, Pair
from builder.explore.ranking import Ranking
from builder.store import explore
from builder.store.changes import Change
from builder.store.explore import Named
from builder.store.view import GraphView


class Finding(Struct, frozen=True):
    count: int
    examples: list[Named]
    """The most mentioned first."""


class Report(Struct, frozen=True):
    entities: int
    classes: int
    untyped: Finding
    """Entities that have no class."""
    isolated: Finding
    """Entities and classes with no edge to or from another."""
    duplicates: int
    likely_duplicates: list[Pair]


class Findings:
    def __init__(self) -> None:
        self.pairs: list[Pair] = []
        self._nodes: dict[str, Named] = {}
        self._connections, self._duplicates = Connections(), Duplicates(self._nodes)
        self._untyped, self._isolated = Ranking(), Ranking()

    def update(self, view: GraphView, change: Change) -> None:
        patch = explore.patch(view, None if change.everything else change.nodes | change.tallied)
        before = {key: self._nodes.pop(key) for key in patch.ids if key in self._nodes}
        self._nodes |= patch.nodes
        for key in patch.ids:
            node = patch.nodes.get(key)
            untyped = node and node.kind == "entity" and key not in patch.parents
            self._untyped.put(key, node.mentions if node and untyped else None)
        moved = self._connections.update(view, None if change.everything else patch.ids, view.rows.sizes())
        for key in moved | patch.ids:
            node = self._nodes.get(key)
            isolated = node and node.kind != "property" and not self._connections.count(key)
            self._isolated.put(key, node.mentions if node and isolated else None)
        self._duplicates.update(before, patch.nodes)
        # Two nodes with an edge between them are taken to differ.
        self.pairs = [it for it in self._duplicates.pairs(view) if not self._connections.joins(it.node.id, it.into.id)]

    def report(self, view: GraphView, limit: int) -> Report:
        counts = view.tables.counts()
        untyped, isolated = (
            Finding(len(ranking.scores), [self._nodes[key] for key in ranking.best(limit)])
            for ranking in (self._untyped, self._isolated)
        )
        return Report(counts.entities, counts.classes, untyped, isolated, len(self.pairs), self.pairs[:limit])
