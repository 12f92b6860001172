"""What search reads beyond the graph view."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, select

from builder.store import tables
from builder.store.dialect import Bulk
from builder.store.view import GraphView

_PAGE = 2000


def chunk_pages(connection: Connection, collection: int) -> Iterator[list[int]]:
    """The id of every chunk, in order."""
    chunks, after = tables.chunks.c, -1
    query = select(chunks.id).where(chunks.collection == collection).order_by(chunks.id).limit(_PAGE)
    while page := list(connection.scalars(query.where(chunks.id > after))):
        yield page
        after = page[-1]


def chunk_analyses(view: GraphView, ids: Collection[int]) -> dict[int, bytes]:
    return dict(Bulk(view.connection, tables.chunks, collection=view.collection.id).fetch("id analysis", "id", ids))


def chunk_texts(view: GraphView, ids: Collection[int]) -> dict[int, str]:
    return dict(Bulk(view.connection, tables.chunks, collection=view.collection.id).fetch("id text", "id", ids))


def change_payload(view: GraphView, version: int) -> bytes:
    """What the change feed recorded for one version; empty if it is forgotten."""
    found = Bulk(view.connection, tables.changes, collection=view.collection.id).fetch("payload", "version", [version])
    return found[0][0] if found else b""
