"""Glossaries that are a list of terms, or a table of term, parent, synonyms and definition."""

import re
from collections.abc import Iterator

from builder.documents import read_sheets
from builder.documents.decoding import decode
from builder.documents.text import one_line, split_lines
from builder.errors import InputError
from builder.graph.glossary.entries import Entry
from builder.language import name_key

_LISTS = ("", ".txt", ".text", ".md")
SUFFIXES = (*_LISTS, ".csv", ".tsv", ".xlsx", ".xls", ".ods")

_HEADERS = {
    "term": "term|name|label|class|concept|preferred term|preferred label|용어|용어명|표준용어|표준용어명|이름|명칭",
    "parent": "parent|parent term|broader|broader term|superclass|상위어|상위|상위용어|상위개념|상위분류|부모",
    "synonyms": "synonym|alias|aliases|alternative label|abbreviation|동의어|유의어|별칭|약어|이음동의어",
    "definition": "definition|description|meaning|정의|설명|용어설명|용어정의|뜻",
}
_COLUMN_OF = {name_key(name, False): column for column, names in _HEADERS.items() for name in names.split("|")}
_HEADER_WITHIN = 20
_NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "null", "없음", "해당없음"})
_BULLET = re.compile(r"(?:[-*•·] |\d{1,6}[.)] )")
# A comma parts synonyms, but not the digits of 1,000 or 2,4-D.
_SYNONYM_MARKS = re.compile(r"[;|\r\n]|,(?!\d)|(?<!\d),")
_PARENT_MARKS = re.compile(r"[;|\r\n]")

Row = list[str]


def read(suffix: str, content: bytes) -> list[Entry]:
    if suffix in _LISTS and not re.search(r"\S\t+\S", text := decode(content)):
        return list(_listed(text))
    return list(_tabled(_sheet_of_terms(read_sheets("tsv" if suffix in _LISTS else suffix[1:], content))))


def _sheet_of_terms(sheets: dict[str, list[Row]]) -> list[Row]:
    """Of several, the one with a glossary's header. The others are covers and notes."""
    if len(sheets) < 2:
        return next(iter(sheets.values()), [])
    headed = [name for name, rows in sheets.items() if _has_header(rows)]
    if not headed:
        raise InputError("it has several sheets: give the one that holds the terms the header 'term' or '용어'")
    if len(headed) > 1:
        raise InputError(f"several sheets could hold the terms ({', '.join(headed)}): save each as a file of its own")
    return sheets[headed[0]]


def _has_header(rows: list[Row]) -> bool:
    try:
        return _header(rows)[0] > 0
    except InputError:
        return False


def _listed(text: str) -> Iterator[Entry]:
    for number, line in enumerate(split_lines(text), start=1):
        if not line.startswith("# ") and name_key(line, True):
            yield Entry(f"line {number}", line[marker.end() :] if (marker := _BULLET.match(line)) else line)


def _tabled(rows: list[Row]) -> Iterator[Entry]:
    start, columns = _header(rows)
    width = max(place for place, cell in enumerate(rows[start - 1], start=1) if cell) if start else len(columns)
    # A parent is cut at its marks only if it is no term as it stands: "음식점업; 주점 포함".
    terms = {one_line(cell) for row in rows[start:] for cell in _cells(row, columns, "term")}
    for number, row in enumerate(rows[start:], start=start + 1):
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"row {number} has more cells than the header: name the column, or quote a cell with a comma"
            )
        if start and row == rows[start - 1]:  # the header again, where two files were joined
            continue
        term, *_ = _cells(row, columns, "term") or [""]
        parents = [
            part
            for cell in _cells(row, columns, "parent")
            for part in ([cell] if one_line(cell) in terms else _PARENT_MARKS.split(cell))
        ]
        synonyms = [part for cell in _cells(row, columns, "synonyms") for part in _SYNONYM_MARKS.split(cell)]
        definition = one_line(" ".join(_cells(row, columns, "definition")))
        if term:
            yield Entry(f"row {number}", one_line(term), "class", _tidy(parents), _tidy(synonyms), definition)
        elif parents or synonyms or definition:
            raise InputError(f"row {number} has no term")


def _header(rows: list[Row]) -> tuple[int, list[str]]:
    """How many rows stand above the first term, and what each column holds."""
    filled = [(number, row) for number, row in enumerate(rows, start=1) if any(map(str.strip, row))][:_HEADER_WITHIN]
    narrow = all(sum(bool(cell.strip()) for cell in row) == 1 for _, row in filled)
    for number, row in filled[:1] if narrow else filled:
        columns = [_COLUMN_OF.get(name_key(re.sub(r"\(.*", "", one_line(cell[:80])), False), "") for cell in row]
        known = set(columns) - {""}
        if "term" in known and (narrow or sum(bool(cell.strip()) for cell in row) > 1):
            return number, columns
        if len(known) > 1:
            raise InputError(f"the header in row {number} has no column named 'term' or '용어'")
    if narrow:
        return 0, ["term"]
    raise InputError(
        "a table needs a header that names its columns: term, and any of parent, synonyms and definition "
        "(용어, 상위어, 동의어, 정의). Save a plain list of terms as .txt"
    )


def _cells(row: Row, columns: list[str], wanted: str) -> list[str]:
    cells = [cell for column, cell in zip(columns, row, strict=False) if column == wanted and one_line(cell)]
    return cells if wanted == "term" else [cell for cell in cells if one_line(cell).lower() not in _NOTHING]


def _tidy(names: list[str]) -> list[str]:
    return [name for name in map(one_line, names) if name]
