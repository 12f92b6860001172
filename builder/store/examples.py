"""Verified examples: questions with the query that a person has checked."""

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import BigInteger, Connection, Double, LargeBinary, PrimaryKeyConstraint, Table, Text, delete, select

from builder.store.dialect import upsert
from builder.store.tables import Key, metadata, required

examples = Table(
    "examples",
    metadata,
    required("collection", BigInteger),
    required("id", Key),  # a hash of the question, so saving it again replaces the query
    required("question", Text),
    required("query", Text),
    required("author", Text),
    required("saved", Double),
    required("model", Text),
    required("vector", LargeBinary),  # of the question, little-endian float16
    PrimaryKeyConstraint("collection", "id"),
)


class Example(Struct, frozen=True):
    id: str
    question: str
    query: str
    author: str
    saved: float


def save(connection: Connection, collection: int, example: Example, model: str, vector: bytes) -> None:
    values = asdict(example) | {"model": model, "vector": vector}
    insert = upsert(connection, examples).values(collection=collection, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["collection", "id"], set_=values))


def remove(connection: Connection, collection: int, id: str) -> bool:
    return bool(connection.execute(delete(examples).filter_by(collection=collection, id=id)).rowcount)


def every(connection: Connection, collection: int) -> list[Example]:
    query = select(*(examples.c[name] for name in Example.__struct_fields__)).filter_by(collection=collection)
    return [Example(*row) for row in connection.execute(query.order_by(examples.c.saved, examples.c.id))]


def vectors(connection: Connection, collection: int, model: str) -> dict[str, bytes]:
    query = select(examples.c.id, examples.c.vector).filter_by(collection=collection, model=model)
    return dict(connection.execute(query).all())
