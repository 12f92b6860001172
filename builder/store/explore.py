"""Questions about a whole graph, for browsing it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import Any

from msgspec import Struct
from sqlalchemy import Table, case, func, or_, select

from builder.language.evidence import DATATYPE_PREFIX
from builder.store import tables
from builder.store.dialect import Bulk, is_postgres
from builder.store.plans import is_row
from builder.store.rows import row_links, source_rows
from builder.store.view import HIERARCHY, GraphView, Node

DRAWN = (*HIERARCHY, "relation", "declaration")
"""The kinds of edge that a picture of the graph shows."""
MOST_COUNTED = 5000
"""A database row's edges of one kind are counted this far: a country can have millions of customers."""

_RANKED_ROWS = 20_000
_edges, _names, _links, _evidence = tables.edges.c, tables.names.c, tables.links.c, tables.evidence.c


class Named(Struct, frozen=True, gc=False):
    id: str
    label: str
    kind: str
    mentions: int


class Patch(Struct):
    """The present state of some nodes, database rows apart. An id that is in no dict is no longer a node."""

    ids: set[str]
    nodes: dict[str, Named]
    parents: dict[str, tuple[str, ...]]
    ends: dict[str, tuple[str, ...]]
    """Where its drawn edges lead, parents included."""


def patch(
    view: GraphView, ids: Iterable[str] | None, kinds: Collection[str] = ("class", "entity", "property")
) -> Patch:
    """Of these nodes, or with None of all. Only those of `kinds` are in its `nodes`."""
    wanted = None if ids is None else {key for key in ids if not is_row(key)}
    # Interned, because summaries keep these strings and an id comes back with each of its edges.
    rows = _rows(view, tables.names, "id label kind mentions", wanted, kinds)
    nodes = {(key := intern(it)): Named(key, label, intern(kind), mentions) for it, label, kind, mentions in rows}
    parents, ends = {}, {}
    for subject, group in groupby(
        _rows(view, tables.edges, "subject object kind weight", wanted, DRAWN), itemgetter(0)
    ):
        edges = [(intern(end), kind) for _, end, kind, weight in group if weight > 0]
        if its := tuple([end for end, _ in edges if not end.startswith(DATATYPE_PREFIX)]):
            ends[intern(subject)] = its
        if its := tuple(sorted([end for end, kind in edges if kind in HIERARCHY])):
            parents[intern(subject)] = its
    return Patch({*nodes, *ends} if wanted is None else wanted, nodes, parents, ends)


def _rows(
    view: GraphView, table: Table, columns: str, keys: set[str] | None, kinds: Collection[str]
) -> Sequence[Sequence[Any]]:
    """In order of the first column, which holds the keys. The third is the kind."""
    selected = [table.c[name] for name in columns.split()]
    if keys is None:
        query = select(*selected).where(table.c.graph == view.collection.graph, table.c.kind.in_(kinds))
        return view.connection.execute(query.order_by(selected[0])).all()
    found = Bulk(view.connection, table, graph=view.collection.graph).fetch(columns, selected[0].name, keys)
    return sorted(row for row in found if row[2] in kinds)


def best_connected_rows(view: GraphView) -> Counter[str]:
    """The database rows that most others point to, with their numbers of edges. It reads every link."""
    links = row_links.c
    query = select(links.node, func.count() + 1).where(links.collection == view.collection.id).group_by(links.node)
    rows = dict(view.connection.execute(query.order_by(func.count().desc(), links.node).limit(_RANKED_ROWS)).all())
    return Counter({key: rows[key] for key in view.rows.stored.existing(rows)})


def edge_counts(view: GraphView, node: Node, outgoing: bool) -> Counter[str]:
    """By kind, how many edges start or end at a node."""
    if node.table:
        edges = (view.outgoing if outgoing else view.incoming)([node.id], ("value", *DRAWN), MOST_COUNTED)
        return Counter(edge.kind for edge in edges)
    at = (_edges.graph == view.collection.graph) & ((_edges.subject if outgoing else _edges.object) == node.id)
    query = select(_edges.kind, func.count()).where(at, _edges.weight > 0).group_by(_edges.kind)
    rows = Counter(type=0 if outgoing else view.rows.sizes()[node.id])
    return rows + Counter(dict(view.connection.execute(query).all()))


def documents(view: GraphView, node: Node, after: str, limit: int | None) -> list[str]:
    """The ids of the documents that name a node, in order."""
    graph = view.collection.graph
    units = select(_links.unit).where(_links.graph == graph, _links.name.in_(node.names))
    query = select(_evidence.source).where(_evidence.graph == graph, _evidence.unit.in_(units))
    query = query.where(_evidence.origin == "document", _evidence.source > after).distinct()
    return list(view.connection.scalars(query.order_by(_evidence.source).limit(limit)))


def matching(view: GraphView, keys: set[str], text: str, kinds: Collection[str], limit: int) -> list[str]:
    """Nodes with a name that holds one of the keys or a label that holds the text: exact, then most mentioned."""
    name, node = tables.names.alias("name").c, tables.names.alias("node").c
    # SQLite's LIKE ignores case by itself, and lowering every label would double the time of this scan.
    label_holds = name.label.icontains if is_postgres(view.connection) else name.label.contains
    holds = [label_holds(text, autoescape=True), *(name.id.contains(key, autoescape=True) for key in keys)]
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
