"""Connections and transactions."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
from sqlalchemy import URL, Connection, Engine, ExceptionContext, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from builder.errors import InputError, UnavailableError
from builder.settings import Settings
from builder.store import schema

LEASE_SECONDS: float = 120
"""PostgreSQL ends a write whose client is silent for this long: a paused worker blocks nobody, nor commits late."""

_STALLED = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name = 'ontobuild'
      AND state = 'active' AND wait_event_type = 'Client' AND backend_xid IS NOT NULL
      AND state_change < now() - make_interval(secs => %s)
"""
_PRAGMAS = (
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",  # or a built upload, unmasked, would stay in the file's free pages
    "cache_size = -65536",
    "wal_autocheckpoint = 16000",
    "journal_size_limit = 67108864",
)


def connect(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError) as error:
        raise InputError(
            "ONTOBUILD_DATABASE_URL is not a URL such as sqlite:///graph.db or postgresql://host/db"
        ) from error
    if url.get_backend_name() in ("postgresql", "postgres"):
        if "@" in f"{url.host}{url.database}":  # the rest of a password, which errors would print
            raise InputError("ONTOBUILD_DATABASE_URL has more than one @: write the one in a password as %40")
        _check_options(url)
        # No prepared statements: PgBouncer may not keep them, and a plan made for an empty table outlives it.
        options = {"prepare_threshold": None, "application_name": "ontobuild"}
        url = url.update_query_dict({"connect_timeout": url.query.get("connect_timeout", "10")})
        url = url.set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, max_overflow=20, hide_parameters=True, connect_args=options)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError("ONTOBUILD_DATABASE_URL must name a SQLite file or a PostgreSQL database")
    return _connect_sqlite(Path(str(url.database)).expanduser().resolve())


def _check_options(url: URL) -> None:
    from psycopg import pq

    if unknown := url.query.keys() - {option.keyword.decode() for option in pq.Conninfo.get_defaults()}:
        raise InputError(f"ONTOBUILD_DATABASE_URL has the option {min(unknown)!r}, which PostgreSQL does not know")


def _connect_sqlite(path: Path) -> Engine:
    path.parent.mkdir(parents=True, exist_ok=True)
    url = URL.create("sqlite", database=str(path))
    # The driver's own transaction handling is off: `read` and `write` say BEGIN themselves.
    engine = create_engine(
        url, max_overflow=-1, hide_parameters=True, connect_args={"isolation_level": None, "timeout": 60}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "handle_error")
    def roll_back_on_interrupt(context: ExceptionContext) -> None:
        # SQLAlchemy would close the connection instead, and one closed in mid-statement keeps its write lock.
        if isinstance(context.original_exception, KeyboardInterrupt | SystemExit):
            context.is_disconnect = False

    return engine


class Database:
    """Our database, migrated on first use. Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.engine = connect(settings.database_url)
        self._file = self.engine.url.database if self.engine.dialect.name == "sqlite" else None
        beside = Path(f"{self._file}.cache") if self._file else user_cache_path("ontobuild")
        self.cache = Path(settings.cache) if settings.cache else beside
        """A local folder for indexes that follow the change feed. Deleting it loses nothing."""
        with self.read() as connection:
            current = schema.is_current(connection)
        if not current:
            self._migrate()

    @property
    def url(self) -> str:
        """With its password, for another process to connect by."""
        return self.engine.url.render_as_string(hide_password=False)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot. It never waits for a writer."""
        with self._explained(), self.engine.connect() as connection:
            if self._file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, committed unless the block raises. Never open one inside another: SQLite has one writer."""
        with self._explained(), self._turn(), self.engine.begin() as connection:
            if self._file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(
                    f"SET LOCAL idle_in_transaction_session_timeout = {LEASE_SECONDS * 1000:.0f}"
                )
            yield connection

    def end_stalled_writes(self) -> None:
        """The server's own timeout misses a client that was paused in the middle of a statement, such as a COPY."""
        if not self._file:
            with self.read() as connection:
                connection.exec_driver_sql(_STALLED, (LEASE_SECONDS,))

    def close(self) -> None:
        self.engine.dispose()

    def _turn(self) -> AbstractContextManager[object]:
        # SQLite before 3.51.3 can corrupt its log when a write meets the checkpoint that follows another's commit.
        # This lock covers both, and makes writers queue without a timeout.
        return FileLock(f"{self._file}.lock").acquire(poll_interval=0.003) if self._file else nullcontext()

    def _migrate(self) -> None:
        if self._file:
            with self._explained(), self._turn(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.write() as connection:
            schema.migrate(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            broken = isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated
            not_a_database = getattr(error.orig, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT")
            if not (broken or not_a_database):
                raise
            where = self._file or self.engine.url.set(query={}).render_as_string()
            raise UnavailableError(
                f"the database {where} cannot be used: {' '.join(str(error.orig).split())}"
            ) from error
