"""Compares an answer's rows with the right ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice, permutations

from msgspec import Struct

from builder.documents import clean

_ORDERS = 720
"""The most orders of the columns that are tried: all, for six."""
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?")


class Named(Struct, frozen=True):
    """A node in a result. Against another node its IRI counts, and against text its label or its prefixed name."""

    iri: str
    name: str
    label: str


Cell = Named | Decimal | str | None
Rows = Sequence[Sequence[Cell]]
_Row = tuple[Decimal | str | None, ...]


class Score(Struct, frozen=True):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, shared: int, given: int, wanted: int) -> "Score":
        if not given or not wanted:
            return cls(*[float(given == wanted)] * 3)
        return cls(shared / given, shared / wanted, 2 * shared / (given + wanted))


def cell(value: object) -> Cell:
    """A value as it is compared: any number as a Decimal, and midnight as its day."""
    match value:
        case None | Named():
            return value
        case bool():
            return str(value).lower()
        case int() | float() | Decimal() if (number := Decimal(str(value))).is_finite():
            return number
        case datetime() if value.time() == time() and not value.tzinfo:
            return value.date().isoformat()
        case date():
            return value.isoformat()
    return " ".join(clean(str(value)).split()).removesuffix("T00:00:00")


def compare(given: Rows, wanted: Rows, tolerance: Decimal, ignore_sign: bool) -> tuple[Score, str]:
    """As sets of rows, under the best order of the columns; and why they could not be compared, if so."""
    if not given or not wanted:
        return Score.of(0, len(given), len(wanted)), ""
    have, need = len(given[0]), len(wanted[0])
    if have < need:
        return Score(0, 0, 0), f"it has {have} columns where {need} are expected"
    if have > need and (need > 1 or len(given) != len(wanted)):
        return Score(0, 0, 0), "extra columns pass only against one expected column with as many rows"
    return max(_scores(given, wanted, tolerance, ignore_sign), key=lambda score: score.f1), ""


def holds_text(given: Rows, text: str) -> bool:
    """Only a single row can: among many, the right words prove nothing."""
    pattern = re.compile(rf"(?<![^\W가-힣])(?<!\d[.,]){re.escape(str(cell(text)))}(?![^\W가-힣]|[.,]\d)", re.IGNORECASE)
    cells = [it.label if isinstance(it, Named) else str(it) for row in given for it in row if it is not None]
    return len(given) == 1 and any(map(pattern.search, cells))


def _scores(given: Rows, wanted: Rows, tolerance: Decimal, ignore_sign: bool) -> Iterator[Score]:
    ours, theirs = list(zip(*given, strict=True)), list(zip(*wanted, strict=True))
    for order in islice(permutations(ours, len(theirs)), _ORDERS):
        pairs = list(zip(order, theirs, strict=True))
        got = set(zip(*(_plain(column, other, ignore_sign) for column, other in pairs), strict=True))
        right = set(zip(*(_plain(column, other, ignore_sign) for other, column in pairs), strict=True))
        shared = len(got & right) + (_near(got - right, right - got, tolerance) if tolerance else 0)
        yield Score.of(shared, len(got), len(right))
        if shared == len(got) == len(right):
            return


def _plain(column: Sequence[Cell], other: Sequence[Cell], ignore_sign: bool) -> list[Decimal | str | None]:
    """A column as it is held against another. A year, a quantity or a code may be text, and still be that number."""
    nodes, texts = any(isinstance(it, Named) for it in other), set(other)
    numbers = any(isinstance(it, Decimal) for it in other)

    def plain(it: Cell) -> Decimal | str | None:
        if isinstance(it, Named):
            return it.iri if nodes or it.iri in texts else it.name if it.name in texts else it.label
        if numbers and isinstance(it, str) and it not in texts and _NUMBER.fullmatch(it):
            it = Decimal(it)
        return it.copy_abs() if ignore_sign and isinstance(it, Decimal) else it

    return list(map(plain, column))


def _near(got: set[_Row], right: set[_Row], tolerance: Decimal) -> int:
    """How many rows pair off when their numbers may differ by the tolerance."""
    groups: defaultdict[tuple[object, ...], tuple[list[list[Decimal]], ...]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((got, right)):
        for row in rows:
            rest = tuple(Decimal if isinstance(it, Decimal) else it for it in row)
            groups[rest][side].append([it for it in row if isinstance(it, Decimal)])
    paired = 0
    for ours, theirs in groups.values():
        theirs.sort(reverse=True)
        for numbers in sorted(ours):
            while theirs and theirs[-1][0] < numbers[0] - tolerance:
                theirs.pop()
            for at in reversed(range(len(theirs))):
                if theirs[at][0] > numbers[0] + tolerance:
                    break
                if all(abs(a - b) <= tolerance for a, b in zip(numbers, theirs[at], strict=True)):
                    paired += bool(theirs.pop(at))
                    break
    return paired
