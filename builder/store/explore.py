"""Questions about a whole graph, for browsing it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from sys import intern
from typing import get_args

import msgspec
from msgspec import Struct
from sqlalchemy import Function, Table, Text, case, cast, func, or_, select

from builder.language.evidence import DATATYPE_PREFIX, Kind
from builder.store import tables
from builder.store.dialect import Bulk, Row, is_postgres
from builder.store.elements import Node
from builder.store.plans import is_row
from builder.store.rows import row_links, source_rows
from builder.store.view import HIERARCHY, GraphView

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


def patch(view: GraphView, ids: Iterable[str] | None, kinds: Collection[str] = get_args(Kind)) -> Patch:
    """Of these nodes, or with None of all. Only those of `kinds` are in its `nodes`."""
    wanted = None if ids is None else {key for key in ids if not is_row(key)}
    # Interned, because summaries keep these strings and an id comes back with each of its edges.
    rows = _rows(view, tables.names, "id kind label mentions", wanted, kinds)
    nodes = {(key := intern(it)): Named(key, label, intern(kind), mentions) for it, kind, label, mentions in rows}
    return Patch(set(nodes) if wanted is None else wanted, nodes, ends(view, wanted, HIERARCHY))


def ends(view: GraphView, ids: set[str] | None, kinds: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Where the edges of these kinds lead from each of these nodes, or with None from all. Not from database rows."""
    found = defaultdict(list)
    for subject, _, end, weight in _rows(view, tables.edges, "subject kind object weight", ids, kinds):
        if weight > 0 and not end.startswith(DATATYPE_PREFIX):
            found[subject].append(intern(end))
    return {intern(key): tuple(sorted(its)) for key, its in found.items()}


def _rows(view: GraphView, table: Table, columns: str, keys: set[str] | None, kinds: Collection[str]) -> list[Row]:
    """The first column holds the keys, and the second the kind."""
    names = columns.split()
    if keys is not None:
        found = Bulk(view.connection, table, graph=view.collection.graph).fetch(columns, names[0], keys)
        return [row for row in found if row[1] in kinds]
    # As one value: sqlite3 gives up the GIL for every row, which is ruinous while another thread is busy.
    row, rows = ("json_build_array", "json_agg") if is_postgres(view.connection) else ("json_array", "json_group_array")
    query = select(cast(Function(rows, Function(row, *table.c[*names])), Text))
    query = query.where(table.c.graph == view.collection.graph, table.c.kind.in_(kinds))
    return msgspec.json.decode(view.connection.scalar(query) or "[]", type=list[Row])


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
