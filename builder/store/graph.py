"""The tables that derive writes: evidence, names, links, claims, wishes and edges."""

from collections.abc import Collection, Mapping
from operator import itemgetter
from typing import Literal

import msgspec
from msgspec import Struct, field
from sqlalchemy import Connection, select, update

from builder.language.evidence import Evidence
from builder.store import tables
from builder.store.dialect import Bulk

Origin = Literal["document", "decision", "database"]
Spelling = tuple[str, str, tuple[str, ...]]
"""Spelling, kind and heads."""
Said = tuple[str, str, int]
"""A statement about one name: kind, object and rank."""
Link = tuple[str, int, int]
"""Name, role and unit."""
Claim = tuple[str, str, str, str, int, int, int, int]
"""Subject, kind, predicate, object, unit, start, stop and rank."""
EdgeKey = tuple[str, str, str, str]
"""Subject, kind, predicate and object."""
Parent = tuple[str, int]
"""A name or node, and the basis for attaching to it: `HEAD`, `STATED`, or a decision's rank (negative: refused)."""

ROLES = {"about": 0, "named": 1, "implied": 2}
HEAD, STATED = 1 << 62, (1 << 62) + 1

CLAIM = "subject kind predicate object unit start stop rank"
EDGE = "subject kind predicate object"


class Unit(Struct, frozen=True, gc=False):
    """A piece of evidence that comes and goes as one: a chunk's, a decision's or a table schema's."""

    origin: Origin
    source: str
    """What exports list under `sources`: a document's id or a table's name. Empty for a decision."""
    evidence: Evidence


class Name(Struct, array_like=True, gc=False):
    """A name's tallies, which move by signed deltas, and what was last derived from them."""

    spellings: dict[Spelling, int] = field(default_factory=dict)
    said: dict[Said, int] = field(default_factory=dict)
    chunks: int = 0

    root: str = ""
    """The name whose group it has joined, if not its own."""
    node: str = ""
    kind: str = ""
    fixed: tuple[tuple[str, int], ...] = ()
    """Which of `domain` and `range` a person has set for this property, each with the newest decision's rank."""

    # The rest is set on the root of a group only.
    members: tuple[str, ...] = ()
    label: str = ""
    aliases: tuple[str, ...] = ()
    comment: str = ""
    mentions: int = 0
    wishes: tuple[Parent, ...] = ()
    """Names that it would attach to if they were classes."""
    candidates: tuple[Parent, ...] = ()
    """Classes that it attaches to unless that closes a cycle."""
    parents: tuple[Parent, ...] = ()


class Counts(Struct):
    classes: int = 0
    entities: int = 0
    properties: int = 0
    relations: int = 0
    triples: int = 0


_first = itemgetter(0)
_encode = msgspec.msgpack.Encoder().encode
_decode_name = msgspec.msgpack.Decoder(Name).decode
_decode_evidence = msgspec.msgpack.Decoder(Evidence).decode


class GraphTables:
    """One graph, within one transaction. Rows are sorted before they are written, which keeps index pages warm."""

    def __init__(self, connection: Connection, graph: int) -> None:
        self._connection, self._graph = connection, graph
        self._evidence = Bulk(connection, tables.evidence, graph=graph)
        self._names = Bulk(connection, tables.names, graph=graph)
        self._links = Bulk(connection, tables.links, graph=graph)
        self._claims = Bulk(connection, tables.claims, graph=graph)
        self._wishes = Bulk(connection, tables.wishes, graph=graph)
        self._edges = Bulk(connection, tables.edges, graph=graph)

    def units(self, ids: Collection[int]) -> dict[int, Unit]:
        rows = self._evidence.fetch("unit origin source payload", "unit", ids)
        return {unit: Unit(origin, source, _decode_evidence(payload)) for unit, origin, source, payload in rows}

    def unit_ids(self, origin: Origin) -> list[int]:
        """Reads the whole table: for rebuilds only."""
        columns = tables.evidence.c
        return list(
            self._connection.scalars(select(columns.unit).where(columns.graph == self._graph, columns.origin == origin))
        )

    def replace_units(self, old: Collection[int], new: Mapping[int, Unit]) -> None:
        self._evidence.delete("unit", old)
        rows = [(unit, it.origin, it.source, _encode(it.evidence)) for unit, it in new.items()]
        self._evidence.insert("unit origin source payload", rows)

    def names(self, ids: Collection[str]) -> dict[str, Name]:
        return {name: _decode_name(state) for name, state in self._names.fetch("id state", "id", ids)}

    def replace_names(self, old: Collection[str], new: Mapping[str, Name]) -> None:
        self._names.delete("id", sorted(old))
        rows = [
            (
                key,
                (name := new[key]).node,
                name.kind if name.node == key else "",
                name.label,
                name.mentions,
                _encode(name),
            )
            for key in sorted(new)
        ]
        self._names.insert("id node kind label mentions state", rows)

    def replace_links(self, old: list[Link], new: list[Link]) -> None:
        self._links.delete("name role unit", old)
        self._links.insert("name role unit", sorted(new, key=_first))

    def claims_naming(self, names: Collection[str]) -> set[Claim]:
        return {row for part in ("subject", "predicate", "object") for row in self._claims.fetch(CLAIM, part, names)}

    def replace_claims(self, old: list[Claim], new: list[Claim]) -> None:
        self._claims.delete("subject kind predicate object unit", [claim[:5] for claim in old])
        self._claims.insert(CLAIM, sorted(new, key=_first))

    def wishing_for(self, parents: Collection[str]) -> set[str]:
        """The old names that could attach to any of these."""
        return {child for (child,) in self._wishes.fetch("child", "parent", parents)}

    def replace_wishes(self, old: list[tuple[str, str]], new: list[tuple[str, str]]) -> None:
        self._wishes.delete("parent child", old)
        self._wishes.insert("parent child", sorted(new, key=_first))

    def weights(self, keys: Collection[EdgeKey]) -> dict[EdgeKey, int]:
        return {row[:4]: row[4] for row in self._edges.fetch(f"{EDGE} weight", EDGE, keys)}

    def replace_edges(self, old: Collection[EdgeKey], new: list[tuple[str, str, str, str, int]]) -> None:
        self._edges.delete(EDGE, old)
        self._edges.insert(f"{EDGE} weight", sorted(new, key=_first))

    def equals(self, other: "GraphTables") -> bool:
        """Whether one analyser gave both the same evidence, nodes and edges. Reads both whole: for rebuilds only."""
        graphs, both = tables.graphs.c, (self._graph, other._graph)
        analysers = set(self._connection.scalars(select(graphs.analyser).where(graphs.id.in_(both))))
        if len(analysers) > 1 or self.counts() != other.counts():
            return False
        for table in (tables.evidence, tables.names, tables.edges):
            # A name's state lists its tallies in order of arrival, so equal ones can differ in bytes.
            columns = [column for column in table.c if column.name not in ("graph", "state")]
            ours, theirs = (select(*columns).where(table.c.graph == graph) for graph in both)
            if any(
                self._connection.execute(a.except_(b).limit(1)).first() for a, b in ((ours, theirs), (theirs, ours))
            ):
                return False
        return True

    def counts(self) -> Counts:
        columns = (tables.graphs.c[name] for name in Counts.__struct_fields__)
        return Counts(*self._connection.execute(select(*columns).where(tables.graphs.c.id == self._graph)).one())

    def add_counts(self, delta: Counts) -> None:
        moved = {name: tables.graphs.c[name] + by for name, by in msgspec.structs.asdict(delta).items()}
        self._connection.execute(update(tables.graphs).where(tables.graphs.c.id == self._graph).values(moved))
