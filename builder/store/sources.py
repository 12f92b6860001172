"""Source databases, the tables that are read from them, and how far each has been read."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from builder.store.dialect import upsert
from builder.store.plans import Plan
from builder.store.tables import Key, Serial, metadata, required

sources = Table(
    "sources",
    metadata,
    required("collection", BigInteger),
    required("name", Key),
    required("url", Text),  # never holds a password
    required("secret", Text),  # where the password is: env:NAME, file:PATH, or empty
    required("mapping", Text),  # the overrides, as TOML
    required("paused", Integer),
    PrimaryKeyConstraint("collection", "name"),
)

source_tables = Table(
    "source_tables",
    metadata,
    Column("id", Serial, primary_key=True),
    required("collection", BigInteger),
    required("source", Key),
    required("plan", Text),  # never changes: another plan is another row, and this one is then retired
    required("retired", Integer, "0"),
    required("progress", LargeBinary),
    required("tally", LargeBinary),
    Index(None, "collection"),
    sqlite_autoincrement=True,
)

Fault = Literal["", "unreachable", "no permission", "altered", "emptied", "bad key"]
Part = Literal["all", "behind", "tied", "edge", "new", "null"]
"""A table's rows by their watermark: in the overlap behind the last one, on it, on it or after, after, or with none."""


class SourceRecord(Struct, frozen=True):
    name: str
    url: str
    secret: str = ""
    mapping: str = ""
    paused: bool = False


class Mark(Struct, frozen=True):
    """A watermark, and what lay just behind it when it was taken. Values are the source's own."""

    top: Any = None
    floor: Any = None
    """Where the overlap begins."""
    behind: int = 0
    """How many rows lay from there up to the watermark, how many on it, and how many had none."""
    tied: int = 0
    nulls: int = 0
    at: float = 0.0


class Scan(Struct, frozen=True):
    """A read in progress. It commits with each page of rows."""

    round: str
    mark: Mark
    """Taken before the first page, and the table's own after the last."""
    whole: bool
    ranges: tuple[Part, ...]
    """What is still to be read."""
    first: bool = False
    """The table had no rows here when it began."""
    after: tuple[Any, ...] = ()
    seen: int = 0
    size: int = 0
    """How many rows like the last fit a page."""


class Progress(Struct, frozen=True):
    round: str = ""
    """The last request for an ingest that this table has answered, with rows or with an error."""
    mark: Mark | None = None
    scan: Scan | None = None
    reconciled: float = 0.0
    reset: bool = False
    """A complete pass has been asked for."""
    allow_deletes: bool = False
    fault: Fault = ""
    error: str = ""
    job: int = 0
    """The last job that changed a row, and the watermark that it reached."""
    reached: str = ""


class Tally(Struct):
    rows: int
    values: list[int]
    """For each column, the cells that are not NULL."""
    links: list[int]
    """For each link, those whose target has arrived."""
    same_as: int = 0
    """The rows that an entity of the text is."""
    repeated_values: int = 0
    """Of the values and relations of its rows, those that say what another does, because properties were merged."""
    repeated_links: int = 0


class SourceTable(Struct):
    id: int
    source: str
    plan: Plan
    retired: bool
    progress: Progress
    tally: Tally

    @property
    def name(self) -> str:
        return f"{self.source}.{self.plan.name}"


_plan = lru_cache(maxsize=4096)(msgspec.json.Decoder(Plan).decode)
_progress, _tally = msgspec.msgpack.Decoder(Progress).decode, msgspec.msgpack.Decoder(Tally).decode
_pack = msgspec.msgpack.Encoder(enc_hook=str).encode


def every(connection: Connection, collection: int) -> dict[str, SourceRecord]:
    rows = connection.execute(select(sources).where(sources.c.collection == collection).order_by(sources.c.name))
    return {it.name: SourceRecord(it.name, it.url, it.secret, it.mapping, bool(it.paused)) for it in rows}


def save(connection: Connection, collection: int, source: SourceRecord) -> None:
    values = msgspec.structs.asdict(source) | {"paused": int(source.paused)}
    new = upsert(connection, sources).values(collection=collection, **values)
    connection.execute(new.on_conflict_do_update(index_elements=["collection", "name"], set_=values))


def remove(connection: Connection, collection: int, name: str) -> None:
    connection.execute(delete(sources).where(sources.c.collection == collection, sources.c.name == name))


def to_ingest(connection: Connection) -> list[int]:
    active = select(sources.c.collection).where(sources.c.paused == 0)
    return list(
        connection.scalars(active.union(select(source_tables.c.collection).where(source_tables.c.retired == 1)))
    )


def tables(connection: Connection, collection: int) -> dict[int, SourceTable]:
    """By id, which puts parents before their children."""
    query = select(source_tables).where(source_tables.c.collection == collection).order_by(source_tables.c.id)
    return {
        it.id: SourceTable(it.id, it.source, _plan(it.plan), bool(it.retired), _progress(it.progress), _tally(it.tally))
        for it in connection.execute(query)
    }


def add_table(connection: Connection, collection: int, source: str, plan: Plan) -> SourceTable:
    tally = Tally(0, [0] * len(plan.columns), [0] * len(plan.links))
    values = {"plan": msgspec.json.encode(plan).decode(), "progress": _pack(Progress()), "tally": _pack(tally)}
    new = insert(source_tables).values(collection=collection, source=source, **values).returning(source_tables.c.id)
    return SourceTable(connection.execute(new).scalar_one(), source, plan, False, Progress(), tally)


def save_table(connection: Connection, table: SourceTable) -> Progress:
    """Returns the progress as it will be read back: a driver's dates and decimals come back as text."""
    progress = _pack(table.progress)
    values = {"retired": int(table.retired), "progress": progress, "tally": _pack(table.tally)}
    connection.execute(update(source_tables).where(source_tables.c.id == table.id).values(values))
    return _progress(progress)


def drop_table(connection: Connection, table: int) -> None:
    connection.execute(delete(source_tables).where(source_tables.c.id == table))


def errors(failed: Iterable[SourceTable]) -> list[str]:
    """One line a cause: an outage is the same for every table of its source."""
    tables_of: dict[tuple[str, str, str], list[str]] = {}
    for table in failed:
        if table.progress.fault:
            tables_of.setdefault((table.source, table.progress.fault, table.progress.error), []).append(table.name)
    return [f"{its[0] if len(its) == 1 else it[0]}: {it[1]}: {it[2]}" for it, its in tables_of.items()]
