"""Cuts a chunk of stored text into headings, lines of prose and table cells."""

import re

from msgspec import Struct, field

from builder.language.analysis import Analysis, Passage

_HEADING = re.compile(r"(#{1,6}) +")
_BULLET = re.compile(r"[\s>]*+(?:[-*+•◦▪·＊●○■□※]\s+)?")
_QUALIFIER = re.compile(r" \(([^()]{1,80})\)(?=$|, )")
_CELL = re.compile(r"\| *+((?:\\\||[^|])*+)(?=\|)")
_RULE = re.compile(r"[-|: ]+")


class Row(Struct, gc=False):
    cells: list[Passage]
    start: int
    end: int


class Layout(Struct, gc=False):
    """`passages` holds them all, in the order of the text. A heading comes with its level.

    A table is its header, then its other rows.
    """

    analysis: Analysis = field(default_factory=Analysis)
    passages: list[Passage] = field(default_factory=list)
    headings: list[tuple[int, Passage]] = field(default_factory=list)
    tables: list[list[Row]] = field(default_factory=list)


def lay_out(text: str) -> Layout:
    layout, offset, in_table = Layout(), 0, False
    for line in text.split("\n"):
        is_row = line[:1] == "|" and line[-1] == "|"
        if is_row:
            if not in_table:
                layout.tables.append([])
            if len(layout.tables[-1]) != 1 or "-" not in line or not _RULE.fullmatch(line):
                _add_row(layout, line, offset)
        elif heading := _HEADING.match(line):
            _add_heading(layout, line[heading.end() :].rstrip(), len(heading[1]), offset + heading.end())
        elif line and (bullet := _BULLET.match(line)) and bullet.end() < len(line):
            layout.passages.append(Passage(line[bullet.end() :], offset + bullet.end(), layout.analysis))
        offset, in_table = offset + len(line) + 1, is_row
    return layout


def _add_heading(layout: Layout, text: str, level: int, offset: int) -> None:
    is_title = level == 1 and not layout.passages
    qualifier = ""
    if is_title and (bracket := _QUALIFIER.search(text)):
        text, qualifier = text[: bracket.start()], bracket[1] + text[bracket.end() :]
    if text:
        passage = Passage(text, offset, layout.analysis, is_label=True, is_title=is_title, qualifier=qualifier)
        layout.passages.append(passage)
        layout.headings.append((level, passage))
    if qualifier:
        # It is read as a label for its search terms alone.
        layout.passages.append(Passage(qualifier, offset + len(text), Analysis(), is_label=True))


def _add_row(layout: Layout, line: str, offset: int) -> None:
    cells = [
        Passage(cell[1].rstrip().replace("\\|", "|"), offset + cell.start(1), layout.analysis, is_label=True)
        for cell in _CELL.finditer(line)
    ]
    layout.passages += [cell for cell in cells if cell.text]
    layout.tables[-1].append(Row(cells, offset, offset + len(line)))
