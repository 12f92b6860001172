"""Table rows as statements: the row's name is the subject, each header a predicate, each cell its object."""

import re

from msgspec.structs import replace

from builder.language.analysis import Passage
from builder.language.evidence import PROPERTY_PREFIX, Mention, Value
from builder.language.keys import name_key, predicate
from builder.language.layout import Row
from builder.language.values import parse_value

_UNIT = re.compile(r" ?[(\[](?:단위 ?: ?|in )?([^()\[\]]{1,16})[)\]]$")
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
    keys = [name_key(cell.text, False) for cell in header.cells]
    if len(keys) == 2 and keys[0] in _ITEM_HEADERS and keys[1] in _VALUE_HEADERS:
        for row in body:
            if len(row.cells) == 2:
                _read_cell(None, row.cells[0].text, row.cells[1], row)
        return
    for row in body:
        cells = list(zip(header.cells, keys, row.cells, strict=False))
        named = [(title, key, cell) for title, key, cell in cells if _name_in(cell)]
        if not named:
            continue
        title, key, first = next((column for column in named if column[1] in _NAME_HEADERS), named[0])
        subject = first.subject
        assert subject
        first.mention(subject)
        kind = title.subject
        if kind and kind.kind == "class" and kind.name != subject.name and key not in _NAME_HEADERS | _ITEM_HEADERS:
            first.state("is_a", subject, None, kind, row.start - first.offset, row.end - first.offset)
        for title, _, cell in cells:
            if cell is not first:
                _read_cell(subject, title.text, cell, row)


def _name_in(cell: Passage) -> Mention | None:
    return cell.subject if cell.subject and not parse_value(cell.text) else None


def _read_cell(subject: Mention | None, header: str, cell: Passage, row: Row) -> None:
    if name_key(cell.text, True) in _BLANKS:
        return
    target: Mention | Value | None = None if _CODE_HEADER.search(header) else parse_value(cell.text)
    if isinstance(target, Value) and target.datatype in ("integer", "decimal"):
        if unit := _UNIT.search(header):
            header, target = header[: unit.start()], replace(target, unit=target.unit or unit[1].replace("|", "/"))
        elif _YEAR_HEADER.search(header) and len(cell.text) == 4 and cell.text.isdigit():
            target = Value("gYear", cell.text)
    # A lone common word ("Active", "상") is a value that many rows share, not a thing of its own.
    if target is None and cell.subject and (cell.subject.kind == "entity" or cell.subject.heads):
        target = cell.subject
    if target is None and len(cell.text) <= _LONGEST_TEXT:
        target = Value("string", cell.text)
    link = predicate(header.lower() if header[1:].islower() or header.istitle() else header)
    if target and link.name != PROPERTY_PREFIX and len(header) <= _LONGEST_HEADER:
        kind = "value" if isinstance(target, Value) else "relation"
        cell.state(kind, subject, link, target, row.start - cell.offset, row.end - cell.offset)
