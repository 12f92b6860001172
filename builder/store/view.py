"""Reading the graph: its nodes and edges, from one snapshot."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import groupby, islice
from operator import add, itemgetter

from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Connection, select

from builder.language.evidence import Value
from builder.store import tables
from builder.store.cells import literal
from builder.store.collections import CollectionRecord
from builder.store.dialect import Bulk
from builder.store.documents import Documents
from builder.store.elements import Description, Edge, Node
from builder.store.graph import EDGE, Counts, EdgeKey, GraphTables
from builder.store.plans import ROW_PREFIX, is_row
from builder.store.row_graph import ROW_EDGES, RowGraph
from builder.store.rows import Rows

HIERARCHY = ("type", "subclass")
_PAGE = 2000


def claimed_as(kind: str) -> str:
    """The kind of claim that stands behind an edge of this kind."""
    return "is_a" if kind in HIERARCHY else kind


class GraphView:
    """A collection's live graph. It is valid as long as the connection's snapshot is."""

    def __init__(self, connection: Connection, collection: CollectionRecord) -> None:
        self.connection, self.collection = connection, collection
        self.documents = Documents(connection, collection.id)
        self.tables = GraphTables(connection, collection.graph)
        graph = collection.graph
        self._names = Bulk(connection, tables.names, graph=graph)
        self._edges = Bulk(connection, tables.edges, graph=graph)
        self._claims = Bulk(connection, tables.claims, graph=graph)
        self.rows = RowGraph(Rows(connection, collection.id), self.lookup)

    def counts(self) -> Counts:
        return Counts(*map(add, astuple(self.tables.counts()), astuple(self.rows.counts())))

    def lookup(self, names: Collection[str]) -> dict[str, str]:
        """The node that each name key stands for, where there is one."""
        return {name: node for name, node in self._names.fetch("id node", "id", names) if node}

    def rows_named(self, names: Collection[str], limit: int | None = None) -> dict[str, list[str]]:
        """For each name key, the rows whose label has it. Namesakes stay apart, so `lookup` leaves rows out."""
        return self.rows.stored.named(names, limit)

    def rows_starting_with(self, prefix: str, limit: int) -> list[str]:
        return self.rows.stored.starting_with(prefix, limit)

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """The nodes of the first name keys with this prefix. `paris(` finds the namesakes of `paris`."""
        names = tables.names.c
        query = select(names.node).where(names.graph == self.collection.graph, names.node != "")
        query = query.where(names.id >= prefix, names.id < prefix + "\U0010ffff").order_by(names.id).limit(limit)
        return list(dict.fromkeys(self.connection.scalars(query)))

    def nodes(self, ids: Collection[str]) -> dict[str, Node]:
        found = {
            key: Node(key, name.kind, name.label, name.aliases, name.comment, name.mentions, (key, *name.members))
            for key, name in self.tables.names(_derived(ids)).items()
            if name.node == key
        }
        for row in self.rows.entities(ids):
            label = row.table.plan.label_of(row.cells)
            found[row.id] = Node(row.id, "entity", label, names=(row.id,), table=row.table.name)
        return found

    def pages(self, kinds: Collection[str] = ("class", "entity", "property"), after: str = "") -> Iterator[list[str]]:
        """The id of every node of these kinds, in order."""
        wanted = tables.names.c.kind.in_(kinds)
        yield from self._name_pages(wanted & (tables.names.c.id < ROW_PREFIX), after)
        if "entity" in kinds:
            yield from self.rows.pages(after)
        yield from self._name_pages(wanted, max(after, ROW_PREFIX))

    def outgoing(self, ids: Collection[str], kinds: Collection[str] = (), limit: int | None = None) -> list[Edge]:
        """Edges that start at these nodes, sorted; with `kinds`, at most `limit` for each node and kind."""
        of_rows = self.rows.outgoing(ids, kinds or ROW_EDGES, limit)
        return self._edges_at("subject", _derived(ids), kinds, limit, of_rows)

    def incoming(self, ids: Collection[str], kinds: Collection[str] = (), limit: int | None = None) -> list[Edge]:
        of_rows = self.rows.incoming(ids, kinds or ROW_EDGES, limit)
        return self._edges_at("object", _derived(ids), kinds, limit, of_rows)

    def describe(self, ids: Collection[str]) -> list[Description]:
        """Those of these nodes that exist, in order."""
        described = {key: Description(node, []) for key, node in sorted(self.nodes(ids).items())}
        for edge in self.outgoing(described):
            described[edge.subject].edges.append(edge)
        return list(described.values())

    def subclasses(self, root: str) -> list[str]:
        """A class and every class below it, nearest first."""
        found, level = {root: None}, [root]
        while level := sorted({edge.subject for edge in self.incoming(level, ["subclass"])} - found.keys()):
            found |= dict.fromkeys(level)
        return list(found)

    def members(self, root: str, limit: int) -> tuple[list[str], int]:
        """The first entities of a class and its subclasses, and how many there are in all."""
        classes = self.subclasses(root)
        found = {edge.subject for edge in self._edges_at("object", classes, ["type"], None)}
        sourced = self.rows.tables_of(set(classes))
        rows = [key for table in sourced for key in self.rows.stored.ids([table], limit=limit)]
        return sorted([*found, *rows])[:limit], len(found) + sum(table.tally.rows for table in sourced)

    def values(self, root: str, verb: str) -> Iterator[tuple[str, Value]]:
        """Each member of a class and its subclasses that has a value for this property, streamed."""
        classes = self.subclasses(root)
        members = {edge.subject for edge in self._edges_at("object", classes, ["type"], None)}
        yield from ((edge.subject, edge.value) for edge in self.outgoing(members, ["value"]) if edge.predicate == verb)
        for table in self.rows.tables_of(set(classes)):
            for place in [place for place, its in self.rows.properties(table) if its == verb]:
                typed = lru_cache(1 << 16, typed=True)(partial(literal, datatype=table.plan.columns[place].datatype))
                for page in self.rows.stored.scan(table):
                    yield from ((it.id, typed(it.cells[place])) for it in page if it.cells[place] is not None)

    def holds_values(self, verb: Node) -> bool:
        """Whether a property's first use in the text has a literal for its object."""
        return any(kind == "value" for (kind,) in self._claims.fetch("kind", "predicate", verb.names, limit=1))

    def _name_pages(self, wanted: ColumnElement[bool], after: str) -> Iterator[list[str]]:
        names = tables.names.c
        query = select(names.id).where(names.graph == self.collection.graph, wanted).order_by(names.id)
        while page := list(self.connection.scalars(query.where(names.id > after).limit(_PAGE))):
            yield page
            after = page[-1]

    def _edges_at(
        self, end: str, ids: list[str], kinds: Collection[str], limit: int | None, of_rows: Collection[EdgeKey] = ()
    ) -> list[Edge]:
        by, keys = (f"{end} kind", [(key, kind) for key in ids for kind in kinds]) if kinds else (end, ids)
        place, spare = itemgetter(0 if end == "subject" else 3, 1), 0
        while True:
            stored = self._edges.fetch(f"{EDGE} weight", by, keys, limit and limit + spare)
            # An edge that a person removed keeps its row, and must not use up the limit.
            removed = max(Counter(place(row) for row in stored if row[4] <= 0).values(), default=0)
            if limit is None or removed <= spare:
                break
            spare = 2 * removed
        found = sorted([*(row[:4] for row in stored if row[4] > 0), *of_rows])
        if limit is not None and (of_rows or spare):
            found = sorted(it for _, its in groupby(sorted(found, key=place), place) for it in islice(its, limit))
        return [Edge(*row) for row in found]


def _derived(ids: Iterable[str]) -> list[str]:
    return [key for key in ids if not is_row(key)]
