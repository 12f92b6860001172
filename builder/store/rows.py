"""The rows of source databases, and the index that finds them from the other end of a link."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from operator import countOf, itemgetter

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

from builder.language.keys import name_key
from builder.store import sources
from builder.store.dialect import Bulk
from builder.store.plans import Cells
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
# join table, the target of its other link.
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


class Rows:
    """One collection's rows, within one transaction."""

    def __init__(self, connection: Connection, collection: int) -> None:
        self._connection, self._collection = connection, collection
        self._rows = Bulk(connection, source_rows, collection=collection)
        self._links = Bulk(connection, row_links, collection=collection)

    @cached_property
    def tables(self) -> dict[int, SourceTable]:
        return sources.tables(self._connection, self._collection)

    def fetch(self, ids: Collection[str]) -> list[Row]:
        found = self._rows.fetch("id owner cells", "id", ids)
        return [Row(key, self.tables[owner], _unpack(cells)) for key, owner, cells in found]

    def existing(self, ids: Collection[str]) -> set[str]:
        return {key for (key,) in self._rows.fetch("id", "id", ids)}

    def named(self, names: Collection[str], limit: int | None) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, key in sorted(self._rows.fetch("name id", "name", names, limit)):
            found[name].append(key)
        return dict(found)

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        rows = source_rows.c
        query = select(rows.id).where(rows.collection == self._collection, _within(rows.name, prefix))
        return list(self._connection.scalars(query.order_by(rows.name, rows.id).limit(limit)))

    def ids(self, tables: Sequence[SourceTable], after: str = "", limit: int | None = PAGE) -> list[str]:
        """In order. The tables are one, or several that share a prefix."""
        rows = source_rows.c
        query = select(rows.id).where(self._owned(tables, after)).order_by(rows.id).limit(limit)
        return list(self._connection.scalars(query))

    def scan(self, table: SourceTable) -> Iterator[list[Row]]:
        rows, after = source_rows.c, ""
        query = select(rows.id, rows.cells).order_by(rows.id).limit(PAGE)
        while page := self._connection.execute(query.where(self._owned([table], after))).all():
            yield [Row(key, table, _unpack(cells)) for key, cells in page]
            after = page[-1].id

    def links_at(self, places: Collection[tuple[str, int, int]], limit: int | None = None) -> list[RowLink]:
        """By node, table and slot."""
        return self._links.fetch(LINK, "node owner slot", places, limit)

    def put(self, table: SourceTable, rows: Mapping[str, Cells]) -> tuple[int, set[str]]:
        """Stores those that are new or differ. Returns how many, and the nodes that now read differently."""
        packed, old = self.differing(table, rows)
        return len(packed), self._replace(old, table, {key: rows[key] for key in packed}, packed) if packed else set()

    def differing(self, table: SourceTable, rows: Mapping[str, Cells]) -> tuple[dict[str, bytes], list[Row]]:
        """Those that are not stored as they are, packed; and what is stored in their place."""
        packed = dict(zip(rows, map(_pack, rows.values()), strict=True))
        old = []
        for key, owner, cells in self._rows.fetch("id owner cells", "id", () if self._is_first_load(table) else rows):
            if owner == table.id and cells == packed[key]:
                del packed[key]
            else:
                old.append(Row(key, self.tables[owner], _unpack(cells)))
        return packed, old

    def remove(self, table: SourceTable, ids: Collection[str]) -> set[str]:
        return self._replace([row for row in self.fetch(ids) if row.table is table], table, {}, {})

    def _is_first_load(self, table: SourceTable) -> bool:
        """Whether no page can hold a row that is already stored: whole numbers only rise from page to page."""
        plan, scan = table.plan, table.progress.scan
        rising = plan.enforced and all(plan.columns[place].datatype == "integer" for place in plan.key.cells)
        held = sum(it.tally.rows for it in self.tables.values() if it.plan.key.covers(plan.key.prefix))
        return rising and scan is not None and scan.first and held == table.tally.rows

    def _replace(self, old: list[Row], table: SourceTable, new: dict[str, Cells], packed: dict[str, bytes]) -> set[str]:
        by_owner: defaultdict[int, dict[str, Cells]] = defaultdict(dict)
        for row in old:
            by_owner[row.table.id][row.id] = row.cells
        gone = [link for owner, rows in by_owner.items() for link in _account(self.tables[owner], rows, -1)]
        come = _account(table, new, 1)
        self._links.delete(LINK, gone)
        # A parent that comes or goes takes its children's edges with it.
        waiting = self._links_to(table, new.keys() ^ {row.id for row in old})
        self._count_links(gone + waiting, -1)
        self._rows.delete("id", [row.id for row in old])
        plan, owner = table.plan, table.id
        names = {key: name_key(plan.spelled(cells), True) or None for key, cells in new.items()} if plan.label else {}
        self._rows.insert("id owner name cells", [(key, owner, names.get(key), packed[key]) for key in sorted(new)])
        self._links.insert(LINK, sorted(come, key=itemgetter(0)))
        self._count_links(come + waiting, 1)
        for touched in {owner, *by_owner, *(link[1] for link in waiting)}:
            sources.save_table(self._connection, self.tables[touched])
        changed = {row.id for row in old if not row.table.plan.join}.union(() if plan.join else new)
        return changed.union(self._subjects(gone + waiting + (come if plan.join else [])))

    def _links_to(self, table: SourceTable, nodes: set[str]) -> list[RowLink]:
        pointing = (link.template for it in self.tables.values() if it.tally.rows for link in it.plan.links)
        if not any(template.covers(table.plan.key.prefix) for template in pointing):
            return []
        found = set()
        for node, owner, slot, other in self._links.fetch(LINK, "node", nodes):
            found.add((other, owner, 0, node) if slot and self.tables[owner].plan.join else (node, owner, slot, other))
        return list(found)

    def _count_links(self, links: list[RowLink], sign: int) -> None:
        """Counts those with both ends present. A join table's edge counts once, under its first slot."""
        joins = {key for key, table in self.tables.items() if table.plan.join}
        present = self.existing({link[0] for link in links} | {link[3] for link in links if link[1] in joins})
        for node, owner, slot, other in links:
            if node in present and (owner not in joins or (slot == 0 and other in present)):
                self.tables[owner].tally.links[slot] += sign

    def _subjects(self, links: list[RowLink]) -> Iterator[str]:
        for node, owner, slot, other in links:
            yield node if slot == 0 and self.tables[owner].plan.join else other

    def _owned(self, tables: Sequence[SourceTable], after: str) -> ColumnElement[bool]:
        rows, prefix = source_rows.c, min(table.plan.key.prefix for table in tables)
        owners = rows.owner.in_([table.id for table in tables])
        return (rows.collection == self._collection) & _within(rows.id, prefix, after) & owners


def _within(column: ColumnElement[str], prefix: str, after: str = "") -> ColumnElement[bool]:
    return (column > after if after >= prefix else column >= prefix) & (column < prefix + "\U0010ffff")


def _account(table: SourceTable, rows: dict[str, Cells], sign: int) -> list[RowLink]:
    """Moves the table's tally of rows and values, and returns the links that the rows hold."""
    plan, cells, owner = table.plan, list(rows.values()), table.id
    table.tally.rows += sign * len(cells)
    for place, column in enumerate(zip(*cells, strict=True)):
        table.tally.values[place] += sign * (len(column) - countOf(column, None))
    targets = [link.template.ids(cells, plan.columns) for link in plan.links]
    return [
        (node, owner, slot, other)
        for slot, nodes in enumerate(targets)
        for node, other in zip(nodes, targets[1 - slot] if plan.join else rows, strict=True)
        if node and other
    ]
