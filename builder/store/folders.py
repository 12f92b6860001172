"""Watched folders, and which documents came from a folder."""

import time

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Connection,
    Double,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
    delete,
    func,
    select,
)

from builder.documents import Stamp
from builder.store.dialect import upsert
from builder.store.tables import Key, documents, metadata, required, uploads

folders = Table(
    "folders",
    metadata,
    required("collection", BigInteger),
    required("path", Key),
    required("checked", Double),
    required("error", Text),
    required("stamps", LargeBinary),  # the files as last seen, so that a sweep reads only those that changed
    PrimaryKeyConstraint("collection", "path"),
)


class Folder(Struct, frozen=True):
    path: str
    checked: float
    error: str


def watch(connection: Connection, collection: int, path: str) -> None:
    values = {"collection": collection, "path": path, "checked": 0, "error": "", "stamps": msgspec.msgpack.encode({})}
    connection.execute(upsert(connection, folders).values(values).on_conflict_do_nothing())


def unwatch(connection: Connection, collection: int, path: str) -> bool:
    return bool(connection.execute(delete(folders).filter_by(collection=collection, path=path)).rowcount)


def watched(connection: Connection, collection: int) -> list[Folder]:
    query = select(folders.c.path, folders.c.checked, folders.c.error).filter_by(collection=collection)
    return [Folder(*row) for row in connection.execute(query.order_by(folders.c.path))]


def collections_watching(connection: Connection) -> list[int]:
    return list(connection.scalars(select(folders.c.collection).distinct()))


def stamps(connection: Connection, collection: int, path: str) -> dict[str, Stamp]:
    stored = connection.scalar(select(folders.c.stamps).filter_by(collection=collection, path=path))
    return msgspec.msgpack.decode(stored, type=dict[str, Stamp]) if stored else {}


def record(connection: Connection, collection: int, path: str, seen: dict[str, Stamp] | None, error: str = "") -> None:
    values = {"checked": time.time(), "error": error} | (
        {} if seen is None else {"stamps": msgspec.msgpack.encode(seen)}
    )
    connection.execute(folders.update().filter_by(collection=collection, path=path).values(values))


def documents_below(connection: Connection, collection: int, prefix: str) -> dict[str, str]:
    """Id and origin of each live or queued document whose file's path starts with `prefix`."""
    found: dict[str, str] = {}
    for table in (documents, uploads):
        below = (table.c.collection == collection) & (func.substr(table.c.origin, 1, len(prefix)) == prefix)
        found.update(connection.execute(select(table.c.name, table.c.origin).where(below)).all())
    return found
