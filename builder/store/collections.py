"""Collections, their graphs, and the writer's lease."""

import uuid

from msgspec import Struct
from sqlalchemy import Connection, bindparam, delete, exists, insert, select, tuple_, update

from builder.errors import NotFoundError
from builder.store.dialect import upsert
from builder.store.schema import all_tables
from builder.store.tables import collections, graphs, jobs

_BY_ID = select(collections).where(collections.c.id == bindparam("id"))  # built once: every search runs it


class CollectionRecord(Struct, frozen=True):
    id: int
    name: str
    uid: str
    domain: str
    model: str
    next_model: str
    analyser: int
    version: int
    graph: int
    shadow: int | None
    documents: int
    chunks: int


def find(connection: Connection, name: str) -> CollectionRecord | None:
    row = connection.execute(select(collections).where(collections.c.name == name)).first()
    return CollectionRecord(*row) if row else None


def get(connection: Connection, collection: int, *, locked: bool = False) -> CollectionRecord:
    row = connection.execute(_BY_ID.with_for_update(key_share=True) if locked else _BY_ID, {"id": collection}).first()
    if row is None:
        raise NotFoundError("the collection has been deleted")
    return CollectionRecord(*row)


def lease(connection: Connection, collection: int) -> CollectionRecord:
    """Makes this transaction the collection's one writer, until it ends or stalls; see `database.LEASE_SECONDS`."""
    return get(connection, collection, locked=True)


def every(connection: Connection) -> list[CollectionRecord]:
    return [CollectionRecord(*row) for row in connection.execute(select(collections).order_by(collections.c.name))]


def create(connection: Connection, name: str, domain: str, model: str, analyser: int) -> None:
    values = {"name": name, "uid": uuid.uuid4().hex, "domain": domain, "model": model, "analyser": analyser}
    made = connection.scalar(
        upsert(connection, collections).values(values).on_conflict_do_nothing().returning(collections.c.id)
    )
    if made is not None:
        change(connection, made, graph=create_graph(connection, made, analyser))


def change(connection: Connection, collection: int, **values: object) -> None:
    connection.execute(update(collections).where(collections.c.id == collection).values(values))


def count(connection: Connection, collection: int, documents: int, chunks: int) -> None:
    change(connection, collection, documents=collections.c.documents + documents, chunks=collections.c.chunks + chunks)


def drop(connection: Connection, collection: int) -> None:
    lease(connection, collection)
    # A step that updates its job twice has the foreign key checked again, and so waits for a deleted collection.
    # Newest first, because a job that ends deletes its oldest kin.
    connection.execute(
        select(jobs.c.id).where(jobs.c.collection == collection).order_by(jobs.c.id.desc()).with_for_update()
    )
    owned = connection.scalars(select(graphs.c.id).where(graphs.c.owner == collection)).all()
    connection.execute(delete(collections).where(collections.c.id == collection))
    connection.execute(delete(graphs).where(graphs.c.owner == collection))
    for table in reversed(all_tables().sorted_tables):
        if "collection" in table.c:
            connection.execute(delete(table).where(table.c.collection == collection))
        elif "graph" in table.c:
            connection.execute(delete(table).where(table.c.graph.in_(owned)))


def drop_if_unused(connection: Connection, collection: int) -> None:
    # This lock, unlike the lease, also waits for an uploader, whose job refers to the collection's row.
    connection.execute(select(collections.c.id).where(collections.c.id == collection).with_for_update())
    owning = [table for table in all_tables().sorted_tables if "collection" in table.c]
    if not any(connection.scalar(select(exists().where(table.c.collection == collection))) for table in owning):
        drop(connection, collection)


def create_graph(connection: Connection, collection: int, analyser: int) -> int:
    return int(
        connection.execute(
            insert(graphs).values(owner=collection, analyser=analyser).returning(graphs.c.id)
        ).scalar_one()
    )


def analyser_of(connection: Connection, graph: int) -> int:
    return int(connection.execute(select(graphs.c.analyser).where(graphs.c.id == graph)).scalar_one())


def cursor(connection: Connection, graph: int) -> str:
    return str(connection.scalar(select(graphs.c.cursor).where(graphs.c.id == graph)))


def move_cursor(connection: Connection, graph: int, document: str) -> None:
    connection.execute(update(graphs).where(graphs.c.id == graph).values(cursor=document))


def to_rebuild(connection: Connection, analyser: int) -> list[int]:
    unfinished = collections.c.shadow.is_not(None) | (collections.c.analyser < analyser)
    return list(connection.scalars(select(collections.c.id).where(unfinished)))


def retired_graphs(connection: Connection) -> dict[int, int]:
    """For each collection that has one, a graph that is neither live nor being rebuilt."""
    query = select(graphs.c.owner, graphs.c.id).join(collections, collections.c.id == graphs.c.owner)
    unused = (graphs.c.id != collections.c.graph) & graphs.c.id.is_distinct_from(collections.c.shadow)
    return dict(connection.execute(query.where(unused)).all())


def shrink_graph(connection: Connection, graph: int, rows: int) -> int:
    """Deletes some rows of a retired graph, and says how many. With none left, the graph itself goes."""
    for table in all_tables().sorted_tables:
        if "graph" in table.primary_key.columns:
            key = list(table.primary_key.columns)
            owned = table.c.graph == graph
            last = connection.execute(select(*key).where(owned).order_by(*key).offset(rows).limit(1)).first()
            doomed = owned & (tuple_(*key) < tuple_(*last)) if last else owned
            if deleted := connection.execute(delete(table).where(doomed)).rowcount:
                return deleted
    connection.execute(delete(graphs).where(graphs.c.id == graph))
    return 0
