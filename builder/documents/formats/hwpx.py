"""HWPX (KS X 6101): zipped XML. The HWP libraries that we tried keep tracked deletions or lose footnotes."""

import io
import re
import zipfile
from collections import Counter
from xml.etree.ElementTree import Element, fromstring

from builder.documents.blocks import Block, Parsed, flatten
from builder.documents.formats.hwp import Font, paragraph
from builder.documents.headings import headings_by_size
from builder.documents.tables import Cell, from_cells

_SECTION = re.compile(r"Contents/section(\d+)\.xml")
_SKIPPED = {"header", "footer", "hiddenComment", "secPr", "fieldBegin", "linesegarray", "subText", "default"}
_CHARACTERS = {"lineBreak": "\n", "tab": " ", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}


def parse(content: bytes) -> Parsed:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        reader = _Reader(fromstring(archive.read("Contents/header.xml")))
        sections = sorted((int(match[1]), name) for name in archive.namelist() if (match := _SECTION.fullmatch(name)))
        blocks = [block for _, name in sections for block in reader.blocks(fromstring(archive.read(name)))]
    return Parsed([*headings_by_size(blocks), *reader.notes])


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


class _Reader:
    def __init__(self, header: Element) -> None:
        self.fonts = {
            font.get("id"): Font(int(font.get("height", 0)), font.find("{*}bold") is not None)
            for font in header.iterfind(".//{*}charPr")
        }
        self.outline = {
            shape.get("id"): int(heading.get("level", 0)) + 1
            for shape in header.iterfind(".//{*}paraPr")
            if (heading := shape.find(".//{*}heading[@type='OUTLINE']")) is not None
        }
        self.notes: list[str] = []
        # A tracked deletion may run over several paragraphs.
        self.deleting = False

    def blocks(self, parent: Element) -> list[Block]:
        """The paragraphs and tables at or below this element's children."""
        return [block for element in parent for block in self._element(element)]

    def _element(self, element: Element) -> list[Block]:
        name = _name(element)
        if name == "p":
            return self._paragraph(element)
        if name == "tbl":
            return self._table(element)
        if name in ("footNote", "endNote"):
            if text := flatten(self.blocks(element)):
                self.notes.append(f"[{len(self.notes) + 1}] {text}")
            return []
        return [] if name in _SKIPPED else self.blocks(element)

    def _paragraph(self, element: Element) -> list[Block]:
        words: list[str] = []
        fonts: Counter[Font] = Counter()
        anchored: list[Block] = []
        for run in element.iterfind("{*}run"):
            for part in run:
                if _name(part) in ("t", "deleteBegin", "deleteEnd"):
                    words.append(self._text(part))
                    fonts[self.fonts.get(run.get("charPrIDRef"), Font(0, False))] += len(words[-1].strip())
                elif _name(part) == "dutmal":
                    words.append(part.findtext("{*}mainText", ""))
                elif not self.deleting:
                    anchored += self._element(part)
        return [*paragraph("".join(words), fonts, self.outline.get(element.get("paraPrIDRef"), 0)), *anchored]

    def _text(self, element: Element) -> str:
        name = _name(element)
        if name in ("deleteBegin", "deleteEnd"):
            self.deleting = name == "deleteBegin"
        words = ["" if self.deleting else _CHARACTERS.get(name) or element.text or ""]
        for child in element:
            words.append(self._text(child))
            words.append("" if self.deleting else child.tail or "")
        return "".join(words)

    def _table(self, table: Element) -> list[Block]:
        caption = [block for element in table.iterfind("{*}caption") for block in self.blocks(element)]
        cells = []
        for cell in table.iterfind("{*}tr/{*}tc"):
            place = {key: value for part in cell for key, value in part.items()}
            row, column = int(place["rowAddr"]), int(place["colAddr"])
            spans = int(place.get("rowSpan", 1)), int(place.get("colSpan", 1))
            cells.append(Cell(row, column, self.blocks(cell), *spans))
        return caption + from_cells(cells)
