"""Cuts stored text into chunks whose borders depend on nearby text alone, so an edit redoes about one chunk.

The text starts as small pieces (lines; sentences or words of an overlong line). Borders between them are
then dissolved, weakest first and by hash among equals, for as long as the result stays within size.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from zlib import crc32

from msgspec import Struct

from builder.documents.reading import Text
from builder.documents.text import heading_level

# Two neighbours are joined up to this size, which leaves the average chunk near 1,000 characters.
JOIN = 1500
LONGEST = 2000
TINY = 300
# Leaves room for a heading in front.
_LONGEST_PIECE = 1800
_HASHED = 48
_CRUMB = 60

_LINE = re.compile(r"[^\n]+")
# Korean laws, bylaws and contracts have headings even as plain text: 제1장 총칙, 제2조 (정의).
_CLAUSE_HEADING = re.compile(r"제 ?\d+ ?(?:[편장절관](?:의\d+)? .{1,60}(?<![.다])|조(?:의\d+)? ?\([^()]{1,80}\))")
_SENTENCE_GAP = re.compile(r"(?<=[.!?。|])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)[\"'”’)]? (?![a-z])")
_WORD_GAP = re.compile(" ")


class Chunk(Struct, frozen=True):
    """`text` is the stored text from `start` to `end`, after the header lines of the table it starts in."""

    text: str
    start: int
    end: int
    heading: str
    page: int | None


class _Border(IntEnum):
    """What lies before a piece, weakest first."""

    BOUND = 0  # a heading or a table's header, which belongs with what follows
    WORD = 1
    SENTENCE = 2
    LINE = 3
    PARAGRAPH = 4
    HEADING = 5


class _Piece(Struct, gc=False):
    start: int
    end: int
    border: _Border
    heading: str
    table_header: str


def split(text: Text) -> list[Chunk]:
    body = text.text
    if len(body) <= JOIN and "\n#" not in body:
        heading = body.partition("\n")[0].lstrip("#").strip() if heading_level(body) else ""
        return [Chunk(body, 0, len(body), heading, _page(text, 0))] if body else []
    pieces = _coalesced(_pieces(body))
    chunks = []
    for first, last in _groups(body, pieces):
        start, end = pieces[first].start, pieces[last].end
        # Under a run of headings, the innermost one describes the text.
        opening = next((i for i in range(first, last) if pieces[i + 1].border != _Border.BOUND), last)
        words = pieces[first].table_header + body[start:end]
        chunks.append(Chunk(words, start, end, pieces[opening].heading, _page(text, start)))
    return chunks


def _page(text: Text, offset: int) -> int | None:
    return bisect_right(text.pages, offset) or None


def _pieces(body: str) -> Iterator[_Piece]:
    heading = header = previous = ""
    bound = False
    end = 0
    for match in _LINE.finditer(body):
        line, adjacent = match[0], match.start() == end + 1
        level = heading_level(line)
        rule = adjacent and line.startswith("| --- |") and not header
        titled = bool(level or _CLAUSE_HEADING.fullmatch(line))
        if titled:
            heading = line.lstrip("# ")[:TINY]
        if not (adjacent and line.startswith("|")):
            header = ""
        if bound or rule:
            border = _Border.BOUND
        else:
            border = _Border.HEADING if level else _Border.LINE if adjacent else _Border.PARAGRAPH
        for start, end, before in _cut(body, match.start(), match.end(), border):
            yield _Piece(start, end, before, heading, header)
        if rule and len(previous) + len(line) < LONGEST:
            header = f"{previous}\n{line}\n"
        bound, previous = titled or rule, line


def _coalesced(pieces: Iterator[_Piece]) -> list[_Piece]:
    """Runs of very short pieces as one, so that a list of a million words does not take a million borders."""
    kept = list(islice(pieces, 1))
    for piece in pieces:
        loose = _Border.BOUND < piece.border < _Border.HEADING and piece.heading == kept[-1].heading
        if loose and piece.end - kept[-1].start <= _CRUMB and piece.table_header == kept[-1].table_header:
            kept[-1].end = piece.end
        else:
            kept.append(piece)
    return kept


def _cut(body: str, start: int, end: int, border: _Border, depth: int = 0) -> Iterator[tuple[int, int, _Border]]:
    """The span whole if it fits; otherwise its sentences, their words, or slices of an unspaced run."""
    if end - start <= _LONGEST_PIECE:
        yield start, end, border
    elif depth == 2:
        for at in range(start, end, JOIN):
            yield at, min(at + JOIN, end), border if at == start else _Border.WORD
    else:
        gaps, inner = ((_SENTENCE_GAP, _Border.SENTENCE), (_WORD_GAP, _Border.WORD))[depth]
        for gap in gaps.finditer(body, start, end):
            yield from _cut(body, start, gap.end() - 1, border, depth + 1)
            start, border = gap.end(), inner
        yield from _cut(body, start, end, border, depth + 1)


def _groups(body: str, pieces: list[_Piece]) -> Iterator[tuple[int, int]]:
    """The first and last piece of each chunk."""

    def strength(index: int) -> tuple[int, int]:
        piece = pieces[index]
        if piece.border == _Border.BOUND:
            return piece.border, -index
        # Only the opening words are hashed, so most edits leave the border's rank as it was.
        return piece.border, crc32(body[piece.start : min(piece.end, piece.start + _HASHED)].encode())

    # For the piece at either end of a group, the piece at its other end.
    other = list(range(len(pieces)))
    borders = sorted(range(1, len(pieces)), key=strength)
    for mop_up in (False, True):
        kept = []
        for index in borders:
            first, last = other[index - 1], other[index]
            left, right = pieces[index - 1].end - pieces[first].start, pieces[last].end - pieces[index].start
            if pieces[last].end - pieces[first].start <= _room(pieces[index].border, min(left, right) < TINY, mop_up):
                other[first], other[last] = last, first
            else:
                kept.append(index)
        borders = kept
    for first in [0, *sorted(borders)]:
        yield first, other[first]


def _room(border: _Border, tiny: bool, mop_up: bool) -> int:
    """How large a chunk may become by dissolving this border."""
    if border == _Border.BOUND:
        return LONGEST + TINY
    if mop_up:
        return LONGEST if tiny else 0
    return 0 if border == _Border.HEADING else JOIN
