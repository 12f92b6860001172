"""Whole-graph counts for the quality report. Database rows are left out: their table types them."""

from collections.abc import Iterator

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select, union

from builder.store import tables
from builder.store.graph import ROLES
from builder.store.view import HIERARCHY, GraphView

_names, _edges, _links = tables.names.c, tables.edges.c, tables.links.c


class Named(Struct, frozen=True, gc=False):
    id: str
    label: str
    kind: str
    mentions: int


def every_node(view: GraphView) -> Iterator[Named]:
    query = select(_names.id, _names.label, _names.kind, _names.mentions)
    query = query.where(_names.graph == view.collection.graph, _names.kind != "").order_by(_names.id)
    return (Named(*row) for row in view.connection.execute(query).all())


def _is_shown(view: GraphView) -> ColumnElement[bool]:
    return (_edges.graph == view.collection.graph) & (_edges.weight > 0)


def typed(view: GraphView) -> set[str]:
    return set(view.connection.scalars(select(_edges.subject).where(_is_shown(view), _edges.kind == "type")))


def connected(view: GraphView) -> set[str]:
    """The nodes at either end of an edge to another node."""
    ends = (select(end).where(_is_shown(view), _edges.kind != "value") for end in (_edges.subject, _edges.object))
    return set(view.connection.scalars(union(*ends)))


def shown_edges(view: GraphView) -> set[tuple[str, str, str, str]]:
    """Relations and values; and types and subclasses, both under the kind `is_a`."""
    query = select(_edges.subject, _edges.kind, _edges.predicate, _edges.object).where(_is_shown(view))
    rows = view.connection.execute(query.where(_edges.kind.in_((*HIERARCHY, "relation", "value"))))
    return {(subject, "is_a" if kind in HIERARCHY else kind, verb, end) for subject, kind, verb, end in rows.all()}


def quoted_edges(view: GraphView) -> set[tuple[str, str, str, str]]:
    """What some sentence claims, between nodes rather than names."""
    graph, claims = view.collection.graph, tables.claims.c
    merged = select(_names.id, _names.node).where(_names.graph == graph, _names.node != _names.id)
    node_of = dict(view.connection.execute(merged).all()).get
    query = select(claims.subject, claims.kind, claims.predicate, claims.object)
    rows = view.connection.execute(query.where(claims.graph == graph, claims.stop > claims.start)).all()
    return {(node_of(start, start), kind, node_of(verb, verb), node_of(end, end)) for start, kind, verb, end in rows}


def chunks_with_names(view: GraphView) -> int:
    named = _names.graph == _links.graph, _names.id == _links.name, _names.node != ""
    units = select(_links.unit).where(_links.graph == view.collection.graph, _links.role != ROLES["implied"], *named)
    chunks = select(func.count()).where(tables.chunks.c.collection == view.collection.id, tables.chunks.c.id.in_(units))
    return int(view.connection.scalar(chunks) or 0)
