"""The LLM pass: each collection's settings and token counts, the recorded replies, and the chunks still to do.

At most one reply is active for a text, and it amends every chunk with that text. Once the scan has ended, every
chunk whose active reply is not from the chosen model and template is in `unread`.
"""

import time
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Double,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
    case,
    delete,
    exists,
    func,
    select,
    update,
)

from builder.language.evidence import PROPERTY_PREFIX
from builder.store.decisions import splits
from builder.store.dialect import Bulk, upsert
from builder.store.documents import unit_id
from builder.store.tables import Key, chunks, metadata, names, required
from builder.store.view import GraphView

ATTEMPTS, RETRY_SECONDS = 3, 300
SCAN_START, SCANNED_CHUNKS = -1, 2000

Pause = Literal["", "cancelled", "budget"]

passes = Table(
    "llm_passes",
    metadata,
    Column("collection", BigInteger, primary_key=True, autoincrement=False),
    required("model", Key),
    required("template", Integer),
    required("automatic", Integer, "0"),
    required("requested", Integer, "0"),
    required("paused", Text, ""),
    required("streak", Integer, "0"),  # chunks that have failed since one last succeeded
    Column("cursor", BigInteger),  # the last chunk that the scan for work has reached; null once it has ended
    *(required(name, BigInteger, "0") for name in ("budget", "prompt_tokens", "completion_tokens", "calls")),
)

replies = Table(
    "llm_replies",
    metadata,
    required("collection", BigInteger),
    required("digest", BigInteger),  # of the chunk's text
    required("model", Key),
    required("template", Integer),
    required("active", Integer),
    required("claims", LargeBinary),
    PrimaryKeyConstraint("collection", "digest", "model", "template"),
)

unread = Table(
    "llm_unread",
    metadata,
    required("collection", BigInteger),
    required("chunk", BigInteger),
    required("digest", BigInteger),
    required("attempts", Integer, "0"),
    required("retry_at", Double, "0"),
    required("error", Text, ""),
    PrimaryKeyConstraint("collection", "chunk"),
    ForeignKeyConstraint(["collection", "chunk"], [chunks.c.collection, chunks.c.id], ondelete="CASCADE"),
    Index(None, "collection", "digest"),
    Index(None, "collection", "attempts", "chunk"),
)


class Reader(NamedTuple):
    """What a reply depends on, beside the text."""

    model: str
    template: int


class Backlog(NamedTuple):
    remaining: int
    failed: int = 0
    """Of those that remain."""
    error: str = ""
    """Why one of them failed."""


class Pass(Struct, frozen=True):
    collection: int
    model: str
    template: int
    automatic: int
    requested: int
    paused: Pause
    streak: int
    cursor: int | None
    budget: int
    prompt_tokens: int
    completion_tokens: int
    calls: int

    @property
    def reader(self) -> Reader:
        return Reader(self.model, self.template)

    @property
    def is_wanted(self) -> bool:
        return bool(self.automatic or self.requested) and not self.paused


class Property(Struct, frozen=True, gc=False):
    id: str
    label: str
    mentions: int
    confirmed: bool


def amendments(connection: Connection, collection: int) -> tuple[bool, bool]:
    """Whether the collection has splits, and whether it has an LLM pass. Every batch of every build asks."""
    any_split, any_pass = (exists().where(table.c.collection == collection) for table in (splits, passes))
    has_splits, has_pass = connection.execute(select(any_split, any_pass)).one()
    return bool(has_splits), bool(has_pass)


def _ready() -> ColumnElement[bool]:
    return (unread.c.attempts < ATTEMPTS) & (unread.c.retry_at <= time.time())


def due(connection: Connection) -> list[int]:
    has_work = passes.c.cursor.is_not(None) | exists().where(unread.c.collection == passes.c.collection, _ready())
    wanted = (passes.c.requested == 1) | ((passes.c.automatic == 1) & has_work)
    return list(connection.scalars(select(passes.c.collection).where(passes.c.paused == "", wanted)))


def properties(view: GraphView) -> list[Property]:
    """A property is confirmed if a decision or a database's schema has it."""
    query = select(names.c.id).where(names.c.graph == view.collection.graph, names.c.kind == "property")
    query = query.where(names.c.id >= PROPERTY_PREFIX, names.c.id < PROPERTY_PREFIX + "\U0010ffff")
    return [
        Property(key, it.label, it.mentions, not it.mentions or any(rank or v == "claimed" for v, _, rank in it.said))
        for key, it in view.tables.names(view.connection.scalars(query).all()).items()
    ]


class PassTables:
    """One collection's pass, within one transaction. Write only under the collection's lease."""

    def __init__(self, connection: Connection, collection: int) -> None:
        self._connection, self._collection = connection, collection
        self._replies = Bulk(connection, replies, collection=collection)
        self._unread = Bulk(connection, unread, collection=collection)
        self._own_unread = unread.c.collection == collection

    def get(self) -> Pass | None:
        row = self._connection.execute(select(passes).where(passes.c.collection == self._collection)).first()
        return Pass(*row) if row else None

    def change(self, **values: object) -> None:
        self._connection.execute(update(passes).where(passes.c.collection == self._collection).values(values))

    def choose(self, model: str, template: int) -> None:
        """Starts the scan for chunks that this model and template have not read."""
        values = {"model": model, "template": template, "cursor": SCAN_START}
        new = upsert(self._connection, passes).values(collection=self._collection, **values)
        self._connection.execute(new.on_conflict_do_update(index_elements=["collection"], set_=values))
        self._connection.execute(delete(unread).where(self._own_unread))

    def spend(self, prompt_tokens: int, completion_tokens: int) -> None:
        more = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens, "calls": 1}
        self.change(**{name: passes.c[name] + by for name, by in more.items()})

    def texts_after(self, cursor: int) -> dict[int, str]:
        query = select(chunks.c.id, chunks.c.text).where(chunks.c.collection == self._collection, chunks.c.id > cursor)
        return dict(self._connection.execute(query.order_by(chunks.c.id).limit(SCANNED_CHUNKS)).all())

    def catch_up(self, reader: Reader, texts: Mapping[int, str]) -> dict[int, bytes]:
        """Queues the chunks that this model and template have not read. Returns each chunk's active claims."""
        digests = {chunk: unit_id(text) for chunk, text in texts.items()}
        rows = self._replies.fetch(
            "digest model template claims", "digest active", {(it, 1) for it in digests.values()}
        )
        done = {row[0] for row in rows if row[1:3] == reader}
        queued = {chunk for (chunk,) in self._unread.fetch("chunk", "chunk", digests)}
        self._unread.insert("chunk digest", [it for it in digests.items() if it[0] not in queued and it[1] not in done])
        active = {row[0]: row[3] for row in rows}
        return {chunk: active[digest] for chunk, digest in digests.items() if digest in active}

    def next_unread(self, limit: int) -> dict[int, int]:
        """One chunk for each of the next texts, by digest. Those that have failed before come last."""
        query = select(unread.c.digest, unread.c.chunk).where(self._own_unread, _ready())
        return dict(self._connection.execute(query.order_by(unread.c.attempts, unread.c.chunk).limit(limit)).all())

    def recorded(self, reader: Reader, digests: Collection[int]) -> set[int]:
        rows = self._replies.fetch("digest", "digest model template", [(digest, *reader) for digest in digests])
        return {digest for (digest,) in rows}

    def record(self, reader: Reader, digest: int, claims: bytes) -> None:
        if not self.recorded(reader, [digest]):
            self._replies.insert("digest model template active claims", [(digest, *reader, 0, claims)])

    def activate(self, reader: Reader, digests: Collection[int]) -> list[int]:
        """Puts recorded replies in force, and returns the chunks that they amend."""
        chosen = (replies.c.model == reader.model) & (replies.c.template == reader.template)
        kin = update(replies).where(replies.c.collection == self._collection, replies.c.digest.in_(digests))
        self._connection.execute(kin.values(active=case((chosen, 1), else_=0)))
        amended = [chunk for (chunk,) in self._unread.fetch("chunk", "digest", digests)]
        self._unread.delete("chunk", amended)
        return amended

    def deactivate(self) -> list[int]:
        """Takes every reply out of force, and returns the chunks that they amended. Only a text gives its digest."""
        active = update(replies).where(replies.c.collection == self._collection, replies.c.active == 1)
        digests = set(self._connection.scalars(active.values(active=0).returning(replies.c.digest)))
        amended: list[int] = []
        cursor = SCAN_START
        while digests and (texts := self.texts_after(cursor)):
            amended += (chunk for chunk, text in texts.items() if unit_id(text) in digests)
            cursor = max(texts)
        return amended

    def fail(self, digest: int, error: str) -> None:
        values = {"attempts": unread.c.attempts + 1, "retry_at": time.time() + RETRY_SECONDS, "error": error}
        self._connection.execute(update(unread).where(self._own_unread, unread.c.digest == digest).values(values))

    def retry(self) -> None:
        failed = update(unread).where(self._own_unread, unread.c.attempts > 0)
        self._connection.execute(failed.values(attempts=1, retry_at=0, error=""))

    def backlog(self) -> Backlog:
        failed = func.count(func.nullif(unread.c.error, ""))
        query = select(func.count(), failed, func.coalesce(func.max(unread.c.error), "")).where(self._own_unread)
        return Backlog(*self._connection.execute(query).one())
