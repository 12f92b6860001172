"""A read-only connection to a source, whose errors say what kind of failure it was."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import ArgumentError, DBAPIError

from builder.sources.address import Address, SourceError
from builder.store.sources import Fault

CONNECT_SECONDS = 10
QUERY_SECONDS = 600

# The zone and the formats are fixed because cells are read as the server's text.
_SETUP = {
    "postgresql": (
        "SET TRANSACTION READ ONLY; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';"
        f"SET LOCAL lock_timeout = '30s'; SET LOCAL statement_timeout = '{QUERY_SECONDS}s'",
    ),
    "mysql": ("SET time_zone = '+00:00', lock_wait_timeout = 30", "START TRANSACTION READ ONLY"),
}
_OPTIONS: dict[str, dict[str, object]] = {
    "psycopg": {
        "connect_timeout": CONNECT_SECONDS,
        "prepare_threshold": None,
        "client_encoding": "utf8",
        "keepalives_idle": 60,
    },
    "pymysql": {"connect_timeout": CONNECT_SECONDS, "read_timeout": QUERY_SECONDS, "charset": "utf8mb4"},
}
_DENIED = re.compile(
    r"(?:permission|access|command) denied|authentication failed|no password supplied|not permitted|no pg_hba",
    re.I,
)
_MYSQL_ALTERED = (1054, 1146, 1356)


class Session:
    """Not for two threads at once."""

    def __init__(self, address: Address) -> None:
        url = address.resolve()
        self._password = str(url.password or "")
        with self._explained():
            self._connection = _engine(url).connect()
        self.dialect = "mysql" if self._connection.dialect.name == "mariadb" else self._connection.dialect.name

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One short transaction, so that the source never has to keep an old snapshot for us."""
        with self._explained():
            try:
                for statement in _SETUP.get(self.dialect, ()):
                    self._connection.exec_driver_sql(statement)
                yield self._connection
            finally:
                self._connection.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause: Any = error.orig
            message = str(cause.args[-1] if cause.args else cause).strip().partition("\n")[0]
            # No driver is known to repeat a password. A short one may be an ordinary word of the message.
            message = message.replace(self._password, "***") if len(self._password) > 3 else message
            raise SourceError(_fault(cause), " ".join(message.split())) from None


def _fault(cause: Any) -> Fault:
    state, number = getattr(cause, "sqlstate", None) or "", cause.args[0] if cause.args else None
    if state == "42501" or state.startswith("28") or _DENIED.search(str(cause)):
        return "no permission"
    if state.startswith(("42", "22")) or number in _MYSQL_ALTERED or str(cause).startswith("no such "):
        return "altered"
    return "unreachable"


@lru_cache(maxsize=64)
def _engine(url: URL) -> Engine:
    """Kept for its compiled queries. It holds no connection."""
    if url.get_backend_name() == "sqlite":
        return create_engine("sqlite://", creator=lambda: _open_file(str(url.database)), poolclass=NullPool)
    try:
        options = {name: it for name, it in _OPTIONS.get(url.get_driver_name(), {}).items() if name not in url.query}
        return create_engine(url, poolclass=NullPool, hide_parameters=True, connect_args=options)
    except (ImportError, ArgumentError) as error:
        raise SourceError("unreachable", f"no driver for {url.drivername} is installed ({error})") from None


def _open_file(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, timeout=30, check_same_thread=False)
    connection.text_factory = lambda raw: raw.decode(errors="replace")  # SQLite stores any bytes as text
    return connection
