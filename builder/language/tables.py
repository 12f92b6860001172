"""Table rows as statements: the row's name is the subject, each header a predicate, each cell its object."""

import re

from msgspec.structs import replace

from builder.language.analysis import HEADED, Passage
from builder.language.columns import WORDS, Column, broad_classes, column
from builder.language.dispatch import term
from builder.language.evidence import PROPERTY_PREFIX, Kind, Mention, Value
from builder.language.keys import name_key, predicate
from builder.language.layout import Row
from builder.language.lexicon import singular_phrase
from builder.language.values import parse_value

_UNIT = re.compile(r" ?[(\[](?:단위 ?: ?|in )?([^()\[\]]{1,16})[)\]]$")
_YEAR = re.compile(r"(?:19|20)\d\d|\d\d?[^\W\d]+")
_YEAR_HEADER = re.compile(r"(?i)\b(?:year|founded|established|born|released)\b|[연년]도")
_ONE_NAME = re.compile(r"[A-Z][\w.'’&-]++(?: (?:[A-Z0-9&][\w.'’&-]*+|of|and)){0,5}|[가-힣]{2,12}")
_LONGEST_HEADER = _LONGEST_NAME = 60
_LONGEST_TEXT = 200


def read_table(rows: list[Row]) -> None:
    """Record a table's statements. The extractors must already have read its cells."""
    header, *body = rows
    if len(header.cells) == 2 and header.cells[0].text.endswith(":"):
        read_fields(rows)
        return
    if any(_is_data(cell.text) for cell in header.cells):
        # The first row is data, as on the second page of a PDF's table, so nothing says what the columns mean.
        header.cells[0].analysis.mentions += [name for row in rows for cell in row.cells if (name := _entity_in(cell))]
        return
    columns = [column(cell.text) for cell in header.cells]
    if len(columns) == 2 and columns[0].key in WORDS["items"] and columns[1].key in WORDS["values"]:
        for row in body:
            if len(row.cells) == 2:
                _read_cell(None, row.cells[0].text, row.cells[1], row)
        return
    for row in body:
        if name_key(row.cells[0].text, True) not in WORDS["totals"]:
            _read_row(header, columns, row)


def read_fields(rows: list[Row]) -> None:
    """Lines such as "Weight: 42 kg" describe the last "Name:" above them, or else what the heading names."""
    labels = [row.cells[0].text.rstrip(": ") for row in rows]
    are_records = len(set(labels)) < len(labels) or any(column(it).key in WORDS["names"] for it in labels)
    subject = None if are_records else HEADED
    for label, row in zip(labels, rows, strict=True):
        opens_record = are_records and label == labels[0] and column(label).holds == "name"
        for cell in row.cells[1:]:
            if subject and not opens_record:
                _read_cell(subject, label, cell, row)
                continue
            if name := _name_in(cell, column(label)):
                cell.mention(name)
            subject = name if opens_record else None


def _read_row(header: Row, columns: list[Column], row: Row) -> None:
    """The subject is in the column of names if there is one, or else in the first that holds a name and not a code."""
    cells = row.cells[: len(columns)]
    names = {at: name for at, cell in enumerate(cells) if (name := _name_in(cell, columns[at]))}
    if person := _full_name(columns, cells):
        subject, kind = person, None
        used = {at for at, it in enumerate(columns) if it.key in WORDS["first_names"] | WORDS["last_names"]}
    elif names:
        first = min(
            (at for at in range(len(cells)) if at in names or columns[at].holds == "name"),
            key=lambda at: _rank(columns, at),
        )
        if first not in names:
            # The row has lost its name, and what it says is not true of its manager or its city.
            cells[0].analysis.mentions += [name for name in names.values() if name.kind == "entity"]
            return
        subject, kind, used = names[first], _class_of(header.cells[first], columns[first]), {first}
        person = subject if not kind and any(it.key in WORDS["of_staff"] for it in columns) else None
    else:
        return
    cells[0].mention(subject)
    if person and person.kind == "entity":
        cells[0].classify(person, broad_classes(header.cells[min(used)].text).person)
    if kind:
        _state("is_a", subject, None, kind, row)
    for at, cell in enumerate(cells):
        if at not in used:
            _read_cell(subject, header.cells[at].text, cell, row)


def _rank(columns: list[Column], at: int) -> tuple[bool, bool]:
    """In "Order, Product, Customer name" the row is not the customer."""
    opens = all(it.holds in ("code", "kind") or it.key in ("", "no") for it in columns[:at])
    return not (columns[at].holds == "name" and (opens or not columns[at].noun)), columns[at].holds in ("code", "kind")


def _full_name(columns: list[Column], cells: list[Passage]) -> Mention | None:
    parts = [
        cell.text
        for part in ("first_names", "last_names")
        for it, cell in zip(columns, cells, strict=False)
        if it.key in WORDS[part] and cell.text
    ]
    name = _term(" ".join(parts), "entity") if len(parts) == 2 else None
    return name and replace(name, heads=())


def _class_of(header: Passage, it: Column) -> Mention | None:
    if it.noun:
        return _term(singular_phrase(it.noun.lower()), "class")
    is_class = header.subject and header.subject.kind == "class" and it.holds == "other"
    return header.subject if is_class and it.key not in WORDS["items"] else None


def _term(text: str, kind: Kind) -> Mention | None:
    name = term(text, kind)
    return name if name.name else None


def _is_data(header: str) -> bool:
    """A year or a month can head a column. Any other number or date cannot."""
    value = parse_value(header)
    return value is not None and value.datatype in ("integer", "decimal", "date") and not _YEAR.fullmatch(header)


def _entity_in(cell: Passage) -> Mention | None:
    return cell.subject if cell.subject and cell.subject.kind == "entity" and not parse_value(cell.text) else None


def _name_in(cell: Passage, it: Column) -> Mention | None:
    """The header outranks the cell's own words: under "Manager", Grace Hill is no hill."""
    name, text = cell.subject, cell.text
    if parse_value(text) or name_key(text, True) in WORDS["blanks"]:
        return None
    if it.holds == "name" and name is None:
        name = _term(text, "entity") if len(text) <= _LONGEST_NAME else None
    elif it.proper and (it.broad or " " in text or it.holds != "name") and not (name and name.kind == "entity"):
        name = _term(text, "entity") if _ONE_NAME.fullmatch(text) else name
    if name and name.kind == "entity" and it.broad:
        cell.classify(name, it.broad)
    return name


def _state(kind: str, subject: Mention | None, link: Mention | None, target: Mention | Value, row: Row) -> None:
    cell = row.cells[-1]
    cell.state(kind, subject, link, target, row.start - cell.offset, row.end - cell.offset)


def _read_cell(subject: Mention | None, header: str, cell: Passage, row: Row) -> None:
    key = name_key(cell.text, True)
    if not key or key in WORDS["blanks"]:
        return
    if column(header).holds == "kind" and cell.subject and cell.subject.kind == "class":
        _state("is_a", subject, None, cell.subject, row)
        return
    header, target = _object(header, cell)
    link = predicate(header.lower() if header[1:].islower() or header.istitle() else header)
    if target and link.name != PROPERTY_PREFIX and len(header) <= _LONGEST_HEADER:
        _state("value" if isinstance(target, Value) else "relation", subject, link, target, row)
    elif isinstance(target, Mention):
        cell.mention(target)


def _object(header: str, cell: Passage) -> tuple[str, Mention | Value | None]:
    """The header less any unit, and what the cell holds."""
    text = cell.text
    if column(header).holds != "code":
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
        name = _name_in(cell, column(header))
        if name and (name.kind == "entity" or (name.heads and not (text.isascii() and text.isalpha()))):
            return header, name
    return header, Value("string", text) if len(text) <= _LONGEST_TEXT else None
