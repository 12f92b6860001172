"""A collection's registry: what people declared, what has ever been expected, and the triples made of both."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import BigInteger, Column, Connection, Table, Text, select, update

from builder.language.evidence import Mention
from builder.store.dialect import upsert
from builder.store.tables import collections, metadata, required

_STALE = -1

registries = Table(
    "registries",
    metadata,
    Column("collection", BigInteger, primary_key=True, autoincrement=False),
    required("version", BigInteger),  # of the collection, when the triples were last checked
    required("digest", Text, ""),
    required("declared", Text, "{}"),
    required("triples", Text, ""),
)


class Provision(Struct, frozen=True):
    """A source should give rows of a class."""

    source: str
    concept: Mention
    master: bool = False
    template: str = ""
    """As it last was, so that it outlives the source. Empty for one that was never connected."""
    keys: tuple[str, ...] = ()
    """The properties of its key."""


class Declared(Struct, frozen=True):
    contract: str = ""
    """The file, as people wrote it."""
    classes: dict[str, str] = {}
    """The name key of each class that it spells."""
    expected: tuple[Provision, ...] = ()


def declared(connection: Connection, collection: int) -> Declared:
    found = connection.scalar(select(registries.c.declared).where(registries.c.collection == collection))
    return msgspec.json.decode(found or "{}", type=Declared)


def declare(connection: Connection, collection: int, content: Declared) -> None:
    values = {"version": _STALE, "declared": msgspec.json.encode(content).decode()}
    new = upsert(connection, registries).values(collection=collection, **values)
    connection.execute(new.on_conflict_do_update(index_elements=["collection"], set_=values))


def expect(connection: Connection, collection: int, provisions: Iterable[Provision], *, replacing: bool) -> None:
    """Adds to what is expected. Nothing but a retirement takes away from it."""
    was = declared(connection, collection)
    old, new = ({(it.source, it.concept.name): it for it in its} for its in (was.expected, provisions))
    merged = old | new if replacing else new | old
    declare(connection, collection, replace(was, expected=tuple(merged[it] for it in sorted(merged))))


def mark_stale(connection: Connection, collection: int) -> None:
    connection.execute(update(registries).where(registries.c.collection == collection).values(version=_STALE))


def to_sync(connection: Connection) -> list[int]:
    query = select(collections.c.id).join(registries, registries.c.collection == collections.c.id)
    return list(connection.scalars(query.where(registries.c.version != collections.c.version)))


def digest(connection: Connection, collection: int) -> str:
    """It changes exactly when the triples do. Empty if there are none."""
    return connection.scalar(select(registries.c.digest).where(registries.c.collection == collection)) or ""


def triples(connection: Connection, collection: int) -> str:
    """As sorted N-Triples."""
    return connection.scalar(select(registries.c.triples).where(registries.c.collection == collection)) or ""


def synced(connection: Connection, collection: int, version: int, **changed: str) -> None:
    connection.execute(
        update(registries).where(registries.c.collection == collection).values(version=version, **changed)
    )
