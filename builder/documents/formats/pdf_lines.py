"""The printed lines of a PDF page, with their place and type."""

import ctypes
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import repeat
from statistics import median_low

import pypdfium2
from msgspec import Struct
from msgspec.structs import replace
from pypdfium2 import raw

# PDFium writes U+0002 for a hyphen that ends a line, and no line break after it.
_LINE = re.compile("[^\r\n\x02]+\x02?")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
_SPACES = re.compile(" +")
# Word processors set a little air around the digits of 제2조.
_CLAUSE = re.compile(r"제 (\d+) ([편장절관조항호])")
# A gap this many times the type size parts two cells, unless it follows a list's marker or a spread syllable.
_CELL_GAP = 2.5
_CELL_END = re.compile(r"(?:\w\w|\w\w[^\w ]| \d)$")
CELL_BREAK = " | "
_LEADER = re.compile("[.·]{5,}")
_BOLD_NAME = re.compile(rb"bold|black|heavy", re.IGNORECASE)
# A scan often carries a line of real text: a stamp, a page number, the scanner's name.
_STAMP = 100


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


class Page(Struct):
    lines: list[Line]
    height: float
    unread: bool


def read_page(document: pypdfium2.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as characters:
        handle, count = characters.raw, characters.count_chars()
        # One character an index, which PDFium's own text of a page does not promise.
        codes = map(raw.FPDFText_GetUnicode, repeat(handle), range(count))
        text = "".join([chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes])
        printed = len("".join(text.split()))
        if len(_UNMAPPED.findall(text)) > 0.3 * printed:
            return Page([], page.get_height(), unread=True)
        _turn_upright(page, handle, count)
        lines = _rejoined(line for match in _LINE.finditer(text) if (line := _line(page, handle, match)))
        return Page(lines, page.get_height(), printed < _STAMP and _is_picture(page, bool(printed)))


def _turn_upright(page: pypdfium2.PdfPage, handle: object, count: int) -> None:
    """Rotate the page, in memory, so that most of its text runs from left to right."""
    turns: Counter[int] = Counter()
    matrix = raw.FS_MATRIX()
    for at in range(0, count, count // 20 + 1):
        if not raw.FPDFText_IsGenerated(handle, at) and raw.FPDFText_GetMatrix(handle, at, matrix):
            turns[round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) % 4] += 1
    if turns:
        page.set_rotation(90 * turns.most_common(1)[0][0])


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
        text = last.text + (" " if piece.left - last.right > 0.15 * main.size else "") + piece.text
        lines[-1] = replace(main, text=text, left=last.left, right=piece.right, hyphenated=piece.hyphenated)
    return lines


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


def _line(page: pypdfium2.PdfPage, handle: object, match: re.Match[str]) -> Line | None:
    inked = [at for at, character in enumerate(match[0], match.start()) if character > " "]
    if not inked:
        return None
    letters = [at for at in inked if match.string[at].isalnum()] or inked
    samples = [letters[len(letters) * quarter // 4] for quarter in range(4)] + letters[-1:]
    corners = [corner for at in (inked[0], inked[-1]) for corner in _corners(page, handle, at)]
    # Small capitals do not make a line smaller, nor does a drop capital make it larger.
    sizes = [_size(handle, at) for at in samples]
    size = max(size for size in sizes if size <= 1.4 * median_low(sizes))
    text = _CLAUSE.sub(r"제\1\2", _SPACES.sub(lambda spaces: _space(handle, spaces, match.start(), size), match[0]))
    # Symbol fonts put their bullets in the private use area.
    text = re.sub("^[\uf000-\uf0ff] ?", "• ", text.lstrip())
    text = _UNMAPPED.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _LEADER.sub("…", text)
    if not text.strip(" \x02").strip():
        return None
    middle = _corners(page, handle, samples[2])
    return Line(
        text.removesuffix("\x02"),
        min(x for x, _ in corners),
        min(y for _, y in middle),
        max(x for x, _ in corners),
        max(y for _, y in middle),
        size,
        all(_is_bold(handle, at) for at in samples),
        text.endswith("\x02"),
    )


def _space(handle: object, spaces: re.Match[str], offset: int, size: float) -> str:
    """What these spaces are on paper. Where Korean and Latin fonts alternate, PDFium reports some that are not."""
    text, (start, end) = spaces.string, spaces.span()
    if not start:
        return ""
    if end == len(text):
        written = not raw.FPDFText_IsGenerated(handle, offset + start)
        return " " if written and abs(_gap(handle, offset + start - 1, offset + start)) < size / 2 else ""
    gap = _gap(handle, offset + start - 1, offset + end) / size
    if gap > _CELL_GAP and start > 1 and _CELL_END.search(text, max(0, start - 4), start):
        return CELL_BREAK
    return "" if -0.5 < gap < 0.08 and ("가" <= text[start - 1] <= "힣" or "가" <= text[end] <= "힣") else " "


def _gap(handle: object, before: int, after: int) -> float:
    """The room between two characters, along whichever way the line runs."""
    first, second = raw.FS_RECTF(), raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(handle, before, first)
    raw.FPDFText_GetLooseCharBox(handle, after, second)
    across = max(second.left - first.right, first.left - second.right)
    return float(max(across, second.bottom - first.top, first.bottom - second.top))


def _corners(page: pypdfium2.PdfPage, handle: object, at: int) -> list[tuple[float, float]]:
    box, x, y = raw.FS_RECTF(), ctypes.c_int(), ctypes.c_int()
    raw.FPDFText_GetLooseCharBox(handle, at, box)
    # The conversion undoes cropping and rotation, in whole pixels: ask for ten a point.
    width, height = (round(side * 10) for side in page.get_size())
    corners = []
    for point in ((box.left, box.top), (box.right, box.bottom)):
        raw.FPDF_PageToDevice(page.raw, 0, 0, width, height, 0, *point, x, y)
        corners.append((x.value / 10, y.value / 10))
    return corners


def _size(handle: object, at: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, at, matrix)
    size: float = abs(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(matrix.c, matrix.d)
    return max(round(size * 2) / 2, 0.5)


def _is_bold(handle: object, at: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(handle, at, name, len(name), None)
    return _BOLD_NAME.search(name.value) is not None
