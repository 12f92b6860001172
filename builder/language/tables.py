"""Table rows as statements: the row's name is the subject, each header a predicate, each cell its object."""

import re

from msgspec.structs import replace

from builder.language.analysis import Passage
from builder.language.evidence import PROPERTY_PREFIX, Mention, Value
from builder.language.keys import name_key, predicate
from builder.language.layout import Row
from builder.language.values import parse_value

_UNIT = re.compile(r" ?[(\[](?:단위 ?: ?|in )?([^()\[\]]{1,16})[)\]]$")
_YEAR = re.compile(r"(?:19|20)\d\d|\d\d?[^\W\d]+")
_YEAR_HEADER = re.compile(r"(?i)\b(?:year|founded|established|born|released)\b|[연년]도")
_CODE_HEADER = re.compile(r"(?i)\b(?:id|code|zip|phone|fax|isbn|version)\b|코드|번호|버전")
_NAME_HEADERS = frozenset(["name", "title", "fullname", "이름", "성명", "명칭", "제목"])
_ITEM_HEADERS = frozenset(["item", "property", "attribute", "field", "parameter", "key", "항목", "구분", "속성"])
_VALUE_HEADERS = frozenset(["value", "detail", "specification", "내용", "값", "사양"])
_BLANKS = frozenset(["", "na", "none", "null", "tbd", "없음", "해당없음"])
_LONGEST_HEADER = 60
_LONGEST_TEXT = 200


def read_table(rows: list[Row]) -> None:
    """Record a table's statements. The extractors must already have read its cells."""
    header, *body = rows
    if any(_is_data(cell.text) for cell in header.cells):
        # The first row is data, as on the second page of a PDF's table, so nothing says what the columns mean.
        header.cells[0].analysis.mentions += [name for row in rows for cell in row.cells if (name := _entity_in(cell))]
        return
    keys = [name_key(cell.text, False) for cell in header.cells]
    if len(keys) == 2 and keys[0] in _ITEM_HEADERS and keys[1] in _VALUE_HEADERS:
        for row in body:
            if len(row.cells) == 2:
                _read_cell(None, row.cells[0].text, row.cells[1], row)
        return
    for row in body:
        _read_row(header, keys, row)


def _read_row(header: Row, keys: list[str], row: Row) -> None:
    """The subject is in the column of names if there is one, or else in the first that holds a name and not a code."""
    width = min(len(header.cells), len(row.cells))
    names = {column: name for column in range(width) if (name := _name_in(row.cells[column]))}
    if not names:
        return
    first = min(names, key=lambda it: (keys[it] not in _NAME_HEADERS, bool(_CODE_HEADER.search(header.cells[it].text))))
    subject, cell, kind = names[first], row.cells[first], header.cells[first].subject
    cell.mention(subject)
    if kind and kind.kind == "class" and keys[first] not in _NAME_HEADERS | _ITEM_HEADERS:
        cell.state("is_a", subject, None, kind, row.start - cell.offset, row.end - cell.offset)
    for column in range(width):
        if column != first:
            _read_cell(subject, header.cells[column].text, row.cells[column], row)


def _is_data(header: str) -> bool:
    """A year or a month can head a column. Any other number or date cannot."""
    value = parse_value(header)
    return value is not None and value.datatype in ("integer", "decimal", "date") and not _YEAR.fullmatch(header)


def _entity_in(cell: Passage) -> Mention | None:
    name = _name_in(cell)
    return name if name and name.kind == "entity" else None


def _name_in(cell: Passage) -> Mention | None:
    return cell.subject if cell.subject and not parse_value(cell.text) else None


def _read_cell(subject: Mention | None, header: str, cell: Passage, row: Row) -> None:
    if name_key(cell.text, True) in _BLANKS:
        return
    header, target = _object(header, cell)
    link = predicate(header.lower() if header[1:].islower() or header.istitle() else header)
    if target and link.name != PROPERTY_PREFIX and len(header) <= _LONGEST_HEADER:
        kind = "value" if isinstance(target, Value) else "relation"
        cell.state(kind, subject, link, target, row.start - cell.offset, row.end - cell.offset)
    elif isinstance(target, Mention):
        cell.mention(target)


def _object(header: str, cell: Passage) -> tuple[str, Mention | Value | None]:
    """The header less any unit, and what the cell holds."""
    text = cell.text
    if not _CODE_HEADER.search(header):
        value = parse_value(text)
        if value and value.datatype in ("integer", "decimal"):
            if unit := _UNIT.search(header):
                return header[: unit.start()], replace(value, unit=value.unit or unit[1].replace("|", "/"))
            if _YEAR_HEADER.search(header) and len(text) == 4 and text.isdigit():
                return header, Value("gYear", text)
        if value:
            return header, value
        if text.lower() in ("true", "false"):
            return header, Value("boolean", text.lower())
        # A lone common word ("Active", "상") is a value that many rows share, not a thing of its own.
        if cell.subject and (cell.subject.kind == "entity" or cell.subject.heads):
            return header, cell.subject
    return header, Value("string", text) if len(text) <= _LONGEST_TEXT else None
