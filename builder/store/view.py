"""Reading the graph: nodes, edges and their evidence, from one snapshot."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec import Struct
from sqlalchemy import Connection, func, select

from builder.language.evidence import FROM_LLM, Value
from builder.store import tables
from builder.store.collections import CollectionRecord
from builder.store.dialect import Bulk
from builder.store.documents import Documents
from builder.store.graph import CLAIM, EDGE, HEAD, ROLES, Claim, Counts, EdgeKey, GraphTables

HIERARCHY = ("type", "subclass")
_PAGE = 2000
_ROLE_NAMES = {number: role for role, number in ROLES.items()}


class Node(Struct, frozen=True, gc=False):
    id: str
    kind: str
    """class, entity or property."""
    label: str
    aliases: tuple[str, ...] = ()
    comment: str = ""
    mentions: int = 0
    """How many chunks name it."""
    names: tuple[str, ...] = ()
    """The name keys that it stands for: its id, then any that were merged into it."""


class Edge(Struct, frozen=True, order=True, gc=False):
    subject: str
    kind: str
    """type, subclass, relation, value, declaration, domain or range."""
    predicate: str
    """A property's id; empty for type, subclass, domain and range."""
    object: str
    """A node's id; or an encoded `Value`; or, as a range, a datatype such as `xsd:decimal`."""

    @property
    def value(self) -> Value:
        return Value.decode(self.object)


class Link(Struct, frozen=True, gc=False):
    """A place that names a node."""

    unit: int
    role: str
    origin: str
    source: str


class Support(Struct, frozen=True, gc=False):
    """One reason for an edge."""

    origin: str
    """rule, llm, database or person."""
    source: str = ""
    chunk: int | None = None
    sentence: str = ""
    """Empty when the reason is the name itself: its head noun."""


class Description(Struct, gc=False):
    """A node and all that starts from it."""

    node: Node
    edges: list[Edge]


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

    def counts(self) -> Counts:
        return self.tables.counts()

    def lookup(self, names: Collection[str]) -> dict[str, str]:
        """The node that each name key stands for, where there is one."""
        return {name: node for name, node in self._names.fetch("id node", "id", names) if node}

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """The nodes of the first name keys with this prefix. `paris(` finds the namesakes of `paris`."""
        names = tables.names.c
        query = select(names.node).where(names.graph == self.collection.graph, names.node != "")
        query = query.where(names.id >= prefix, names.id < prefix + "\U0010ffff").order_by(names.id).limit(limit)
        return list(dict.fromkeys(self.connection.scalars(query)))

    def nodes(self, ids: Collection[str]) -> dict[str, Node]:
        return {
            key: Node(key, name.kind, name.label, name.aliases, name.comment, name.mentions, (key, *name.members))
            for key, name in self.tables.names(ids).items()
            if name.node == key
        }

    def pages(self, kinds: Collection[str] = ("class", "entity", "property")) -> Iterator[list[str]]:
        """The id of every node of these kinds, in order."""
        names, after = tables.names.c, ""
        query = select(names.id).where(names.graph == self.collection.graph, names.kind.in_(kinds)).order_by(names.id)
        while page := list(self.connection.scalars(query.where(names.id > after).limit(_PAGE))):
            yield page
            after = page[-1]

    def outgoing(self, ids: Collection[str], kinds: Collection[str] = (), limit: int | None = None) -> list[Edge]:
        """Edges that start at these nodes, sorted; with `kinds`, at most `limit` for each node and kind."""
        return self._edges_at("subject", ids, kinds, limit)

    def incoming(self, ids: Collection[str], kinds: Collection[str] = (), limit: int | None = None) -> list[Edge]:
        return self._edges_at("object", ids, kinds, limit)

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
        found = {edge.subject for edge in self.incoming(self.subclasses(root), ["type"])}
        return sorted(found)[:limit], len(found)

    def largest_classes(self, limit: int) -> list[tuple[str, int]]:
        """Classes by their number of direct members and subclasses. Reads every edge."""
        edges, size = tables.edges.c, func.count().label("size")
        query = select(edges.object, size).where(edges.graph == self.collection.graph, edges.kind.in_(HIERARCHY))
        rows = self.connection.execute(query.group_by(edges.object).order_by(size.desc(), edges.object).limit(limit))
        return [(key, count) for key, count in rows]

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
        claims = self._claims_for([edge]).get(edge, [])
        claims = sorted(claims, key=lambda claim: (-claim[7], claim[4]))[:limit]
        units, chunks = self._origins({claim[4] for claim in claims}), self.documents.chunks({c[4] for c in claims})
        found = []
        for *_, unit, start, stop, rank in claims:
            origin, source = units[unit]
            if origin == "document":
                found.append(
                    Support("llm" if rank == FROM_LLM else "rule", source, unit, chunks[unit].text[start:stop])
                )
            else:
                found.append(Support("person" if origin == "decision" else origin, source))
        if edge.kind in HIERARCHY and (child := self.tables.names([edge.subject]).get(edge.subject)):
            basis = dict(child.parents).get(edge.object, HEAD + 1)
            if basis <= HEAD:
                found.insert(0, Support("rule" if basis == HEAD else "person"))
        return found[:limit]

    def sources(self, described: list[Description]) -> dict[str | Edge, list[str]]:
        """For each node (by id) and edge, the documents or rows behind it, sorted."""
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

    def _edges_at(self, end: str, ids: Collection[str], kinds: Collection[str], limit: int | None) -> list[Edge]:
        by, keys = (f"{end} kind", [(key, kind) for key in ids for kind in kinds]) if kinds else (end, ids)
        return [Edge(*row[:4]) for row in sorted(self._edges.fetch(f"{EDGE} weight", by, keys, limit)) if row[4] > 0]

    def _claims_for(self, edges: list[Edge]) -> dict[Edge, list[Claim]]:
        subjects = self.nodes({edge.subject for edge in edges})
        claims = self._claims.fetch(CLAIM, "subject", [name for node in subjects.values() for name in node.names])
        node_of = self.lookup({part for claim in claims for part in (claim[0], claim[2], claim[3])})
        by_ends: defaultdict[EdgeKey, list[Claim]] = defaultdict(list)
        for claim in claims:
            subject, kind, predicate, target = claim[:4]
            by_ends[node_of[subject], kind, node_of.get(predicate, ""), node_of.get(target, target)].append(claim)
        return {
            edge: by_ends[edge.subject, "is_a" if edge.kind in HIERARCHY else edge.kind, edge.predicate, edge.object]
            for edge in edges
        }

    def _origins(self, units: set[int]) -> dict[int, tuple[str, str]]:
        rows = self._evidence.fetch("unit origin source", "unit", units.difference(self._units))
        self._units.update((unit, (origin, source)) for unit, origin, source in rows)
        return self._units
