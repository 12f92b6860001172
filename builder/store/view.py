"""Reading the graph: nodes, edges and their evidence, from one snapshot."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import groupby, islice
from operator import add, itemgetter

from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Connection, func, select

from builder.language.evidence import FROM_LLM, Value
from builder.store import tables
from builder.store.cells import literal
from builder.store.collections import CollectionRecord
from builder.store.dialect import Bulk
from builder.store.documents import Documents
from builder.store.elements import Description, Edge, Link, Node, Support
from builder.store.graph import CLAIM, EDGE, HEAD, ROLES, Claim, Counts, EdgeKey, GraphTables
from builder.store.plans import ROW_PREFIX, is_row
from builder.store.row_graph import RowGraph
from builder.store.rows import Rows

__all__ = ["HIERARCHY", "Description", "Edge", "GraphView", "Link", "Node", "Support"]

HIERARCHY = ("type", "subclass")
_ROW_EDGES = ("type", "value", "relation")
_PAGE = 2000
_ROLE_NAMES = {number: role for role, number in ROLES.items()}


class GraphView:
    """A collection's live graph. It is valid as long as the connection's snapshot is."""

    def __init__(self, connection: Connection, collection: CollectionRecord) -> None:
        self.connection, self.collection = connection, collection
        self.documents = Documents(connection, collection.id)
        self.tables = GraphTables(connection, collection.graph)
        graph = collection.graph
        self._names, self._edges = (
            Bulk(connection, tables.names, graph=graph),
            Bulk(connection, tables.edges, graph=graph),
        )
        self._links, self._claims = (
            Bulk(connection, tables.links, graph=graph),
            Bulk(connection, tables.claims, graph=graph),
        )
        self._evidence = Bulk(connection, tables.evidence, graph=graph)
        self._units: dict[int, tuple[str, str]] = {}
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

    def same_as(self, nodes: Collection[Node]) -> dict[str, str]:
        """The row that each of these entities of the text is: the only one of its name, if their types agree."""
        entities = [node for node in nodes if node.kind == "entity" and not node.table]
        named = self.rows_named({name for node in entities for name in node.names}, 2) if self.rows.node_of else {}
        bearers = {node.id: [row for name in node.names for row in named.get(name, ())] for node in entities}
        single = {node: rows[0] for node, rows in bearers.items() if len(rows) == 1}
        types = defaultdict(set)
        for edge in self.outgoing({*single, *single.values()}, ["type"]):
            types[edge.subject].add(edge.object)
        below = {root: self.subclasses(root) for root in set().union(*(types[row] for row in single.values()))}
        return {
            node: row for node, row in single.items() if any(types[node].intersection(below[it]) for it in types[row])
        }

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
        of_rows = self.rows.outgoing(ids, kinds or _ROW_EDGES, limit)
        return self._edges_at("subject", _derived(ids), kinds, limit, of_rows)

    def incoming(self, ids: Collection[str], kinds: Collection[str] = (), limit: int | None = None) -> list[Edge]:
        of_rows = self.rows.incoming(ids, kinds or _ROW_EDGES, limit)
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

    def largest_classes(self, limit: int) -> list[tuple[str, int]]:
        """Classes by their number of direct members and subclasses. Reads every edge, but no row."""
        edges, size = tables.edges.c, func.count().label("size")
        query = select(edges.object, size).where(edges.graph == self.collection.graph, edges.kind.in_(HIERARCHY))
        query, sizes = query.group_by(edges.object), self.rows.sizes()
        derived = dict(self.connection.execute(query.order_by(size.desc(), edges.object).limit(limit)).all())
        if sizes:
            derived.update(self.connection.execute(query.where(edges.object.in_(sizes))).all())
        return sorted((sizes + Counter(derived)).items(), key=lambda it: (-it[1], it[0]))[:limit]

    def holds_values(self, verb: Node) -> bool:
        """Whether a property's first use in the text has a literal for its object."""
        return any(kind == "value" for (kind,) in self._claims.fetch("kind", "predicate", verb.names, limit=1))

    def links(self, node: Node, limit: int | None = None) -> list[Link]:
        """Where a node is named: first the chunks that are about it."""
        rows = sorted(self._links.fetch("role unit", "name", node.names, limit))[:limit]
        units = self._origins({unit for _, unit in rows})
        return [Link(unit, _ROLE_NAMES[role], *units[unit]) for role, unit in rows]

    def support(self, edge: Edge, limit: int = 5) -> list[Support]:
        """Why an edge is there."""
        return self.supports([edge], limit)[edge]

    def supports(self, edges: Collection[Edge], limit: int = 5) -> dict[Edge, list[Support]]:
        """The same for many edges, in a fixed number of queries."""
        found = self._text_supports([edge for edge in edges if not is_row(edge.subject)], limit)
        of_rows = [edge for edge in edges if is_row(edge.subject)]
        joined = {Edge(*key): table.name for key, table in self.rows.joined({edge.subject for edge in of_rows})}
        return found | {edge: [Support("database", joined.get(edge, edge.subject))] for edge in of_rows}

    def _text_supports(self, edges: list[Edge], limit: int) -> dict[Edge, list[Support]]:
        claims = {
            edge: sorted(its, key=lambda it: (-it[7], it[4]))[:limit] for edge, its in self._claims_for(edges).items()
        }
        cited = {claim[4] for its in claims.values() for claim in its}
        units, chunks = self._origins(cited), self.documents.chunks(cited)
        children = self.tables.names({edge.subject for edge in edges if edge.kind in HIERARCHY})
        found: dict[Edge, list[Support]] = {edge: [] for edge in edges}
        for edge, reasons in found.items():
            child = children.get(edge.subject) if edge.kind in HIERARCHY else None
            if child and (basis := dict(child.parents).get(edge.object, HEAD + 1)) <= HEAD:
                reasons.append(Support("rule" if basis == HEAD else "person"))
            for *_, unit, start, stop, rank in claims[edge][: limit - len(reasons)]:
                origin, source = units[unit]
                if origin == "document":
                    sentence = chunks[unit].text[start:stop]
                    reasons.append(Support("llm" if rank == FROM_LLM else "rule", source, unit, sentence))
                else:
                    reasons.append(Support("person" if origin == "decision" else origin, source))
        return found

    def sources(self, described: list[Description]) -> dict[str | Edge, list[str]]:
        """For each node (by id) and edge, the documents or rows behind it, sorted."""
        found = self._text_sources([it for it in described if not it.node.table])
        for it in (rows := [it for it in described if it.node.table]):
            found[it.node.id] = [it.node.id]
            found.update((edge, [it.node.id]) for edge in it.edges)
        for key, table in self.rows.joined([it.node.id for it in rows]):
            found[Edge(*key)] = [table.name]
        return found

    def _text_sources(self, described: list[Description]) -> dict[str | Edge, list[str]]:
        node_of = {name: it.node.id for it in described for name in it.node.names}
        units: defaultdict[str | Edge, set[int]] = defaultdict(set)
        for name, unit in self._links.fetch("name unit", "name", node_of):
            units[node_of[name]].add(unit)
        edges = [edge for it in described for edge in it.edges]
        for edge, claims in self._claims_for(edges).items():
            units[edge] = {claim[4] for claim in claims}
        children = self.tables.names({edge.subject for edge in edges if edge.kind in HIERARCHY})
        for edge in edges:
            if edge.kind in HIERARCHY and (edge.object, HEAD) in children[edge.subject].parents:
                units[edge] |= units[edge.subject]  # the name itself is the evidence
        known = self._origins(set().union(*units.values()))
        found = {key: sorted({known[unit][1] for unit in its} - {""}) for key, its in units.items()}
        return defaultdict(list, found)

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

    def _claims_for(self, edges: list[Edge]) -> dict[Edge, list[Claim]]:
        subjects = self.nodes({edge.subject for edge in edges})
        wanted = {(name, _claimed_as(edge)) for edge in edges for name in subjects[edge.subject].names}
        claims = self._claims.fetch(CLAIM, "subject kind", wanted)
        node_of = self.lookup({part for claim in claims for part in (claim[0], claim[2], claim[3])})
        by_ends: defaultdict[EdgeKey, list[Claim]] = defaultdict(list)
        for claim in claims:
            subject, kind, predicate, target = claim[:4]
            by_ends[node_of[subject], kind, node_of.get(predicate, ""), node_of.get(target) or target].append(claim)
        return {edge: by_ends[edge.subject, _claimed_as(edge), edge.predicate, edge.object] for edge in edges}

    def _origins(self, units: set[int]) -> dict[int, tuple[str, str]]:
        rows = self._evidence.fetch("unit origin source", "unit", units.difference(self._units))
        self._units.update((unit, (origin, source)) for unit, origin, source in rows)
        return self._units


def _derived(ids: Iterable[str]) -> list[str]:
    return [key for key in ids if not is_row(key)]


def _claimed_as(edge: Edge) -> str:
    return "is_a" if edge.kind in HIERARCHY else edge.kind
