"""What differs between SQLite and PostgreSQL: bulk reads and writes, and upserts."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

Row = tuple[Any, ...]

_WIRE_TYPES = {"BigInteger": "int8", "Integer": "int4", "Double": "float8", "Text": "text", "LargeBinary": "bytea"}


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT that offers `on_conflict_do_update` and `on_conflict_do_nothing`, which take the same keywords."""
    if is_postgres(connection):
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)  # type: ignore[return-value]
    return sqlite.insert(table)


def _listed(columns: Iterable[str], prefix: str = "") -> str:
    return ", ".join(f'{prefix}"{column}"' for column in columns)


def _tuples(by: str, keys: Collection[Any]) -> list[Row]:
    return list(keys) if " " in by else [(key,) for key in keys]


class Bulk:
    """Many rows of one collection or graph in one statement, by key: `Bulk(connection, names, graph=7)`.

    Every key costs one index probe, whatever the planner believes about the table's size. Columns are given
    as one space-separated string. A key is a plain value for one column, and a tuple for several.
    """

    def __init__(self, connection: Connection, table: Table, **scope: int) -> None:
        self._connection, self._table = connection, table
        ((self._scope, owner),) = scope.items()
        self._owner = int(owner)
        self._postgres = is_postgres(connection)

    def fetch(self, columns: str, by: str, keys: Collection[Any], limit: int | None = None) -> list[Row]:
        """The rows that match any key, in no set order; with `limit`, each key's first so many by primary key."""
        if not keys:
            return []
        selected = _listed(columns.split(), "t.")
        cap = "" if limit is None else f" ORDER BY {self._order(by.split())} LIMIT {int(limit)}"
        if cap and not self._postgres:  # SQLite has no LATERAL
            query = f"SELECT {selected} FROM {self._source(by.split())} WHERE {self._one_key(by)}{cap}"
            return [row for key in _tuples(by, keys) for row in self._run(query, key)]
        return self._run(*self._probe(selected, by.split(), keys, cap))

    def delete(self, by: str, keys: Collection[Any]) -> None:
        """For rows that no other transaction updates meanwhile: PostgreSQL finds them by their place on disk."""
        if not keys:
            return
        table = self._table.name
        if self._postgres:
            probe, parameters = self._probe("t.ctid", by.split(), keys)
            self._run(f'DELETE FROM "{table}" WHERE ctid = ANY(ARRAY({probe}))', parameters)
        else:
            self._connection.exec_driver_sql(f'DELETE FROM "{table}" WHERE {self._one_key(by)}', _tuples(by, keys))

    def insert(self, columns: str, rows: Sequence[Row]) -> None:
        if not rows:
            return
        named = [self._scope, *columns.split()]
        target = f'"{self._table.name}" ({_listed(named)})'
        if not self._postgres:
            self._connection.exec_driver_sql(
                f"INSERT INTO {target} VALUES ({self._owner}{', ?' * len(rows[0])})", list(rows)
            )
            return
        driver_error: type[Exception] = self._connection.dialect.loaded_dbapi.Error
        try:
            cursor: Any = self._connection.connection.cursor()
            # For a type given by name, psycopg would pick a slower dumper written in Python.
            cursor.adapters.register_dumper(bytes, cursor.adapters.get_dumper(bytes, "b"))
            with cursor, cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([self._wire_type(column) for column in named])
                owner, write = (self._owner,), copy.write_row
                for row in rows:
                    write(owner + row)
        except driver_error as error:
            raise DBAPIError.instance(f"COPY {target}", None, error, driver_error) from error

    def _source(self, by: list[str]) -> str:
        """Without statistics, SQLite would sooner walk a whole graph in its primary key than probe another index."""
        indexes = () if self._postgres else self._table.indexes
        fitting = [str(it.name) for it in indexes if set(it.columns.keys()[: len(by) + 1]) == {self._scope, *by}]
        return f'"{self._table.name}" t' + (f' INDEXED BY "{min(fitting)}"' if fitting else "")

    def _one_key(self, by: str) -> str:
        return f"{self._scope} = {self._owner}" + "".join(f' AND "{column}" = ?' for column in by.split())

    def _order(self, by: list[str]) -> str:
        key = self._table.primary_key.columns.keys()
        return _listed([column for column in key if column not in (self._scope, *by)] or key, "t.")

    def _probe(self, selected: str, by: list[str], keys: Collection[Any], cap: str = "") -> tuple[str, Row]:
        rows = f"{self._source(by)} WHERE t.{self._scope} = {self._owner}"
        packed = msgspec.json.encode(list(keys)).decode()
        if self._postgres:
            parts = ["k.value"] if len(by) == 1 else [f"(k.value ->> {place})" for place in range(len(by))]
            match = "".join(f' AND t."{c}" = {part}::{self._wire_type(c)}' for c, part in zip(by, parts, strict=True))
            elements = "jsonb_array_elements_text" if len(by) == 1 else "jsonb_array_elements"
            # OFFSET 0 keeps the planner from flattening the probes into a join that scans the table.
            inner = f"SELECT {selected} FROM {rows}{match}{cap} OFFSET 0"
            return f"SELECT found.* FROM {elements}(%s::jsonb) k, LATERAL ({inner}) found", (packed,)
        parts = ["k.value"] if len(by) == 1 else [f"json_extract(k.value, '$[{place}]')" for place in range(len(by))]
        match = "".join(f' AND t."{column}" = {part}' for column, part in zip(by, parts, strict=True))
        return f"SELECT {selected} FROM json_each(?) k CROSS JOIN {rows}{match}", (packed,)

    def _run(self, statement: str, parameters: Row) -> list[Row]:
        result = self._connection.exec_driver_sql(statement, parameters)
        return list(map(tuple, result.fetchall())) if result.returns_rows else []

    def _wire_type(self, column: str) -> str:
        return _WIRE_TYPES[type(self._table.c[column].type).__name__]
