"""What every format's reader returns, and how that becomes stored text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from builder.documents.limits import MAX_TEXT_CHARACTERS, TOO_MUCH_TEXT
from builder.documents.text import heading_level, one_line, split_lines
from builder.errors import UnreadableError

# None stands for a position covered by the merged cell to its left.
Row = list[str | None]
# The rows of each sheet as saved, by its name. A CSV file's has none.
Sheets = dict[str, list[list[str]]]

# Korean forms spread a short label over its box: 성    명, 인 사 혁 신 처 장.
_LETTER_SPACED = re.compile(r"[가-힣](?: [가-힣]){1,11}")


class Heading(Struct):
    level: int
    text: str


class Table(Struct):
    """The first row is the header, unless the table `continues` the one before a page break."""

    rows: list[Row]
    continues: bool = False


class RunOn(Struct):
    """The rest of the paragraph before a page break, and what joins it on: a space or nothing."""

    joint: str
    text: str


class NewPage(Struct):
    """A page or slide starts here."""


class Styled(Struct):
    """A paragraph whose type alone says whether it is a heading; see `headings.py`."""

    text: str
    size: float
    bold: bool = False


# A str is a paragraph; it may hold line breaks.
Block = str | Heading | Table | RunOn | NewPage | Styled


class Parsed(Struct):
    blocks: list[Block]
    warning: str = ""


class Rendered(Struct):
    text: str
    pages: list[int]
    warning: str


def render(parsed: Parsed) -> Rendered:
    parts: list[str] = []
    pages: list[int] = []
    length = waiting = 0
    for block in parsed.blocks:
        if isinstance(block, NewPage):
            waiting += 1
        elif text := _text(block):
            joint = _joint(block) if parts else ""
            pages += [length + len(joint)] * waiting
            parts += [joint, text]
            length, waiting = length + len(joint) + len(text), 0
            if length > MAX_TEXT_CHARACTERS:
                raise UnreadableError(TOO_MUCH_TEXT)
    return Rendered("".join(parts), pages + [length] * waiting, parsed.warning)


def _joint(block: Block) -> str:
    if isinstance(block, RunOn):
        return block.joint
    return "\n" if isinstance(block, Table) and block.continues else "\n\n"


def _text(block: str | Heading | Table | RunOn | Styled) -> str:
    if isinstance(block, Table):
        cells = {cell: _tidy(cell or "").replace("|", r"\|") for cell in set(chain.from_iterable(block.rows))}
        lines = ["| " + " | ".join(map(cells.__getitem__, row)) + " |" for row in block.rows]
        if not block.continues:
            lines.insert(1, "|" + " --- |" * len(block.rows[0]))
        return "\n".join(lines)
    if isinstance(block, Heading):
        return f"{'#' * min(block.level, 6)} {text}" if (text := _tidy(block.text)) else ""
    lines = [_tidy(line) for line in split_lines(block if isinstance(block, str) else block.text) if line]
    # The space keeps a comment in a listing or a CSV file from passing for a heading.
    return "\n".join(f" {line}" if heading_level(line) else line for line in lines)


def _tidy(text: str) -> str:
    text = one_line(text)
    if "\uf000" <= text[:1] <= "\uf0ff":  # symbol fonts keep their bullets in the private use area
        text = f"• {text[1:].lstrip()}".rstrip()
    return text.replace(" ", "") if _LETTER_SPACED.fullmatch(text) else text


def flatten(blocks: Iterable[Block]) -> str:
    """The blocks as one run of words, for a table cell or a footnote."""
    return " ".join(filter(None, map(str.strip, _words(blocks))))


def _words(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield "; ".join(", ".join(filter(None, row)) for row in block.rows)
        elif not isinstance(block, NewPage):
            yield block if isinstance(block, str) else block.text


def listed(items: Iterable[tuple[str, list[Block]]]) -> list[Block]:
    """A list's items, each behind its marker, as the lines of one paragraph."""
    flat: list[Block] = []
    for marker, blocks in items:
        for index, block in enumerate(blocks):
            text = block.text if isinstance(block, Styled) else block
            flat.append(f"{marker} {text}" if isinstance(text, str) and not index and text[:2] != "- " else text)
    lines = [block for block in flat if isinstance(block, str)]
    return ["\n".join(lines)] if flat and len(lines) == len(flat) else flat
