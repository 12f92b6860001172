"""Access tokens. Only a token's hash is kept."""

import time

import msgspec
from msgspec import Struct
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Double,
    Integer,
    LargeBinary,
    Table,
    Text,
    insert,
    select,
    update,
)

from builder.store.tables import Key, Serial, metadata, required

tokens = Table(
    "tokens",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    required("name", Key),
    required("writes", Integer),
    required("scope", Text),  # a JSON list of collection names, or null for all
    required("created", Double),
    Column("revoked", Double),
)


class Token(Struct, frozen=True):
    name: str
    """Who holds it: the author of the decisions made with it."""
    writes: bool
    collections: tuple[str, ...] | None
    """None for every collection, present and future."""
    created: float = 0.0
    revoked: float | None = None

    def covers(self, collection: str) -> bool:
        return self.collections is None or collection in self.collections


_scope = msgspec.json.Decoder(tuple[str, ...] | None).decode
_LIVE = tokens.c.revoked.is_(None)


def add(connection: Connection, digest: bytes, token: Token) -> None:
    scope = msgspec.json.encode(token.collections).decode()
    values = {"name": token.name, "writes": int(token.writes), "scope": scope, "created": time.time()}
    connection.execute(insert(tokens).values(digest=digest, **values))


def revoke(connection: Connection, name: str) -> bool:
    return (
        connection.execute(update(tokens).where(tokens.c.name == name, _LIVE).values(revoked=time.time())).rowcount > 0
    )


def find(connection: Connection, digest: bytes) -> Token | None:
    return next(iter(_select(connection, tokens.c.digest == digest, _LIVE)), None)


def every(connection: Connection) -> list[Token]:
    return _select(connection)


def any_issued(connection: Connection) -> bool:
    return connection.scalar(select(tokens.c.id).limit(1)) is not None


def _select(connection: Connection, *conditions: ColumnElement[bool]) -> list[Token]:
    rows = connection.execute(select(tokens).where(*conditions).order_by(tokens.c.id))
    return [Token(row.name, bool(row.writes), _scope(row.scope), row.created, row.revoked) for row in rows]
