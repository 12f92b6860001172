"""What a source says about its own tables."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy
from msgspec import Struct
from sqlalchemy import Connection, Inspector, TableClause, inspect, select, text, types
from sqlalchemy.engine import ObjectKind
from sqlalchemy.exc import SAWarning

from builder.documents.text import clean
from builder.errors import InputError
from builder.sources.session import Session
from builder.store.plans import Column

SAMPLE_ROWS = 100
SEARCHED_ROWS = 20_000
"""How far to look for the values of a column that is empty in the first rows."""

_DATATYPES: list[tuple[Any, str]] = [
    (types.Boolean, "boolean"),
    (types.Integer, "integer"),
    ((types.Numeric, types.Float), "decimal"),
    (types.DateTime, "dateTime"),
    (types.Date, "date"),
    (types.Time, "time"),
    ((types.CHAR, types.NCHAR), "char"),
]


class ForeignKey(Struct, frozen=True):
    columns: tuple[str, ...]
    schema: str | None
    table: str
    remote: tuple[str, ...]


class Shape(Struct):
    """A table or a view."""

    schema: str | None
    table: str
    columns: dict[str, Column]
    key: tuple[str, ...]
    """The primary key or, failing that, a unique constraint on columns that cannot be NULL."""
    foreign_keys: list[ForeignKey]

    @property
    def name(self) -> str:
        return f"{self.schema}.{self.table}" if self.schema else self.table


def reflect(session: Session, schemas: Sequence[str], described: Collection[str]) -> list[Shape]:
    """The tables and views of these schemas. By default: all in PostgreSQL, and the URL's own elsewhere.

    A view is looked into only if it is `described`: it has no key of its own, and it may be broken.
    """
    with session.reading() as connection:
        inspector = inspect(connection)
        default, known = inspector.default_schema_name, inspector.get_schema_names()
        if unknown := set(schemas) - set(known):
            raise InputError(f"the source has no schema named {min(unknown)!r}")
        postgres = connection.dialect.name == "postgresql"
        chosen = schemas or ([it for it in known if it != "information_schema"] if postgres else [default or ""])
        if "" in chosen:
            raise InputError("the URL names no database: add one, as in mysql://user@host/shop")
        parts = _partitions(connection) if postgres else set()
        found = []
        for schema in (None if it == default else it for it in chosen):
            found += _shapes(inspector, schema, ObjectKind.TABLE)
            stored = inspector.get_materialized_view_names(schema) if postgres else []
            for view in (Shape(schema, it, {}, (), []) for it in (*inspector.get_view_names(schema), *stored)):
                found += (
                    _shapes(inspector, schema, ObjectKind.ANY, view.table) if clean(view.name) in described else [view]
                )
    return sorted((it for it in found if (it.schema or default, it.table) not in parts), key=lambda it: it.name)


def reflect_one(session: Session, schema: str | None, table: str) -> Shape | None:
    with session.reading() as connection:
        return next(iter(_shapes(inspect(connection), schema, ObjectKind.ANY, table)), None)


def table_of(schema: str | None, name: str, columns: Iterable[str]) -> TableClause:
    """Untyped, so that cells come as the driver gives them."""
    return sqlalchemy.table(name, *map(sqlalchemy.column, columns), schema=schema)


def sample(session: Session, shape: Shape, columns: Sequence[str]) -> dict[str, list[str]]:
    """The first values of the columns of text and whole numbers. It also proves that all can be read."""
    source = table_of(shape.schema, shape.table, columns)
    names = [name for name in columns if shape.columns[name].datatype in ("string", "char", "integer")]
    cells = [sqlalchemy.cast(source.c[name], types.String).label(f"c{at}") for at, name in enumerate(names)]
    found = {}
    with session.reading() as connection:
        connection.execute(select(source).where(sqlalchemy.false()))
        rows = connection.execute(select(*cells).limit(SAMPLE_ROWS)).all() if names else []
        for at, name in enumerate(names):
            texts = [row[at] for row in rows if row[at]]
            if not texts and len(rows) == SAMPLE_ROWS:
                (cell,) = select(cells[at]).limit(SEARCHED_ROWS).subquery().c
                texts = list(connection.scalars(select(cell).where(cell != "").limit(SAMPLE_ROWS)))
            found[name] = [it.strip() for it in texts if isinstance(it, str)]
    return found


def is_filtered(session: Session, schema: str | None, table: str) -> bool:
    """Whether PostgreSQL's row-level security decides which of its rows we see."""
    with session.reading() as connection:
        if connection.dialect.name != "postgresql":
            return False
        query = text("SELECT row_security_active(concat_ws('.', quote_ident(:schema), quote_ident(:table)))")
        return bool(connection.scalar(query, {"schema": schema, "table": table}))


def _partitions(connection: Connection) -> set[tuple[str, str]]:
    """Their parent already shows their rows."""
    query = "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relispartition"
    return {(schema, table) for schema, table in connection.exec_driver_sql(query)}


def _shapes(inspector: Inspector, schema: str | None, kind: ObjectKind, *only: str) -> list[Shape]:
    scope: dict[str, Any] = {"schema": schema, "kind": kind, "filter_names": only or None}
    with warnings.catch_warnings(action="ignore", category=SAWarning):  # an unknown type is read as text
        columns, keys = inspector.get_multi_columns(**scope), inspector.get_multi_pk_constraint(**scope)
        foreign, unique = inspector.get_multi_foreign_keys(**scope), inspector.get_multi_unique_constraints(**scope)
    # Where a reference names no schema, PostgreSQL means the default one, and the others the table's own.
    shapes, implied = [], None if inspector.dialect.name == "postgresql" else schema
    for place, its in columns.items():
        required = {it["name"] for it in its if not it["nullable"]}
        others = sorted(it["column_names"] for it in unique.get(place, ()) if required.issuperset(it["column_names"]))
        key = (keys[place]["constrained_columns"] if place in keys else []) or next(iter(others), [])
        references = [
            ForeignKey(
                tuple(it["constrained_columns"]),
                None if it["referred_schema"] == inspector.default_schema_name else it["referred_schema"] or implied,
                it["referred_table"],
                tuple(it["referred_columns"]),
            )
            for it in foreign.get(place, ())
        ]
        described = {it["name"]: _column(it["name"], it["type"], inspector.dialect.name) for it in its}
        shapes.append(Shape(schema, place[1], described, tuple(key), list(dict.fromkeys(references))))
    return shapes


def _column(name: str, kind: Any, dialect: str) -> Column:
    kind = getattr(kind, "data_type", kind)  # a PostgreSQL domain
    native, mysql = type(kind).__name__.upper(), dialect in ("mysql", "mariadb")
    if any(word in native for word in ("BLOB", "BINARY", "BYTEA", "IMAGE", "RAW")):
        return Column(name, "binary")
    if native == "MONEY":
        return Column(name, "decimal", native=native)
    if mysql and native in ("ENUM", "BIT", "YEAR"):
        return Column(name, "string", native=native) if native == "ENUM" else Column(name, "integer")
    datatype = next((datatype for classes, datatype in _DATATYPES if isinstance(kind, classes)), "string")
    scale = max(getattr(kind, "scale", None) or 0, 0)
    if mysql and native == "FLOAT" and not scale:
        return Column(name, datatype, native=native)
    return Column(name, datatype, scale, native="COLLATED" if mysql and native.endswith("CHAR") else "")
