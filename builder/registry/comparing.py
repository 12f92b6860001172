"""How a filter's value is compared with a cell. Sources keep dates and numbers in text, and flags in numbers."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from builder.errors import InputError
from builder.store.cells import Cell, literal

COMPARISONS = {
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d)\2(\d\d)(?:[ T]?(\d\d:?\d\d.*))?")
_ENDS_OF_TIME = {"infinity": datetime.max, "-infinity": datetime.min}
_FLAGS = {"true": "1", "false": "0"}


class UnansweredError(Exception):
    """The filter names nobody, or several, or meets a cell of which it cannot say whether it passes."""


def condition(name: str, sign: str, value: str, datatype: str) -> Callable[[Cell], bool]:
    """NULL passes only `=null`. A bare date stands for its whole day, and case does not count."""
    compare, ordering, textual = COMPARISONS[sign], sign not in ("=", "!="), datatype in ("string", "char")
    if value.casefold() == "null" and not ordering:
        return lambda cell: compare(_is_blank(cell), True)
    read = _reader(value, datatype, ordering)
    if (wanted := read(value)) is None:
        example = ", such as 2024-01-31" if datatype in ("date", "dateTime") else ""
        raise InputError(f"the filter {name!r} needs a value of the type {datatype}{example}, not {value!r}")

    @lru_cache(maxsize=4096, typed=True)
    def passes(cell: Cell) -> bool:
        if cell is None:
            return False
        if (found := read(text := literal(cell, datatype).lexical.strip())) is not None:
            return bool(compare(found, wanted))
        if _is_blank(cell):
            return False
        if textual and not ordering:
            return sign == "!="
        raise UnansweredError(f"{name} holds {text[:40]!r}, which cannot be compared with {value}")

    return passes


def is_set(cell: Cell) -> bool:
    """Whether a flag is raised, or a time is given."""
    return not _is_blank(cell) and str(cell).strip().casefold() not in ("0", "n", "no", "f", "false")


def _is_blank(cell: Cell) -> bool:
    """Files loaded into SQLite leave empty text for NULL, and MySQL has its zero date."""
    return cell is None or (isinstance(cell, str) and (not cell.strip() or cell.startswith("0000-00-00")))


def _reader(value: str, datatype: str, ordering: bool) -> Callable[[str], Any]:
    """What makes text comparable, or None of it. In a column of text, the filter's value says what is meant."""
    textual = datatype in ("string", "char")
    if datatype in ("date", "dateTime") or (textual and _moment(value) and (ordering or not value.isdigit())):
        return _day if len(value) <= len("2024-01-31") else _moment
    if datatype in ("integer", "decimal") or (textual and ordering and _number(value) is not None):
        return _number
    if textual:
        return str.casefold
    return lambda text: it.lexical if (it := literal(text, datatype)).datatype == datatype else None


def _number(text: str) -> Decimal | None:
    number = literal(_FLAGS.get(text.casefold(), text), "decimal")
    return Decimal(number.lexical) if number.datatype == "decimal" else None


def _moment(text: str) -> datetime | None:
    """In UTC, with no zone."""
    with suppress(ValueError, OverflowError):
        if it := _YEAR_FIRST.fullmatch(text):
            moment = datetime.fromisoformat(f"{it[1]}-{it[3]}-{it[4]}T{it[5] or '00:00'}")
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return _ENDS_OF_TIME.get(text)


def _day(text: str) -> date | None:
    return moment.date() if (moment := _moment(text)) else None
