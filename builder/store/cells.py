"""A row's cells are stored as its driver gave them. These turn one into a literal, or into part of an id."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time
from decimal import Decimal
from urllib.parse import quote

from builder.documents.text import clean
from builder.language.evidence import Value

Cell = int | float | str | bytes | datetime | None

_NOT_IN_IDS = re.compile(r"[^A-Za-z0-9._~\-가-힣]+")
_FLAGS = {"1": "true", "true": "true", "t": "true", "0": "false", "false": "false", "f": "false"}
_LONGEST_EXPONENT = 400


def literal(cell: Cell, datatype: str) -> Value:
    """In canonical form, so that all engines give the same text. What does not fit its type stays a string."""
    if datatype == "integer" and type(cell) is int:
        return Value(datatype, str(cell))
    text = _text(cell, datatype)
    if datatype not in ("string", "char", "binary"):
        with suppress(ValueError, ArithmeticError, KeyError):
            return Value(*_typed(text, datatype))
    return Value("string", clean(text))


def id_part(cell: Cell, datatype: str) -> str:
    """Text is not normalised here: two keys that the source keeps apart stay apart."""
    if type(cell) is int and datatype == "integer":
        return str(cell)
    text = _text(cell, datatype) if datatype in ("string", "char", "binary") else literal(cell, datatype).lexical
    return _NOT_IN_IDS.sub(lambda match: quote(match[0], safe=""), text)


def _text(cell: Cell, datatype: str) -> str:
    if isinstance(cell, bytes):
        return str(int.from_bytes(cell)) if datatype == "integer" else cell.hex()  # MySQL sends a BIT as bytes
    return str(cell).rstrip(" ") if datatype == "char" else str(cell)


def _typed(text: str, datatype: str) -> tuple[str, str]:
    match datatype:
        case "boolean":
            return datatype, _FLAGS[text.lower()]
        case "date" | "dateTime":
            moment = datetime.fromisoformat(text)
            if datatype == "date" and moment.time() == time():
                return datatype, moment.date().isoformat()
            return "dateTime", _clock(moment.astimezone(UTC) if moment.tzinfo else moment)
        case "time":
            return datatype, _clock(time.fromisoformat(text))
    number = Decimal(text)
    if not number.is_finite() or abs(number.adjusted()) > _LONGEST_EXPONENT:
        raise ValueError(text)
    digits = f"{number:f}" if number else "0"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "decimal" if datatype == "integer" and "." in digits else datatype, digits


def _clock(moment: datetime | time) -> str:
    bare = moment.replace(tzinfo=None).isoformat()
    zone = moment.isoformat().removeprefix(bare).replace("+00:00", "Z")
    return (bare.rstrip("0") if moment.microsecond else bare) + zone
