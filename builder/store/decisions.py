"""The history of people's decisions. It is kept apart from the graph, and nothing is ever deleted from it."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
    func,
    select,
    update,
)

from builder.store import tables
from builder.store.dialect import Bulk
from builder.store.elements import Node
from builder.store.tables import Key, metadata, required
from builder.store.view import GraphView

decisions = Table(
    "decisions",
    metadata,
    required("collection", BigInteger),
    required("id", BigInteger),  # counts from 1 in each collection, and is its statements' rank
    required("time", Double),
    required("author", Text),
    required("action", Text),
    required("summary", Text),
    Column("undone", Double),
    required("undone_by", Text, ""),
    required("lifted", Integer, "0"),  # how many standing decisions set it aside
    required("topic", BigInteger),
    required("effect", LargeBinary),
    PrimaryKeyConstraint("collection", "id"),
    Index(None, "collection", "topic"),
)

# The splits in force, by the documents that they apply to, whether or not those exist now.
splits = Table(
    "splits",
    metadata,
    required("collection", BigInteger),
    required("document", Key),
    required("decision", BigInteger),
    required("namesake", LargeBinary),
    PrimaryKeyConstraint("collection", "document", "decision"),
)


class Decision(Struct, frozen=True):
    """Times are seconds since the epoch."""

    id: int
    time: float
    author: str
    action: str
    summary: str
    undone: float | None = None
    undone_by: str = ""
    lifted: int = 0
    """Above 0 while later decisions take its place: a newer version of its glossary, or adding what it removed."""

    @property
    def in_force(self) -> bool:
        return self.undone is None and not self.lifted


_COLUMNS = [decisions.c[name] for name in Decision.__struct_fields__]


def next_id(connection: Connection, collection: int) -> int:
    return (connection.scalar(select(func.max(decisions.c.id)).where(decisions.c.collection == collection)) or 0) + 1


def insert(connection: Connection, collection: int, added: Sequence[tuple[Decision, int, bytes]]) -> None:
    """Stores decisions, each with its topic and effect."""
    rows = [(it.id, it.time, it.author, it.action, it.summary, topic, effect) for it, topic, effect in added]
    Bulk(connection, decisions, collection=collection).insert("id time author action summary topic effect", rows)


def get(connection: Connection, collection: int, ids: Collection[int]) -> list[tuple[Decision, bytes]]:
    columns = " ".join((*Decision.__struct_fields__, "effect"))
    rows = Bulk(connection, decisions, collection=collection).fetch(columns, "id", ids)
    return [(Decision(*row[:-1]), row[-1]) for row in sorted(rows)]


def standing(connection: Connection, collection: int) -> list[tuple[Decision, bytes]]:
    """All that have not been undone, oldest first."""
    query = select(*_COLUMNS, decisions.c.effect).where(decisions.c.collection == collection)
    rows = connection.execute(query.where(decisions.c.undone.is_(None)).order_by(decisions.c.id))
    return [(Decision(*row[:-1]), row[-1]) for row in rows]


def history(connection: Connection, collection: int, before: int | None, limit: int | None) -> list[Decision]:
    query = select(*_COLUMNS).where(decisions.c.collection == collection).order_by(decisions.c.id.desc()).limit(limit)
    return [Decision(*row) for row in connection.execute(query.where(decisions.c.id < before) if before else query)]


def on_topic(connection: Connection, collection: int, topic: int) -> list[int]:
    rows = Bulk(connection, decisions, collection=collection).fetch("id undone", "topic", [topic])
    return sorted(decision for decision, undone in rows if undone is None)


def mark_undone(connection: Connection, collection: int, decision: int, time: float, author: str) -> None:
    chosen = update(decisions).where(decisions.c.collection == collection, decisions.c.id == decision)
    connection.execute(chosen.values(undone=time, undone_by=author))


def lift(connection: Connection, collection: int, ids: Collection[int], by: int) -> None:
    for decision in ids:
        chosen = update(decisions).where(decisions.c.collection == collection, decisions.c.id == decision)
        connection.execute(chosen.values(lifted=decisions.c.lifted + by))


def removals(view: GraphView, start: Node, verb: Node, end: Node) -> list[int]:
    """The decisions that remove this relation, under any of its nodes' names."""
    claims = Bulk(view.connection, tables.claims, graph=view.collection.graph)
    rows = claims.fetch("predicate object rank", "subject kind", [(name, "unrelate") for name in start.names])
    return [rank for predicate, target, rank in rows if predicate in verb.names and target in end.names]


def replace_split(
    connection: Connection, collection: int, decision: int, documents: Collection[str], namesake: bytes | None
) -> None:
    stored = Bulk(connection, splits, collection=collection)
    stored.delete("document decision", [(document, decision) for document in documents])
    if namesake:
        stored.insert("document decision namesake", [(document, decision, namesake) for document in documents])


def splits_in(connection: Connection, collection: int, documents: Collection[str]) -> dict[str, list[bytes]]:
    """For each of these documents that has any, its splits, oldest first."""
    rows = Bulk(connection, splits, collection=collection).fetch("document decision namesake", "document", documents)
    found: dict[str, list[bytes]] = {}
    for document, _, namesake in sorted(rows):
        found.setdefault(document, []).append(namesake)
    return found
