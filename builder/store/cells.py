"""A row's cells are stored as its driver gave them. These turn one into a literal, or into part of an id."""

import re
from datetime import UTC, datetime, time
from decimal import Decimal
from functools import lru_cache
from urllib.parse import quote

from builder.documents.text import clean
from builder.language.evidence import Value

Cell = int | float | str | bytes | datetime | None

_NOT_IN_IDS = re.compile(r"[^A-Za-z0-9._~\-가-힣]+")
_FLAGS = {"1": "true", "true": "true", "t": "true", "0": "false", "false": "false", "f": "false"}
_PADDED = re.compile(r"(\.\d*[1-9])0+(?!\d)")
_LONGEST_EXPONENT = 400


def literal(cell: Cell, datatype: str) -> Value:
    """In canonical form, so that all engines give the same text. What does not fit its type stays a string."""
    if datatype == "integer" and type(cell) is int:
        return Value(datatype, str(cell))
    text = _text(cell, datatype)
    if datatype not in ("string", "char", "binary"):
        try:  # not `suppress`, which would take a fifth of the time
            return Value(*_typed(text, datatype))
        except (ValueError, ArithmeticError, KeyError):
            pass
    return Value("string", clean(text))


@lru_cache(maxsize=1 << 14, typed=True)
def encoded(cell: Cell, datatype: str) -> str:
    """The literal as an edge holds it, or nothing for NULL. Most columns repeat a few values."""
    return "" if cell is None else literal(cell, datatype).encode()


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
    text = moment.isoformat().replace("+00:00", "Z")
    return _PADDED.sub(r"\1", text) if moment.microsecond else text
