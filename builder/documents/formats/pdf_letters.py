"""What PDFium knows of each character on a page. Calls to it are most of a PDF's reading time."""

import ctypes
import math
import re
import sys
from collections import Counter

import pypdfium2
from pypdfium2 import raw

_BOLD_NAME = re.compile(rb"bold|black|heavy", re.IGNORECASE)
# PDFium places a point in whole pixels.
_PIXELS_A_POINT = 10


class Letters:
    """A character is given by its index in `text()`."""

    def __init__(self, page: pypdfium2.PdfPage, text_page: pypdfium2.PdfTextPage) -> None:
        self._page = page
        self._text_page = text_page
        self._handle = text_page.raw
        self._count: int = text_page.count_chars()
        self._pixels = self._page_pixels()
        # PDFium writes its answers into these.
        self._box, self._next_box, self._matrix = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_int(), ctypes.c_int()

    def text(self) -> str:
        """One character an index. PDFium's own text of a page leaves some out, and has U+FFFE stand for others."""
        text: str = self._text_page.get_text_range()
        if len(text) != self._count:
            return "".join(map(self._character, range(self._count)))
        return re.sub("\ufffe", lambda stand_in: self._character(stand_in.start()), text)

    def _character(self, at: int) -> str:
        code = raw.FPDFText_GetUnicode(self._handle, at)
        return chr(code) if code <= sys.maxunicode else "\ufffd"

    def turn_upright(self) -> None:
        """Rotate the page, in memory, so that most of its text runs from left to right."""
        turns: Counter[int] = Counter()
        for at in range(0, self._count, self._count // 20 + 1):
            if self.is_written(at) and raw.FPDFText_GetMatrix(self._handle, at, self._matrix):
                turns[round(math.degrees(math.atan2(self._matrix.b, self._matrix.a)) / 90) % 4] += 1
        if turns:
            self._page.set_rotation(90 * turns.most_common(1)[0][0])
            self._pixels = self._page_pixels()

    def _page_pixels(self) -> list[int]:
        return [round(side * _PIXELS_A_POINT) for side in self._page.get_size()]

    def is_written(self, at: int) -> bool:
        """PDFium adds spaces and line breaks of its own."""
        return not raw.FPDFText_IsGenerated(self._handle, at)

    def gap(self, before: int, after: int) -> float:
        """The room between two characters, along whichever way the line runs."""
        first, second = self._box, self._next_box
        raw.FPDFText_GetLooseCharBox(self._handle, before, first)
        raw.FPDFText_GetLooseCharBox(self._handle, after, second)
        room: float = max(
            second.left - first.right, first.left - second.right, second.bottom - first.top, first.bottom - second.top
        )
        return room

    def corners(self, at: int) -> list[tuple[float, float]]:
        """Two opposite ones, in points from the top left of the cropped, upright page."""
        box, x, y = self._box, self._x, self._y
        raw.FPDFText_GetLooseCharBox(self._handle, at, box)
        corners = []
        for point in ((box.left, box.top), (box.right, box.bottom)):
            raw.FPDF_PageToDevice(self._page.raw, 0, 0, *self._pixels, 0, *point, x, y)
            corners.append((x.value / _PIXELS_A_POINT, y.value / _PIXELS_A_POINT))
        return corners

    def size(self, at: int) -> float:
        raw.FPDFText_GetMatrix(self._handle, at, self._matrix)
        size: float = abs(raw.FPDFText_GetFontSize(self._handle, at)) * math.hypot(self._matrix.c, self._matrix.d)
        return max(round(size * 2) / 2, 0.5)

    def is_bold(self, at: int) -> bool:
        name = ctypes.create_string_buffer(256)
        raw.FPDFText_GetFontInfo(self._handle, at, name, len(name), None)
        return _BOLD_NAME.search(name.value) is not None
