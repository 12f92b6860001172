"""The printed lines of a PDF page, with their place and type."""

import re
from collections.abc import Iterable
from contextlib import closing
from itertools import accumulate, compress, repeat

import pypdfium2
from msgspec import Struct
from msgspec.structs import replace
from pypdfium2 import raw

from builder.documents.formats.pdf_letters import Letters

# PDFium writes U+0002 for a hyphen that ends a line, and no line break after it.
_LINE = re.compile("[^\r\n\x02]+\x02?")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
_INKED = re.compile("[^\\x00- ](?:.*[^\\x00- ])?")
_SPACES = re.compile("( +)")
# Symbol fonts put their bullets in the private use area.
_BULLET = re.compile("^[\uf000-\uf0ff] ?")
# Word processors set a little air around the digits of 제2조.
_CLAUSE = re.compile(r"제 (\d+) ([편장절관조항호])")
# A gap this many times the type size parts two cells, unless it follows a list's marker or a spread syllable.
_CELL_GAP = 2.5
_CELL_END = re.compile(r"(?:\w\w|\w\w[^\w ]| \d)$")
CELL_BREAK = " | "
_NO_GAP = 0.08
_LEADER = re.compile("[.·]{5,}")
# A scan often carries a line of real text: a stamp, a page number, the scanner's name.
_STAMP = 100
# A page's background and a rule under its head take fewer.
_SEGMENTS_OF_A_GRID = 8


class Line(Struct):
    """Points from the top left corner of the upright page. A trailing space is the writer's own."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    hyphenated: bool
    widest_gap: float
    """Between two of its words, in type sizes."""


class Page(Struct):
    lines: list[Line]
    height: float
    unread: bool
    ruled: bool = False


def read_page(document: pypdfium2.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        letters = Letters(page, text_page)
        text = letters.text()
        printed = len("".join(text.split()))
        if len(_UNMAPPED.findall(text)) > 0.3 * printed:
            return Page([], page.get_height(), unread=True)
        letters.turn_upright()
        lines = _rejoined(line for match in _LINE.finditer(text) if (line := _line(letters, match)))
        return Page(lines, page.get_height(), printed < _STAMP and _is_picture(page, bool(printed)), _is_ruled(page))


def _rejoined(pieces: Iterable[Line]) -> list[Line]:
    """PDFium breaks a line at each raised or lowered character, such as a footnote's mark."""
    lines: list[Line] = []
    for piece in pieces:
        last = lines[-1] if lines else None
        level = last and abs(piece.bottom - last.bottom) < 0.6 * max(last.size, piece.size)
        if not (last and level and -last.size < piece.left - last.right < 2 * last.size):
            lines.append(piece)
            continue
        main = max(last, piece, key=lambda line: len(line.text))
        gap = (piece.left - last.right) / main.size
        lines[-1] = replace(
            main,
            text=last.text + (" " if gap > 0.15 else "") + piece.text,
            left=last.left,
            right=piece.right,
            hyphenated=piece.hyphenated,
            widest_gap=max(last.widest_gap, gap, piece.widest_gap),
        )
    return lines


def _is_ruled(page: pypdfium2.PdfPage) -> bool:
    """Whether it draws enough lines for a grid, or holds a form that might. Some pages have an object a letter."""
    segments = 0
    for item in map(raw.FPDFPage_GetObject, repeat(page.raw), range(raw.FPDFPage_CountObjects(page))):
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(item)
        if kind == raw.FPDF_PAGEOBJ_FORM or segments >= _SEGMENTS_OF_A_GRID:
            return True
    return False


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    """Whether images fill the page, or it has no text and yet is not blank."""
    covered, shapes = 0.0, 0
    for item in page.get_objects():
        shapes += 1
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            if not has_text:
                return True
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
    return bool(covered > 0.6 * page.get_width() * page.get_height()) or (not has_text and shapes > 20)


def _line(letters: Letters, match: re.Match[str]) -> Line | None:
    if not (inked := _INKED.search(match.string, *match.span())):
        return None
    places = range(*inked.span())
    typed = list(compress(places, map(str.isalnum, inked[0]))) or [at for at in places if match.string[at] > " "]
    samples = [typed[len(typed) * quarter // 4] for quarter in range(4)] + typed[-1:]
    # Small capitals do not make a line smaller, nor does a drop capital make it larger.
    sizes = sorted(map(letters.size, samples))
    size = max(size for size in sizes if size <= 1.4 * sizes[2])
    text, widest_gap = _spaced(letters, match, size)
    if not (text := _legible(text)).strip(" \x02").strip():
        return None
    ends = [x for at in (places[0], places[-1]) for x, _ in letters.corners(at)]
    top, bottom = sorted(y for _, y in letters.corners(samples[2]))
    bold = all(map(letters.is_bold, samples))
    return Line(
        text.removesuffix("\x02"), min(ends), top, max(ends), bottom, size, bold, text.endswith("\x02"), widest_gap
    )


def _spaced(letters: Letters, match: re.Match[str], size: float) -> tuple[str, float]:
    """The line with its spaces as they are on paper, and the widest of them.

    Where Korean and Latin fonts alternate, PDFium reports some that are not there.
    """
    text, offset = match[0], match.start()
    parts = _SPACES.split(text)
    bounds = list(accumulate(map(len, parts)))
    widest = 0.0
    for index in range(1, len(parts), 2):
        start, end = bounds[index - 1], bounds[index]
        if not start:
            parts[index] = ""
        elif end == len(text):
            written = letters.is_written(offset + start)
            parts[index] = " " if written and abs(letters.gap(offset + start - 1, offset + start)) < size / 2 else ""
        else:
            gap = letters.gap(offset + start - 1, offset + end) / size
            parts[index] = " " if _NO_GAP <= gap <= _CELL_GAP else _odd_space(text, start, end, gap)
            widest = gap if gap > widest else widest
    return "".join(parts), widest


def _odd_space(text: str, start: int, end: int, gap: float) -> str:
    if gap > _CELL_GAP:
        return CELL_BREAK if start > 1 and _CELL_END.search(text, max(0, start - 4), start) else " "
    return "" if gap > -0.5 and ("가" <= text[start - 1] <= "힣" or "가" <= text[end] <= "힣") else " "


def _legible(text: str) -> str:
    text = _BULLET.sub("• ", _CLAUSE.sub(r"제\1\2", text).lstrip())
    text = _UNMAPPED.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return _LEADER.sub("…", text)
