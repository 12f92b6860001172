"""How much of a graph rests on sentences, and how much of the text reaches the graph. It reads the whole graph."""

from msgspec import Struct
from sqlalchemy import func, select

from builder.store import tables
from builder.store.graph import ROLES, EdgeKey
from builder.store.view import HIERARCHY, GraphView, claimed_as

_names, _edges, _links, _claims = tables.names.c, tables.edges.c, tables.links.c, tables.claims.c


class Share(Struct, frozen=True):
    covered: int
    total: int


class Coverage(Struct, frozen=True):
    edges: Share
    """Edges that can quote a sentence. The others rest on a name's head noun, a decision or a database's schema."""
    chunks: Share
    """Chunks that name a node."""


def coverage(view: GraphView) -> Coverage:
    edges = _shown_edges(view)
    quoted = Share(len(edges & _quoted_edges(view)), len(edges))
    return Coverage(quoted, Share(_chunks_with_names(view), view.collection.chunks))


def _shown_edges(view: GraphView) -> set[EdgeKey]:
    """Relations and values; and types and subclasses, both under the kind `is_a`."""
    query = select(_edges.subject, _edges.kind, _edges.predicate, _edges.object)
    query = query.where(_edges.graph == view.collection.graph, _edges.weight > 0)
    rows = view.connection.execute(query.where(_edges.kind.in_((*HIERARCHY, "relation", "value"))))
    return {(subject, claimed_as(kind), verb, end) for subject, kind, verb, end in rows.all()}


def _quoted_edges(view: GraphView) -> set[EdgeKey]:
    """What some sentence claims, between nodes rather than names."""
    graph = view.collection.graph
    merged = select(_names.id, _names.node).where(_names.graph == graph, _names.node != _names.id)
    node_of = dict(view.connection.execute(merged).all()).get
    query = select(_claims.subject, _claims.kind, _claims.predicate, _claims.object).distinct()
    rows = view.connection.execute(query.where(_claims.graph == graph, _claims.stop > _claims.start)).all()
    return {(node_of(start, start), kind, node_of(verb, verb), node_of(end, end)) for start, kind, verb, end in rows}


def _chunks_with_names(view: GraphView) -> int:
    named = _names.graph == _links.graph, _names.id == _links.name, _names.node != ""
    units = select(_links.unit).where(_links.graph == view.collection.graph, _links.role != ROLES["implied"], *named)
    chunks = select(func.count()).where(tables.chunks.c.collection == view.collection.id, tables.chunks.c.id.in_(units))
    return int(view.connection.scalar(chunks) or 0)
