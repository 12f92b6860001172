"""Tokens for the HTTP API and the console."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from builder.checks import checked_name
from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.store import tokens
from builder.store.tokens import Token

if TYPE_CHECKING:
    from builder.api.builder import Builder


def _digest(secret: str) -> bytes:
    # A secret is 256 random bits, so a fast hash is as safe as a slow one.
    return hashlib.sha256(secret.encode(errors="replace")).digest()


class Tokens:
    def __init__(self, builder: "Builder") -> None:
        self._database = builder.database

    def create(self, name: str, collections: Iterable[str] | None, *, writes: bool = False) -> str:
        """Issues a token for the named collections, or for all with None. Its secret is returned once, never kept."""
        name = clean(name).strip()
        if not 0 < len(name) <= 64 or not name.isprintable():
            raise InputError("a token's name has 1 to 64 printable characters")
        collections = [collections] if isinstance(collections, str) else collections
        scope = None if collections is None else tuple(sorted({checked_name(it, "a collection") for it in collections}))
        secret = f"ob_{secrets.token_urlsafe(32)}"
        with self._database.write() as connection:
            if any(it.name == name and it.revoked is None for it in tokens.every(connection)):
                raise InputError(f"a token is already named {name!r}; revoke it first")
            tokens.add(connection, _digest(secret), Token(name, writes, scope))
        return secret

    def revoke(self, name: str) -> None:
        with self._database.write() as connection:
            if not tokens.revoke(connection, clean(name).strip()):
                raise NotFoundError(f"no live token is named {name!r}; `ontobuild token list` shows them")

    def list(self) -> list[Token]:
        with self._database.read() as connection:
            return tokens.every(connection)

    def check(self, secret: str) -> Token | None:
        """The live token with this secret."""
        with self._database.read() as connection:
            return tokens.find(connection, _digest(secret))

    def any_issued(self) -> bool:
        """Revoked ones count: revoking the last token must not open the server."""
        with self._database.read() as connection:
            return tokens.any_issued(connection)
