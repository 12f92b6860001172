"""The parts of a graph that fit on a screen."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from builder.explore.survey import Survey
from builder.language.evidence import DATATYPE_PREFIX
from builder.store.elements import Node
from builder.store.explore import DRAWN, MOST_COUNTED
from builder.store.view import HIERARCHY, GraphView


class Dot(Struct, frozen=True):
    id: str
    kind: str
    label: str
    connections: int
    merged: int
    """How many other names it stands for."""
    group: str
    """The label of the topmost class above it; empty for an entity with no class."""


class Line(Struct, frozen=True):
    subject: str
    kind: str
    label: str
    """Of the property; empty for type and subclass."""
    object: str


class Subgraph(Struct, frozen=True):
    nodes: list[Dot]
    edges: list[Line]
    kept: list[str]
    """The ids of the nodes that were asked for by name."""
    total: int
    """The classes and entities of the whole graph."""


class Painter:
    def __init__(self, view: GraphView, survey: Survey) -> None:
        self._view, self._outline, self._connections = view, survey.outline, survey.connections(view)

    def whole(self, limit: int, kept: list[str]) -> Subgraph:
        """The best-connected nodes, after the kept ones, which are all there whatever the limit."""
        unconnected = (key for page in self._view.pages(("class", "entity")) for key in page)
        # However few rows a table has, its class holds the picture of a database together.
        tables = sorted(self._view.rows.sizes(), key=lambda key: (-self._connections.count(key), key))[: limit // 2]
        best = self._connections.ranking.best(limit)
        return self._among(_filled(kept, chain(tables, best, unconnected), limit), kept)

    def around(self, kept: list[str], limit: int) -> Subgraph:
        """The kept nodes, and then their neighbours: first parents, then the shared, then the best-connected."""
        depth = max(limit, MOST_COUNTED // max(1, len(kept)))
        outgoing, incoming = self._view.outgoing(kept, DRAWN, depth), self._view.incoming(kept, DRAWN, depth)
        parents = {edge.object for edge in outgoing if edge.kind in HIERARCHY}
        pairs = {(edge.subject, edge.object) for edge in outgoing if not edge.object.startswith(DATATYPE_PREFIX)}
        shared = Counter(other for _, other in pairs.union((edge.object, edge.subject) for edge in incoming))
        ranked = sorted(shared, key=lambda key: (key not in parents, -shared[key], -self._connections.count(key), key))
        return self._among(_filled(kept, ranked, limit), kept)

    def _among(self, ids: list[str], kept: list[str]) -> Subgraph:
        nodes = {key: node for key, node in self._view.nodes(ids).items() if node.kind != "property"}
        outgoing = self._view.outgoing(nodes, DRAWN, MOST_COUNTED)
        edges = [edge for edge in outgoing if edge.object in nodes]
        verbs = self._view.nodes({edge.predicate for edge in edges})
        row_types = {
            edge.subject: edge.object for edge in outgoing if edge.kind == "type" and nodes[edge.subject].table
        }
        dots = [self._dot(nodes[key], row_types.get(key, key)) for key in ids if key in nodes]
        lines = [Line(e.subject, e.kind, verbs[e.predicate].label if e.predicate else "", e.object) for e in edges]
        counts = self._view.counts()
        return Subgraph(dots, lines, [key for key in kept if key in nodes], counts.classes + counts.entities)

    def _dot(self, node: Node, placed_as: str) -> Dot:
        """The survey does not hold database rows, so one is placed as its table's class is."""
        group = self._outline.labels.get(self._outline.top(placed_as), "")
        connections = self._connections.count(node.id) or int(placed_as != node.id)
        return Dot(node.id, node.kind, node.label, connections, len(node.names) - 1, group)


def _filled(kept: list[str], candidates: Iterable[str], limit: int) -> list[str]:
    chosen = dict.fromkeys(kept)
    for key in candidates:
        if len(chosen) >= limit:
            break
        chosen[key] = None
    return list(chosen)
