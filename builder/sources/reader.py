"""The queries on one source table. Every comparison is made by the source, on its own values."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from time import time
from typing import Any

import sqlalchemy
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Select, and_, bindparam, cast, func, or_, select, types

from builder.sources import reflection
from builder.sources.address import SourceError
from builder.sources.reflection import table_of
from builder.sources.session import Session
from builder.store.plans import Cells, Column, Lookup, Plan
from builder.store.sources import Mark, Part

OVERLAP = timedelta(hours=2)
"""More than the hour by which a local clock is put back."""
OVERLAP_SERIALS = 10_000
_EARLIEST_ZONE = timedelta(hours=14)
_EPOCH_MILLISECONDS = 10**12

Term = ColumnElement[Any]


def _bound(value: object) -> Term:
    """Untyped, so that the source reads it as a value of the column that it is compared with."""
    return bindparam(None, value, type_=types.NullType())


class Reader:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session, self._plan = session, plan
        own = {name for it in plan.columns for name in (it.lookup.local if it.lookup else [it.name])}
        own.update(name for it in plan.columns if it.spelled_by for name in it.spelled_by.local)
        self._table = table_of(plan.schema, plan.table, own).alias("t")
        self._key = [self._term(place) for place in plan.key.cells]

    def page(self, part: Part, mark: Mark | None, after: Sequence[object], size: int) -> tuple[list[Cells], Cells]:
        """The next rows of one range, and the position of the last."""
        places = list(self._plan.key.cells)
        if part in ("behind", "edge", "new") and self._plan.watermark is not None:
            places = list(dict.fromkeys([self._plan.watermark, *places]))
        rows = self._page(range(len(self._plan.columns)), places, self._range(part, mark), after, size)
        return rows, [rows[-1][place] for place in places] if rows else []

    def ids(self, size: int) -> Iterator[list[str]]:
        """The id of every row."""
        key, after = self._plan.key, list[object]()
        narrow = replace(key, cells=tuple(range(len(key.cells))))
        while rows := self._page(key.cells, key.cells, [], after, size):
            yield narrow.ids(rows, [self._plan.columns[place] for place in key.cells])
            after = list(rows[-1])

    def mark(self) -> Mark:
        """The watermark now. A date in the future is passed over: it would hide every row until then."""
        now = time()
        if (place := self._plan.watermark) is None:
            return Mark(at=now)
        column = self._term(place)
        newest = select(self._plain(func.max(column), self._plan.columns[place]))
        top = self._scalar(newest)
        if (latest := _latest_plausible(top)) is not None:
            top = self._scalar(newest.where(column <= _bound(latest)))
        bare = Mark(top, _floor(top))
        return Mark(
            top, bare.floor, self.count("behind", bare), self.count("tied", bare), self.count("null", None), now
        )

    def count(self, part: Part, mark: Mark | None) -> int:
        present = [column.is_not(None) for column in self._key]
        rows = select(*self._key).where(*self._range(part, mark), *present)
        rows = rows if self._plan.enforced else rows.distinct()
        return int(self._scalar(select(func.count()).select_from(rows.subquery())))

    def check_shape(self) -> None:
        """Raises if the table is no longer what its plan was made for."""
        plan, advice = self._plan, "check it, then accept the change with `ontobuild source change`"
        self.page("all", None, (), 0)  # tells a lost table from a lost permission
        if (shape := reflection.reflect_one(self._session, plan.schema, plan.table)) is None:
            raise SourceError("altered", f"the table is gone: {advice}")
        for column in plan.columns:
            now = shape.columns.get(column.name)
            if not column.lookup and (now is None or now.datatype != column.datatype):
                raise SourceError("altered", f"the column {column.name} has changed its type: {advice}")
        if plan.enforced and not (shape.key and set(shape.key) <= set(plan.key_columns)):
            raise SourceError("altered", f"the primary key has changed: {advice}")
        if not plan.filtered and reflection.is_filtered(self._session, plan.schema, plan.table):
            raise SourceError("no permission", f"row-level security now hides rows of it: {advice}")

    def check_key(self) -> None:
        """Raises if the key does not tell all rows apart. Even SQLite's primary keys may be NULL."""
        names = ", ".join(self._plan.key_columns)
        absent = select(*self._key).where(or_(*(column.is_(None) for column in self._key)))
        repeated = select(*self._key).group_by(*self._key).having(func.count() > 1)
        with self._session.reading() as connection:
            if connection.execute(absent.limit(1)).first():
                raise SourceError("bad key", f"the key ({names}) is NULL in some rows: declare one that never is")
            if not self._plan.enforced and (row := connection.execute(repeated.limit(1)).first()):
                example = ", ".join(map(str, row))[:100]
                raise SourceError("bad key", f"the key ({names}) is not unique: several rows have {example}")

    def _page(
        self, wanted: Sequence[int], places: Sequence[int], where: list[Term], after: Sequence[object], size: int
    ) -> list[Cells]:
        order = [self._term(place) for place in places]
        cells = [self._cell(at).label(f"c{at}") for at in wanted]
        query = select(*cells).where(*where, *(column.is_not(None) for column in self._key))
        if after:
            query = query.where(order[0] >= _bound(after[0]), _after(order, after))
        with self._session.reading() as connection:
            rows: list[Cells] = list(map(tuple, connection.execute(query.order_by(*order).limit(size)).all()))
        singles = {place for place, at in enumerate(wanted) if self._plan.columns[at].native == "FLOAT"}
        return _shortened(rows, singles) if singles else rows

    def _cell(self, place: int) -> Term:
        column, term = self._plan.columns[place], self._term(place)
        if column.native == "FLOAT":  # MySQL would print six digits of it: 12345.67 as 12345.7
            return term + sqlalchemy.literal_column("0e0")
        if lookup := column.spelled_by:
            term = func.coalesce(self._of_parent(lookup, lookup.remote[lookup.local.index(column.name)], column), term)
        return self._plain(term, column)

    def _range(self, part: Part, mark: Mark | None) -> list[Term]:
        if part == "all" or self._plan.watermark is None:
            return []
        column = self._term(self._plan.watermark)
        if part == "null":
            return [column.is_(None)]
        if mark is None or mark.top is None:
            return [sqlalchemy.false() if part in ("behind", "tied") else column.is_not(None)]
        top, floor = _bound(mark.top), _bound(mark.floor)
        ranges = {"behind": [column >= floor, column < top], "tied": [column == top], "edge": [column >= top]}
        return ranges.get(part, [column > top])

    def _term(self, place: int) -> Term:
        column = self._plan.columns[place]
        if (lookup := column.lookup) is None:
            # MySQL sorts an ENUM by position but compares it as text, so pages would skip rows.
            return (
                cast(self._table.c[column.name], types.Text) if column.native == "ENUM" else self._table.c[column.name]
            )
        return self._of_parent(lookup, column.name, column)

    def _of_parent(self, lookup: Lookup, name: str, column: Column) -> Term:
        parent = table_of(lookup.schema, lookup.table, {name, *lookup.remote}).alias("p")
        matches = [parent.c[far] == self._table.c[near] for near, far in zip(lookup.local, lookup.remote, strict=True)]
        return select(func.min(self._plain(parent.c[name], column))).where(*matches).scalar_subquery()

    def _plain(self, term: Term, column: Column) -> Term:
        """As the server's own text, which is exact, quick to read, and holds what Python cannot: `infinity`."""
        if self._session.dialect in ("postgresql", "mysql") and column.datatype not in ("integer", "binary"):
            return cast(cast(term, types.Numeric) if column.native == "MONEY" else term, types.Text)
        return term

    def _scalar(self, query: Select[Any]) -> Any:
        with self._session.reading() as connection:
            return connection.scalar(query)


def _shortened(rows: list[Cells], singles: set[int]) -> list[Cells]:
    """Writes single-precision numbers with the fewest digits that tell them apart, as PostgreSQL does."""
    from numpy import float32

    return [
        tuple(str(float32(it)) if at in singles and isinstance(it, float) else it for at, it in enumerate(row))
        for row in rows
    ]


def _after(order: Sequence[Term], position: Sequence[object]) -> Term:
    """Spelt out, because MariaDB uses no index for a comparison of tuples."""
    beyond = order[0] > _bound(position[0])
    return or_(beyond, and_(order[0] == _bound(position[0]), _after(order[1:], position[1:]))) if order[1:] else beyond


def _moment(value: object) -> datetime | None:
    with suppress(ValueError):
        if str(value)[4:5] == "-":
            return datetime.fromisoformat(str(value))
    return None


def _latest_plausible(top: object) -> str | None:
    """The latest time that any clock can show now, if `top` is later still."""
    now, moment = datetime.now(UTC), datetime.max if top == "infinity" else _moment(top)
    if moment is None:
        return None
    latest = now.astimezone(moment.tzinfo) if moment.tzinfo else now.replace(tzinfo=None) + _EARLIEST_ZONE
    return latest.isoformat(" ") if moment > latest else None


def _floor(top: object) -> object:
    with suppress(ArithmeticError):
        if moment := _moment(top):
            return (moment - OVERLAP).isoformat(" ")  # where times are text, a space also sorts before a T
        if isinstance(top, int | float):
            return top - (OVERLAP.seconds * 1000 if top > _EPOCH_MILLISECONDS else OVERLAP_SERIALS)
    return top
