"""Questions about a whole graph, for browsing it."""

from collections.abc import Iterator

from sqlalchemy import case, func, or_, select, union_all

from builder.language.evidence import DATATYPE_PREFIX
from builder.store import tables
from builder.store.view import HIERARCHY, GraphView

DRAWN = (*HIERARCHY, "relation", "declaration")
"""The kinds of edge that a picture of the graph shows."""

_edges, _names = tables.edges.c, tables.names.c


def class_labels(view: GraphView) -> dict[str, str]:
    query = select(_names.id, _names.label).where(_names.graph == view.collection.graph, _names.kind == "class")
    return dict(view.connection.execute(query).all())


def hierarchy(view: GraphView) -> Iterator[tuple[str, str, str]]:
    """Child, kind and parent of every type and subclass edge, in order of child."""
    query = select(_edges.subject, _edges.kind, _edges.object)
    query = query.where(_edges.graph == view.collection.graph, _edges.kind.in_(HIERARCHY)).order_by(_edges.subject)
    for rows in view.connection.execute(query).partitions(10_000):
        yield from rows  # type: ignore[misc]


def connections(view: GraphView) -> dict[str, int]:
    """How many edges meet at each node that has more than one, best-connected first."""
    drawn = (_edges.graph == view.collection.graph) & _edges.kind.in_(DRAWN) & (_edges.weight > 0)
    drawn &= ~_edges.object.startswith(DATATYPE_PREFIX)
    ends = union_all(*(select(end.label("id")).where(drawn) for end in (_edges.subject, _edges.object))).subquery()
    query = select(ends.c.id, func.count()).group_by(ends.c.id).having(func.count() > 1)
    return dict(view.connection.execute(query.order_by(func.count().desc(), ends.c.id)).all())


def edge_counts(view: GraphView, node: str, end: str) -> dict[str, int]:
    """By kind, how many edges have this node as their `subject` or `object`."""
    query = select(_edges.kind, func.count()).where(_edges.graph == view.collection.graph, _edges[end] == node)
    return dict(view.connection.execute(query.where(_edges.weight > 0).group_by(_edges.kind)).all())


def matching(view: GraphView, keys: set[str], text: str, limit: int) -> list[str]:
    """Nodes with a name that holds one of the keys or a label that holds the text: exact, then most mentioned."""
    holds = [_names.id.contains(key, autoescape=True) for key in keys]
    query = select(_names.node).where(_names.graph == view.collection.graph, _names.node != "")
    query = query.where(or_(_names.label.icontains(text, autoescape=True), *holds))
    exact = case((_names.id.in_(keys) | (_names.label == text), 0), else_=1)
    query = query.order_by(exact, _names.mentions.desc(), func.length(_names.id), _names.id)
    return list(dict.fromkeys(view.connection.scalars(query.limit(limit))))
