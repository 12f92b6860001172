"""The rows of source databases, and the index that finds them from the other end of a link."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    select,
    text,
)

from builder.store import sources
from builder.store.dialect import Bulk
from builder.store.plans import Cells, is_row
from builder.store.sources import SourceTable
from builder.store.tables import Key, metadata, required

_NAMED = text("name IS NOT NULL")

source_rows = Table(
    "source_rows",
    metadata,
    required("collection", BigInteger),
    required("id", Key),
    required("owner", BigInteger),  # its source table
    Column("name", Key),  # the name key of its label columns
    required("cells", LargeBinary),
    PrimaryKeyConstraint("collection", "id"),
    Index(None, "collection", "name", "id", sqlite_where=_NAMED, postgresql_where=_NAMED),
    sqlite_with_rowid=False,
)

# `node` is a link's target, whether or not it has arrived. `other` is the row that holds the link or, for a
# join table, the target of its other link. Where `node` is an entity of the text, `other` is the row that it is.
row_links = Table(
    "row_links",
    metadata,
    required("collection", BigInteger),
    required("node", Key),
    required("owner", BigInteger),
    required("slot", Integer),
    required("other", Key),
    PrimaryKeyConstraint("collection", "node", "owner", "slot", "other"),
    sqlite_with_rowid=False,
)

LINK = "node owner slot other"
RowLink = tuple[str, int, int, str]
PAGE = 5000

_pack = msgspec.msgpack.Encoder(enc_hook=str).encode
_unpack = msgspec.msgpack.Decoder().decode


class Row(Struct, gc=False):
    id: str
    table: SourceTable
    cells: Cells


def by_table(rows: Iterable[Row]) -> list[tuple[SourceTable, list[Row]]]:
    found = defaultdict(list)
    for row in rows:
        found[row.table.id].append(row)
    return [(its[0].table, its) for its in found.values()]


class Rows:
    """One collection's rows, within one transaction. `RowWriter` changes them."""

    def __init__(self, connection: Connection, collection: int) -> None:
        self.connection, self.collection = connection, collection
        self.records = Bulk(connection, source_rows, collection=collection)
        self.links = Bulk(connection, row_links, collection=collection)

    @cached_property
    def tables(self) -> dict[int, SourceTable]:
        return sources.tables(self.connection, self.collection)

    def fetch(self, ids: Collection[str]) -> list[Row]:
        found = self.records.fetch("id owner cells", "id", ids)
        return [Row(key, self.tables[owner], _unpack(cells)) for key, owner, cells in found]

    def existing(self, ids: Collection[str]) -> set[str]:
        return {key for (key,) in self.records.fetch("id", "id", ids)}

    def named(self, names: Collection[str], limit: int | None) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, key in sorted(self.records.fetch("name id", "name", names, limit)):
            found[name].append(key)
        return dict(found)

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        rows = source_rows.c
        query = select(rows.id).where(rows.collection == self.collection, _within(rows.name, prefix))
        return list(self.connection.scalars(query.order_by(rows.name, rows.id).limit(limit)))

    def ids(self, tables: Sequence[SourceTable], after: str = "", limit: int | None = PAGE) -> list[str]:
        """In order. The tables are one, or several that share a prefix."""
        rows = source_rows.c
        query = select(rows.id).where(self._owned(tables, after)).order_by(rows.id).limit(limit)
        return list(self.connection.scalars(query))

    def scan(self, table: SourceTable) -> Iterator[list[Row]]:
        rows, after = source_rows.c, ""
        query = select(rows.id, rows.cells).order_by(rows.id).limit(PAGE)
        while page := self.connection.execute(query.where(self._owned([table], after))).all():
            yield [Row(key, table, _unpack(cells)) for key, cells in page]
            after = page[-1].id

    def links_at(self, places: Collection[tuple[str, int, int]], limit: int | None = None) -> list[RowLink]:
        """By node, table and slot."""
        return self.links.fetch(LINK, "node owner slot", places, limit)

    def same_as(self, entities: Collection[str]) -> dict[str, str]:
        """The row that each of these entities of the text is; see `same_as.py`."""
        linked = any(table.tally.same_as for table in self.tables.values())
        return dict(self.links.fetch("node other", "node", [it for it in entities if not is_row(it)] if linked else ()))

    def differing(self, table: SourceTable, rows: Mapping[str, Cells]) -> tuple[dict[str, bytes], list[Row]]:
        """Those that are not stored as they are, packed; and what is stored in their place."""
        packed = dict(zip(rows, map(_pack, rows.values()), strict=True))
        old = []
        for key, owner, cells in self.records.fetch("id owner cells", "id", () if self._is_first_load(table) else rows):
            if owner == table.id and cells == packed[key]:
                del packed[key]
            else:
                old.append(Row(key, self.tables[owner], _unpack(cells)))
        return packed, old

    def _is_first_load(self, table: SourceTable) -> bool:
        """Whether no page can hold a row that is already stored: whole numbers only rise from page to page."""
        plan, scan = table.plan, table.progress.scan
        rising = plan.enforced and all(plan.columns[place].datatype == "integer" for place in plan.key.cells)
        held = sum(it.tally.rows for it in self.tables.values() if it.plan.key.covers(plan.key.prefix))
        return rising and scan is not None and scan.first and held == table.tally.rows

    def _owned(self, tables: Sequence[SourceTable], after: str) -> ColumnElement[bool]:
        rows, prefix = source_rows.c, min(table.plan.key.prefix for table in tables)
        owners = rows.owner.in_([table.id for table in tables])
        return (rows.collection == self.collection) & _within(rows.id, prefix, after) & owners


def _within(column: ColumnElement[str], prefix: str, after: str = "") -> ColumnElement[bool]:
    return (column > after if after >= prefix else column >= prefix) & (column < prefix + "\U0010ffff")
