"""Questions about a whole graph, for browsing it."""

from collections import Counter
from collections.abc import Collection, Iterator

from sqlalchemy import case, func, or_, select, union_all

from builder.language.evidence import DATATYPE_PREFIX
from builder.store import tables
from builder.store.rows import row_links, source_rows
from builder.store.view import HIERARCHY, GraphView, Node

DRAWN = (*HIERARCHY, "relation", "declaration")
"""The kinds of edge that a picture of the graph shows."""
MOST_COUNTED = 5000
"""A database row's edges of one kind are counted this far: a country can have millions of customers."""

_RANKED_ROWS = 20_000
_edges, _names = tables.edges.c, tables.names.c


def class_labels(view: GraphView) -> dict[str, str]:
    query = select(_names.id, _names.label).where(_names.graph == view.collection.graph, _names.kind == "class")
    return dict(view.connection.execute(query).all())


def hierarchy(view: GraphView) -> Iterator[tuple[str, str, str]]:
    """Child, kind and parent of every type and subclass edge, in order of child."""
    query = select(_edges.subject, _edges.kind, _edges.object)
    query = query.where(_edges.graph == view.collection.graph, _edges.kind.in_(HIERARCHY)).order_by(_edges.subject)
    for rows in view.connection.execute(query).partitions(10_000):
        yield from rows


def connections(view: GraphView) -> dict[str, int]:
    """How many edges meet at each node that has more than one, best-connected first. Of rows, only the best."""
    drawn = (_edges.graph == view.collection.graph) & _edges.kind.in_(DRAWN) & (_edges.weight > 0)
    drawn &= ~_edges.object.startswith(DATATYPE_PREFIX)
    ends = union_all(*(select(end.label("id")).where(drawn) for end in (_edges.subject, _edges.object))).subquery()
    derived = select(ends.c.id, func.count()).group_by(ends.c.id).having(func.count() > 1)
    links = row_links.c
    linked = select(links.node, func.count() + 1).where(links.collection == view.collection.id).group_by(links.node)
    rows = dict(view.connection.execute(linked.order_by(func.count().desc(), links.node).limit(_RANKED_ROWS)).all())
    found = view.rows.sizes()
    found.update(dict(view.connection.execute(derived).all()))
    found.update({key: rows[key] for key in view.rows.stored.existing(rows)})
    return dict(sorted(found.items(), key=lambda it: (-it[1], it[0])))


def edge_counts(view: GraphView, node: Node, outgoing: bool) -> Counter[str]:
    """By kind, how many edges start or end at a node."""
    if node.table:
        edges = (view.outgoing if outgoing else view.incoming)([node.id], ("value", *DRAWN), MOST_COUNTED)
        return Counter(edge.kind for edge in edges)
    at = (_edges.graph == view.collection.graph) & ((_edges.subject if outgoing else _edges.object) == node.id)
    query = select(_edges.kind, func.count()).where(at, _edges.weight > 0).group_by(_edges.kind)
    rows = Counter(type=0 if outgoing else view.rows.sizes()[node.id])
    return rows + Counter(dict(view.connection.execute(query).all()))


def matching(view: GraphView, keys: set[str], text: str, kinds: Collection[str], limit: int) -> list[str]:
    """Nodes with a name that holds one of the keys or a label that holds the text: exact, then most mentioned."""
    name, node = tables.names.alias("name").c, tables.names.alias("node").c
    holds = [name.label.icontains(text, autoescape=True), *(name.id.contains(key, autoescape=True) for key in keys)]
    query = select(node.id).where(name.graph == view.collection.graph, or_(*holds))
    query = query.where(node.graph == view.collection.graph, node.id == name.node, node.kind.in_(kinds))
    exact = case((name.id.in_(keys) | (name.label == text), 0), else_=1)
    query = query.order_by(exact, node.mentions.desc(), func.length(node.id), node.id)
    return list(dict.fromkeys(view.connection.scalars(query.limit(limit))))


def matching_rows(view: GraphView, key: str, limit: int) -> list[str]:
    """Database rows whose label begins with a name key, and then those that hold it further in."""
    found, rows = view.rows_starting_with(key, limit), source_rows.c
    query = select(rows.id).where(rows.collection == view.collection.id, rows.name.is_not(None))
    query = query.where(rows.name.contains(key, autoescape=True)).order_by(rows.name, rows.id).limit(limit)
    return found if len(found) == limit else list(dict.fromkeys([*found, *view.connection.scalars(query)]))[:limit]
