"""How far each collection has reached the mirror."""

import re

import msgspec
from msgspec import Struct
from sqlalchemy import BigInteger, Column, Connection, Table, Text, select

from builder.settings import Settings
from builder.store.dialect import upsert
from builder.store.tables import collections, metadata, required

mirrors = Table(
    "mirrors",
    metadata,
    Column("collection", BigInteger, primary_key=True, autoincrement=False),
    required("state", Text),
)


class MirrorState(Struct):
    tokens: tuple[str, ...] = ()
    """What the mirror's marker may say if it holds what we sent: before the last request, and after it."""
    version: int | None = None
    """The version that it holds in full; None while it has to be loaded."""
    goal: int | None = None
    """The version that it is being brought to, and the last node sent."""
    after: str = ""
    registry: str | None = None
    """The digest of the registry that it holds."""
    filled: bool = False
    surplus: int = 0
    """Its count of triples less ours, when it was loaded: a server may fold equal values into one."""
    synced: float | None = None
    """When it was last found or made equal to the graph."""
    failed: float = 0.0
    error: str = ""
    silent: bool = False
    """The last failure was a timeout, which is slow to find out again."""


def everyone(connection: Connection) -> list[int]:
    return list(connection.scalars(select(collections.c.id)))


def state(connection: Connection, collection: int) -> MirrorState:
    found = connection.scalar(select(mirrors.c.state).where(mirrors.c.collection == collection))
    return msgspec.json.decode(found or "{}", type=MirrorState)


def save(connection: Connection, collection: int, now: MirrorState) -> None:
    values = {"state": msgspec.json.encode(now).decode()}
    new = upsert(connection, mirrors).values(collection=collection, **values)
    connection.execute(new.on_conflict_do_update(index_elements=["collection"], set_=values))


def address(settings: Settings) -> str:
    """The dataset's URL, fit to show: without credentials, and without the name of one of its services."""
    scheme, _, rest = settings.mirror_url.strip().rpartition("://")
    return re.sub(
        r"/(?:query|update|sparql)$", "", f"{scheme}://{rest.rpartition('@')[2].partition('?')[0].rstrip('/')}"
    )
