"""The parts of a graph that fit on a screen."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from msgspec import Struct

from builder.explore.outline import Outline
from builder.language.evidence import DATATYPE_PREFIX
from builder.store.explore import DRAWN, MOST_COUNTED
from builder.store.view import HIERARCHY, Edge, GraphView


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
    def __init__(self, view: GraphView, outline: Outline, connections: Mapping[str, int]) -> None:
        self._view, self._outline, self._connections = view, outline, connections

    def whole(self, limit: int, kept: list[str]) -> Subgraph:
        """The best-connected nodes, after the kept ones, which are all there whatever the limit."""
        unconnected = (key for page in self._view.pages(("class", "entity")) for key in page)
        # However few rows a table has, its class holds the picture of a database together.
        tables = sorted(self._view.rows.sizes(), key=lambda key: (-self._connections.get(key, 0), key))[: limit // 2]
        return self._among(_filled(kept, chain(tables, self._connections, unconnected), limit), kept)

    def around(self, kept: list[str], limit: int) -> Subgraph:
        """The kept nodes, and then their neighbours: first parents, then the shared, then the best-connected."""
        depth = max(limit, MOST_COUNTED // max(1, len(kept)))
        outgoing, incoming = self._view.outgoing(kept, DRAWN, depth), self._view.incoming(kept, DRAWN, depth)
        parents = {edge.object for edge in outgoing if edge.kind in HIERARCHY}
        pairs = {(edge.subject, edge.object) for edge in outgoing if not edge.object.startswith(DATATYPE_PREFIX)}
        shared = Counter(other for _, other in pairs.union((edge.object, edge.subject) for edge in incoming))
        ranked = sorted(shared, key=lambda key: (key not in parents, -shared[key], -self._connections.get(key, 1), key))
        return self._among(_filled(kept, ranked, limit), kept)

    def _among(self, ids: list[str], kept: list[str]) -> Subgraph:
        nodes = {key: node for key, node in self._view.nodes(ids).items() if node.kind != "property"}
        outgoing = self._view.outgoing(nodes, DRAWN, MOST_COUNTED)
        edges = [edge for edge in outgoing if edge.object in nodes]
        verbs = self._view.nodes({edge.predicate for edge in edges})
        groups, touched = self._groups(outgoing), {end for edge in edges for end in (edge.subject, edge.object)}
        dots = [
            Dot(
                key,
                node.kind,
                node.label,
                self._connections.get(key, int(key in touched or key in groups)),
                len(node.names) - 1,
                groups.get(key, node.label if node.kind == "class" else ""),
            )
            for key in ids
            if (node := nodes.get(key))
        ]
        lines = [Line(e.subject, e.kind, verbs[e.predicate].label if e.predicate else "", e.object) for e in edges]
        counts = self._view.counts()
        return Subgraph(dots, lines, [key for key in kept if key in nodes], counts.classes + counts.entities)

    def _groups(self, edges: list[Edge]) -> dict[str, str]:
        outline = self._outline
        tops = [(edge.subject, outline.top(edge.object)) for edge in edges if edge.kind in HIERARCHY]
        tops = [(key, top) for key, top in tops if top in outline.labels]  # the outline can be behind a build
        return {key: outline.labels[top] for key, top in sorted(tops, key=lambda it: outline.members[it[1]])}


def _filled(kept: list[str], candidates: Iterable[str], limit: int) -> list[str]:
    chosen = dict.fromkeys(kept)
    for key in candidates:
        if len(chosen) >= limit:
            break
        chosen[key] = None
    return list(chosen)
