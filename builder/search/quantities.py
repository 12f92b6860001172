"""Compares typed values: dates at the precision that both have, and amounts in one unit."""

import operator
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from builder.language.evidence import Value

DATES = frozenset({"date", "dateTime", "gYear", "gYearMonth"})
NUMBERS = frozenset({"integer", "decimal", "double"})

_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "=": operator.eq}
_MEASURES = {
    "time": {
        "ms millisecond": 1,
        "sec second 초": 10**3,
        "min minute 분": 60_000,
        "hour 시간": 3_600_000,
        "day 일": 86_400_000,
    },
    "data": {"byte": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12},
    "length": {"mm": 1, "cm": 10, "m metre meter 미터": 10**3, "km kilometre kilometer": 10**6},
    "mass": {"g gram": 1, "kg kilogram": 10**3, "tonne 톤": 10**6},
    "dollars": {"$ usd dollar 달러": 1},
    "euros": {"eur euro 유로": 1},
    "pounds": {"gbp": 1},
    "won": {"원 krw won": 1},
    "yen": {"¥ jpy yen 엔": 1},
    "share": {"% percent 퍼센트": 1},
}
_UNITS = {
    spelling: (measure, size)
    for measure, units in _MEASURES.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
}


def is_unit(word: str) -> bool:
    return _unit(word)[0] in _MEASURES


def common_unit(values: Iterable[tuple[str, Value]], asked: str) -> str:
    """Amounts in different units are never compared: the commonest unit, of the measure asked for if any is."""
    units = Counter(value.unit for _, value in values)
    measure = _unit(asked)[0] if asked else None
    return min(units, key=lambda unit: (_unit(unit)[0] != measure, -units[unit], unit), default="")


def converted(value: Value, unit: str) -> Value | None:
    """The value in another unit; None if that measures something else. A column's name may be its unit."""
    (measure, size), (other, other_size) = _unit(value.unit), _unit(unit)
    if measure != other:
        return None
    return (
        Value(value.datatype, f"{(Decimal(value.lexical) * size / other_size).normalize():f}", unit)
        if measure
        else value
    )


def magnitude(value: Value) -> Decimal | str:
    return value.lexical if value.datatype in DATES else Decimal(value.lexical)


def satisfies(value: Value, relation: str, limit: Value) -> bool:
    if value.datatype not in DATES:
        return bool(_COMPARE[relation](Decimal(value.lexical), Decimal(limit.lexical)))
    # 5 March 2020 is neither before nor after 2020.
    shared = min(len(value.lexical), len(limit.lexical))
    return bool(_COMPARE[relation](value.lexical[:shared], limit.lexical[:shared]))


def _unit(word: str) -> tuple[str, int]:
    """What it measures and its size. An unknown word measures only itself."""
    word = word.lower()
    return _UNITS.get(word) or _UNITS.get(word.removesuffix("s")) or (word.removesuffix("s"), 1)
