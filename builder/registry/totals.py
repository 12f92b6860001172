"""Sums or counts the ingested rows of one table that pass a metric's filters."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from builder.batches import batched
from builder.registry.comparing import is_set
from builder.registry.filters import Filter, Route, find_column
from builder.registry.formula import Formula
from builder.registry.probes import ExcludedError, Problem
from builder.sources.naming import deletion_column
from builder.store.cells import Cell
from builder.store.plans import Cells
from builder.store.rows import PAGE, Rows
from builder.store.sources import SourceTable

_LARGEST_EXPONENT = 1000
_NO_NUMBER = Decimal("NaN")


class Total(Struct):
    value: Decimal = Decimal(0)
    rows: int = 0
    warnings: list[str] = []


class Selection:
    """The rows of a table that pass some filters, each with its routes from that table."""

    def __init__(self, stored: Rows, table: SourceTable, filters: Sequence[tuple[Filter, list[Route]]]) -> None:
        self._stored, self._table = stored, table
        self._tests: list[tuple[int, Callable[[Cell], bool]]] = []
        self._linked: list[set[str]] = []
        for it, routes in filters:
            if not routes[0].hops and (place := routes[0].place) is not None:
                self._tests.append((place, it.test(table.plan.columns[place])))
            else:
                self._linked.append(set[str]().union(*map(it.ids, routes)))

    def total(self, formula: Formula | None) -> Total:
        """Without a formula, the count."""
        table, total, blank, deleted = self._table, Total(), 0, 0
        mark = self._unheeded_mark()
        if formula is None and mark is None and not self._tests and not self._linked:
            return Total(Decimal(table.tally.rows), table.tally.rows)
        places = self._places(formula.names if formula else [])
        for page in self._pages():
            whole = page
            for place in places.values():
                whole = [row for row in whole if row[place] is not None]
            total.value += self._sum(formula, places, whole) if formula else len(whole)
            total.rows += len(whole)
            blank += len(page) - len(whole)
            deleted += 0 if mark is None else sum(is_set(row[mark]) for row in page)
        if mark is not None and deleted:
            total.warnings.append(
                f"{table.name}: rows that count although {table.plan.columns[mark].name} marks them as deleted: "
                f"{deleted:,}. Filter on it to leave them out"
            )
        if blank:
            total.warnings.append(f"{table.name}: rows that add nothing, because a term is NULL: {blank:,}")
        return total

    def _pages(self) -> Iterator[list[Cells]]:
        pages = self._stored.scan(self._table)
        if self._linked:
            pages = map(self._stored.fetch, batched(sorted(set.intersection(*self._linked)), PAGE))
        for page in pages:
            rows = [row.cells for row in page if row.table is self._table]
            for place, passes in self._tests:
                rows = [row for row in rows if passes(row[place])]
            yield rows

    def _places(self, names: list[str]) -> dict[str, int]:
        plan, places = self._table.plan, {}
        for name in names:
            if (place := find_column(plan, name)) is None:
                raise ExcludedError(Problem(self._table.source, "wrong class", f"{plan.name} has no property {name}"))
            places[name] = place
        return places

    def _sum(self, formula: Formula, places: dict[str, int], rows: list[Cells]) -> Decimal:
        plan, columns = self._table.plan, {}
        for name, place in places.items():
            scale = plan.columns[place].scale
            columns[name] = numbers = [_number(row[place], scale) for row in rows]
            if bad := next((row for row, number in zip(rows, numbers, strict=True) if number is _NO_NUMBER), None):
                detail = f"{plan.label_of(bad)} has something other than a number in {name}"
                raise ExcludedError(Problem(self._table.source, "bad data", detail))
        return sum(formula.evaluate(columns, len(rows)), Decimal(0))

    def _unheeded_mark(self) -> int | None:
        """The column that marks rows as deleted, unless a filter speaks of it."""
        places = {it.name: place for place, it in enumerate(self._table.plan.columns) if it.property}
        name = deletion_column(places)
        return None if name is None or any(place == places[name] for place, _ in self._tests) else places[name]


@lru_cache(maxsize=1 << 14, typed=True)
def _number(cell: Cell, scale: int) -> Decimal:
    """Adding a zero of the column's scale gives SQLite's 1.5 the places of PostgreSQL's 1.50."""
    try:
        number = Decimal(str(cell))
    except ArithmeticError:
        return _NO_NUMBER
    if not number.is_finite() or abs(number.adjusted()) > _LARGEST_EXPONENT:
        return _NO_NUMBER
    return number + _zero(scale)


@lru_cache
def _zero(scale: int) -> Decimal:
    return Decimal(0).scaleb(-scale)
