"""Golden questions, and the files that hold them."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from builder.documents.decoding import decode
from builder.errors import InputError, UnreadableError
from builder.sources.toml_files import invisible_hint

MAX_FILE_BYTES = 20_000_000
_EXPECTATIONS = ("number", "text", "rows", "gold", "documents")


class Case(Struct, kw_only=True, forbid_unknown_fields=True):
    question: Annotated[str, Meta(min_length=1)]
    id: str | int = ""
    kind: str = ""
    """The heading under which it is reported; by default, what it expects."""
    collection: str = ""

    number: Decimal | None = None
    text: Annotated[str, Meta(pattern=r"\S")] | None = None
    rows: list[Any] | None = None
    """Each a list of values, or one value."""
    gold: str | None = None
    """A query whose result is the right one."""
    documents: Annotated[list[str], Meta(min_length=1)] | None = None

    tolerance: Decimal = Decimal(0)
    ignore_sign: bool = False
    evidence: Annotated[int, Meta(ge=1, le=200)] = 5
    """How many passages must hold the documents."""

    sparql: str = ""
    metric: str = ""
    filters: dict[str, Any] = field(default_factory=dict)
    """What a direct run does in place of asking."""

    def __post_init__(self) -> None:
        if sum(getattr(self, name) is not None for name in _EXPECTATIONS) != 1:
            raise ValueError(f"a case needs exactly one of {', '.join(_EXPECTATIONS)}")
        self.tolerance = Decimal(str(self.tolerance))  # A case that is made in Python may have a float.
        if not _is_usable(self.tolerance) or self.tolerance < 0:
            raise ValueError(f"the tolerance must be a usable number, 0 or more, not {self.tolerance}")
        if (self.sparql and self.metric) or (self.filters and not self.metric):
            raise ValueError("a case may have `sparql`, or `metric` with its `filters`")
        if len({len(row) for row in self.table}) > 1 or [] in self.table:
            raise ValueError("its rows must all have the same number of values")
        for value in [*self.filters.values(), *(cell for row in self.table for cell in row if cell is not None)]:
            if not isinstance(value, str | int | float | Decimal | date):
                raise ValueError(f"{value!r} is not a single value")
            if isinstance(value, float | Decimal) and not _is_usable(Decimal(value)):
                raise ValueError(f"{value} is not a usable number")

    @property
    def expects(self) -> str:
        return next(name for name in _EXPECTATIONS if getattr(self, name) is not None)

    @property
    def table(self) -> list[list[object]]:
        rows = self.rows or [] if self.number is None else [self.number]
        return [row if isinstance(row, list) else [row] for row in rows]


def _is_usable(number: Decimal) -> bool:
    return number.is_finite() and abs(number.adjusted()) < 400


def checked_cases(entries: Iterable[Case | Mapping[str, object]]) -> list[Case]:
    try:
        cases = [_case(place, entry) for place, entry in _numbered(entries).items()]
    except ValueError as error:
        raise InputError(str(error)) from error
    if not cases:
        raise InputError("there is no case to run")
    return cases


def read_cases(path: Path) -> list[Case]:
    """From TOML with a `[[case]]` for each, or else from JSON: one object a line, or one array."""
    with path.open("rb") as file:
        if len(content := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 1_000_000} MB")
    try:
        text = decode(content)
        entries = _toml(text) if path.suffix.lower() == ".toml" else _json(text)
        cases = [_case(place, entry) for place, entry in entries.items()]
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}{invisible_hint(text)}") from error
    except (ValueError, RecursionError, UnreadableError) as error:
        raise InputError(f"{path}: {error}") from error
    if not cases:
        raise InputError(f"{path} holds no case")
    return cases


def _toml(text: str) -> dict[str, object]:
    tables = tomllib.loads(text, parse_float=Decimal)
    if tables.keys() - {"case"} or not isinstance(cases := tables.get("case", []), list):
        raise ValueError("it may hold only [[case]] tables")
    return _numbered(cases)


def _json(text: str) -> dict[str, object]:
    if text.lstrip().startswith("["):
        return _numbered(json.loads(text, parse_float=Decimal))
    entries = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                entries[f"line {number}"] = json.loads(line, parse_float=Decimal)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not one JSON object: {error.msg}") from error
    return entries


def _numbered(entries: Iterable[object]) -> dict[str, object]:
    return {f"case {number}": entry for number, entry in enumerate(entries, 1)}


def _case(place: str, entry: object) -> Case:
    try:
        case = msgspec.convert(entry, Case)
    except msgspec.ValidationError as error:
        raise ValueError(f"{place}: {error}") from error
    return msgspec.structs.replace(case, id=case.id or place)
