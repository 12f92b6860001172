"""What every format's reader returns, and how that becomes stored text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct

from builder.documents.limits import MAX_TEXT_CHARACTERS, TOO_MUCH_TEXT
from builder.documents.text import heading_level, one_line, split_lines, starts_item
from builder.errors import UnreadableError

# None stands for a position covered by the merged cell to its left.
Row = list[str | None]

_LONGEST_HEADING = 120
_TITLE_WITHIN = 5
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
    """A paragraph whose type alone says whether it is a heading; see `headings_by_size`."""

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


def _body_size(paragraphs: Iterable[Styled]) -> float:
    """The type size that most characters have."""
    sizes: Counter[float] = Counter()
    for paragraph in paragraphs:
        sizes[paragraph.size] += len(paragraph.text.strip())
    return sizes.most_common(1)[0][0] if sizes else 0


def headings_by_size(blocks: Sequence[Block]) -> list[Block]:
    """Short paragraphs in larger or bold type become headings, the largest first in rank."""
    styled = [block for block in blocks if isinstance(block, Styled)]
    body = _body_size(styled)
    bold_body = 2 * sum(len(block.text) for block in styled if block.bold) > sum(len(block.text) for block in styled)

    def stands_out(block: Styled) -> bool:
        text = block.text.strip()
        if len(text) > _LONGEST_HEADING or text.endswith((".", ",", ";")) or sum(map(str.isalpha, text)) < 2:
            return False
        return block.size > body * 1.15 or (block.bold and not bold_body and block.size >= body)

    sizes = sorted({block.size for block in styled if stands_out(block)}, reverse=True)
    # Bold type of the body's size marks a section, never the title.
    levels = {size: max(rank, 1 if size > body else 2) for rank, size in enumerate(sizes, 1)}
    ranked = [
        Heading(levels[block.size], block.text) if isinstance(block, Styled) and stands_out(block) else block
        for block in blocks
    ]
    start = 1 if ranked[:1] == [NewPage()] else 0
    match ranked[start : start + 2]:
        case [Heading(1, first), Heading(1, second)] if not starts_item(second.strip()):
            ranked[start : start + 2] = [Heading(1, f"{first} {second}")]  # a title typed on two lines
    ranked = title_first(ranked)
    match ranked[start : start + 1]:
        case [Heading(_, first)] if not starts_item(first.strip()):
            ranked[start] = Heading(1, first)
    return ranked


def title_first(blocks: list[Block]) -> list[Block]:
    """Move a sole top-level heading above the date or file number that is printed before it."""
    start = 1 if blocks[:1] == [NewPage()] else 0
    tops = [index for index, block in enumerate(blocks) if isinstance(block, Heading) and block.level == 1]
    if len(tops) != 1 or tops[0] >= start + _TITLE_WITHIN:
        return blocks
    before = blocks[start : tops[0]]
    if len(flatten(before)) > _LONGEST_HEADING or not all(isinstance(b, str | Styled | Heading) for b in before):
        return blocks
    return [*blocks[:start], blocks[tops[0]], *before, *blocks[tops[0] + 1 :]]
