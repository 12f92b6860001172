"""The SQL of a change of embedding model."""

from sqlalchemy import Connection, delete, exists, select

from builder.store.tables import chunks, collections, vectors


def changing_model(connection: Connection) -> list[int]:
    return list(connection.scalars(select(collections.c.id).where(collections.c.next_model != "")))


def lacking(connection: Connection, collection: int, model: str, limit: int) -> list[int]:
    """Chunks that have no vector from this model."""
    has = exists().where(vectors.c.collection == collection, vectors.c.chunk == chunks.c.id, vectors.c.model == model)
    return list(connection.scalars(select(chunks.c.id).where(chunks.c.collection == collection, ~has).limit(limit)))


def keep_only(connection: Connection, collection: int, model: str) -> None:
    connection.execute(delete(vectors).where(vectors.c.collection == collection, vectors.c.model != model))
