"""The change feed: which ids each version of a collection touched."""

import msgspec
from msgspec import Struct, field
from sqlalchemy import Connection, delete, insert, select
from xxhash import xxh3_64_intdigest

from builder.store.collections import CollectionRecord
from builder.store.dialect import Bulk
from builder.store.tables import changes

KEPT_VERSIONS = 1000
MOST_MERGED = 1_000_000
"""A follower that is further behind than so many ids reloads, rather than hold them all in memory."""
_FETCHED_AT_ONCE = 32


class Change(Struct, array_like=True):
    """A follower reads the current state of these ids. One that is no longer there was removed."""

    nodes: set[str] = field(default_factory=set)
    """Nodes whose description or outgoing edges changed, and names that now stand for another node."""
    chunks: set[int] = field(default_factory=set)
    """Chunks, and other units of evidence, that came, went or say something else."""
    everything: bool = False
    """Followers must reload: after a rebuild that differed, a change of model or a new domain name."""
    tallied: set[str] = field(default_factory=set)
    """Other names whose evidence came or went: their node's number of mentions may have changed."""
    moved: set[str] = field(default_factory=set)
    """Classes that came under the class of some rows, or left one. For the writer: `since` leaves them out."""

    def __bool__(self) -> bool:
        return bool(self.nodes or self.chunks or self.everything)


class Mark(Struct, frozen=True, array_like=True):
    """The place in the feed that a local copy has reached."""

    version: int
    fingerprint: int
    """Of that version's changes. After a restore from backup, the same number can mean another history."""


_decode = msgspec.msgpack.Decoder(Change).decode


def record(connection: Connection, collection: int, version: int, change: Change) -> None:
    connection.execute(
        insert(changes).values(collection=collection, version=version, payload=msgspec.msgpack.encode(change))
    )
    forgotten = version - (1 if change.everything else KEPT_VERSIONS)
    connection.execute(delete(changes).where(changes.c.collection == collection, changes.c.version <= forgotten))


def since(connection: Connection, collection: CollectionRecord, version: int) -> Change:
    """All that changed after `version`, up to the version of `collection`, read in the same snapshot."""
    merged, seen = Change(), 0
    query = select(changes.c.payload).where(changes.c.collection == collection.id, changes.c.version > version)
    query = query.where(changes.c.version <= collection.version).execution_options(yield_per=_FETCHED_AT_ONCE)
    with connection.execute(query) as payloads:
        for (payload,) in payloads:
            change, seen = _decode(payload), seen + 1
            merged.nodes |= change.nodes
            merged.chunks |= change.chunks
            merged.tallied |= change.tallied
            if change.everything or len(merged.nodes) + len(merged.chunks) + len(merged.tallied) > MOST_MERGED:
                return Change(everything=True)
    # Too far behind; or ahead, because the database was restored from a backup.
    return Change(everything=True) if seen != collection.version - version else merged


def mark(connection: Connection, collection: CollectionRecord) -> Mark:
    return _mark_at(connection, collection.id, collection.version)


def after(connection: Connection, collection: CollectionRecord, reached: Mark) -> Change:
    """As `since`, for a copy that a restore of the database does not take back with it."""
    if reached != _mark_at(connection, collection.id, reached.version):
        return Change(everything=True)
    return since(connection, collection, reached.version)


def _mark_at(connection: Connection, collection: int, version: int) -> Mark:
    found = Bulk(connection, changes, collection=collection).fetch("payload", "version", [version])
    return Mark(version, xxh3_64_intdigest(found[0][0] if found else b""))
