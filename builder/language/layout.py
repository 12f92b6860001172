"""Cuts a chunk of stored text into headings, lines of prose and table cells."""

import re
from itertools import groupby

from msgspec import Struct, field

from builder.language.analysis import Analysis, Passage

_HEADING = re.compile(r"(#{1,6}) +")
_MARK = re.compile(
    r"[\s>]*+(?:[-*+•◦▪·＊●○■□※◎◇◆▶▷►❍ㅇ–]\s+)?(?:\[[ xX]\] )?(?:[QA]\d{0,3}: +|Q\d{0,3}\. +|A\d{0,3}\. (?=[가-힣])"
    r"|(?P<word>(?i:note|warning|caution|danger|important|tip|todo|question|answer)|주의|경고|참고|질문|답변) ?: +)?"
)
_SENTENCE = re.compile(r"(?<!Inc|Ltd|orp)[.?!]$|(?:다|[어아해세에예]요)$|[가-힣][은는을를] ")
_CODE = re.compile(
    r"^(?:\$ |(?:from \S+ )?import \w|[\w.\[\]]+ [:+]?= |(?:def|class) \w+[(:])|[a-z]\.\w{1,40}\(|(?:[{}]|\);)$"
)
_FIELD = re.compile(
    r"[^\W\d][\w()/-]{0,19}(?: [\w()/-]{1,20}){0,2} ?: (?=\S)"
    # The value is no clause: that would make the line a glossary's entry, or speech.
    r"(?!(?i:an?) |.{0,80}[가-힣][을를는] )[^:]{1,80}(?<![다요?!])(?<![a-z]{4}\.)(?<![다요]\.)"
)
_NAMES = re.compile(r"(?:[A-Z][a-z]+ [A-Z][a-z]+|[가-힣]{2,8})(?:, (?:[A-Z][a-z]+ [A-Z][a-z]+|[가-힣]{2,8}))+")
_LISTED, _WHOLE = re.compile(r"[^ ,][^,]*"), re.compile(r"\S.*")
_LONGEST_CAPTION = 100
_MOST_CAPTIONS = 3
_QUALIFIER = re.compile(r" \(([^()]{1,80})\)(?=$|, )")
_CELL = re.compile(r"\| *+((?:\\\||[^|])*+)(?=\|)")
_RULE = re.compile(r"[-|: ]+")


class Row(Struct, gc=False):
    cells: list[Passage]
    start: int
    end: int


class Layout(Struct, gc=False):
    """`passages` holds them all, in the order of the text. A heading comes with its level.

    A table is its header, then its other rows. `fields` holds each run of lines such as "Weight: 42 kg".
    """

    analysis: Analysis = field(default_factory=Analysis)
    passages: list[Passage] = field(default_factory=list)
    headings: list[tuple[int, Passage]] = field(default_factory=list)
    tables: list[list[Row]] = field(default_factory=list)
    fields: list[list[Row]] = field(default_factory=list)


def lay_out(text: str) -> Layout:
    layout, offset, in_table = Layout(), 0, False
    lines: list[tuple[str, int]] = []
    for line in text.split("\n"):
        is_row = line[:1] == "|" and line[-1] == "|" and _CELL.match(line) is not None
        if is_row:
            if not in_table:
                _add_lines(layout, lines, above_table=True)
                layout.tables.append([])
            if len(layout.tables[-1]) != 1 or "-" not in line or not _RULE.fullmatch(line):
                _add_row(layout, line, offset)
        elif heading := _HEADING.match(line):
            _add_lines(layout, lines)
            _add_heading(layout, line[heading.end() :].rstrip(), len(heading[1]), offset + heading.end())
        elif line:
            lines.append((line, offset))
        offset, in_table = offset + len(line) + 1, is_row
    _add_lines(layout, lines)
    return layout


def is_caption(line: str) -> bool:
    """Whether the line is short and no sentence."""
    return len(line) <= _LONGEST_CAPTION and not _SENTENCE.search(line)


def _add_lines(layout: Layout, lines: list[tuple[str, int]], above_table: bool = False) -> None:
    """Empties `lines`, the prose since the last heading or table. A table's own title must not change what it says."""
    if above_table and len(lines) <= _MOST_CAPTIONS and all(is_caption(it) and it[0] != "-" for it, _ in lines):
        for line, offset in lines:
            _add_terms(layout, line, offset)
    else:
        items = [item for line, offset in lines if (item := _unmarked(layout, line, offset))]
        for are_fields, group in groupby(items, key=lambda it: ":" in it.text and bool(_FIELD.fullmatch(it.text))):
            run = list(group)
            if are_fields and len(run) > 1:
                layout.fields.append([_field(layout, it.text, it.offset) for it in run])
            else:
                layout.passages += run
    lines.clear()


def _unmarked(layout: Layout, line: str, offset: int) -> Passage | None:
    """The line without its bullet or its "Note:". None if it is empty then, or is program code."""
    start = offset
    if (mark := _MARK.match(line)) and mark.end():
        if mark["word"]:
            _add_terms(layout, mark["word"], offset + mark.start("word"))
        line, offset = line[mark.end() :], offset + mark.end()
    if line and line[-1] != "." and line.isascii() and _CODE.search(line):
        _add_terms(layout, line, offset)
        return None
    return Passage(line, offset, layout.analysis, is_item=offset > start) if line else None


def _add_terms(layout: Layout, text: str, offset: int) -> None:
    """Text that search must find, but that names nothing."""
    layout.passages.append(Passage(text, offset, Analysis(), is_label=True))


def _field(layout: Layout, line: str, offset: int) -> Row:
    """A row of the field's name and each of its values."""
    colon = line.index(":")
    listed = _LISTED if _NAMES.fullmatch(line, colon + 2) else _WHOLE
    cells = [Passage(line[:colon].rstrip(), offset, Analysis(), is_label=True)]
    cells += [Passage(it[0], offset + it.start(), layout.analysis, True) for it in listed.finditer(line, colon + 1)]
    layout.passages += cells
    return Row(cells, offset, offset + len(line))


def _add_heading(layout: Layout, text: str, level: int, offset: int) -> None:
    is_title = level == 1 and not layout.passages
    qualifier = ""
    if is_title and (bracket := _QUALIFIER.search(text)):
        text, qualifier = text[: bracket.start()], bracket[1] + text[bracket.end() :]
    if text:
        passage = Passage(text, offset, layout.analysis, True, is_heading=True, is_title=is_title, qualifier=qualifier)
        layout.passages.append(passage)
        layout.headings.append((level, passage))
    if qualifier:
        _add_terms(layout, qualifier, offset + len(text))


def _add_row(layout: Layout, line: str, offset: int) -> None:
    cells = [
        Passage(cell[1].rstrip().replace("\\|", "|"), offset + cell.start(1), layout.analysis, is_label=True)
        for cell in _CELL.finditer(line)
    ]
    layout.passages += [cell for cell in cells if cell.text]
    layout.tables[-1].append(Row(cells, offset, offset + len(line)))
