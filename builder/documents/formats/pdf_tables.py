"""The tables of a PDF, as LiteParse finds them from rules and alignment."""

import re
from collections.abc import Iterator

from liteparse import LiteParse
from liteparse.types import AnnotationRect, LayoutCell, TextItem
from msgspec import Struct

from builder.documents.blocks import Row
from builder.documents.formats.pdf_lines import Line
from builder.documents.tables import is_number

_MARKUP = re.compile(r"</?(?:u|sup|sub)>|\\(?=[*_|\\])")
_PAGES_AT_ONCE = 100


class Grid(Struct):
    """`middles` holds where each column's text is centred, or None for an empty column."""

    rows: list[Row]
    box: AnnotationRect
    middles: list[float | None]

    def holds(self, line: Line) -> bool:
        x, y = (line.left + line.right) / 2 - self.box.x, (line.top + line.bottom) / 2 - self.box.y
        return 0 <= x <= self.box.width and 0 <= y <= self.box.height

    def continued_by(self, other: "Grid", new_page: bool) -> list[Row] | None:
        """The other table's rows under this one's columns, if it is only more of this one."""
        if other.rows[0] == self.rows[0]:
            return other.rows[1:]
        if not (new_page or any(map(is_number, other.rows[0]))):
            return None
        places = [self._column(middle) for middle in other.middles]
        if len(other.middles) == len(self.middles):
            return other.rows if sum(place == index for index, place in enumerate(places)) > len(places) / 2 else None
        if len(set(places)) < len(places) or None in places or len(places) < 0.8 * len(self.middles):
            return None
        cells = [dict(zip(places, row, strict=True)) for row in other.rows]
        return [[row.get(index, "") for index in range(len(self.middles))] for row in cells]

    def _column(self, middle: float | None) -> int | None:
        if middle is None:
            return None
        return min((abs(own - middle), index) for index, own in enumerate(self.middles) if own is not None)[1]


def find_tables(content: bytes, pages: int) -> dict[int, list[Grid]]:
    """By page number."""
    found: dict[int, list[Grid]] = {}
    for first in range(1, pages + 1, _PAGES_AT_ONCE):
        parser = LiteParse(
            ocr_enabled=False,
            quiet=True,
            image_mode="off",
            extract_links=False,
            extract_blocks=True,
            keep_headers_footers=True,
            continue_on_page_error=True,
            target_pages=f"{first}-{min(first + _PAGES_AT_ONCE - 1, pages)}",
        )
        for page in parser.parse(content[content.index(b"%PDF-") :]).pages:
            for block in page.blocks or []:
                rows = [*filter(None, [block.header]), *(block.rows or [])]
                if block.kind == "table" and block.bbox and (grid := _grid(rows, block.bbox, page.text_items)):
                    found.setdefault(page.page_num, []).append(grid)
    return found


def _grid(cells: list[list[LayoutCell]], box: AnnotationRect, items: list[TextItem]) -> Grid | None:
    width = max(map(len, cells), default=0)
    cells = [row + [LayoutCell("")] * (width - len(row)) for row in cells]
    rows = [row for line in cells for row in _rows(line, items) if any(row)]
    middles = [_middle(column) for column in zip(*cells, strict=True)]
    return Grid(rows, box, middles) if len(rows) > 1 and sum(map(bool, middles)) > 1 else None


def _middle(column: tuple[LayoutCell, ...]) -> float | None:
    middles = sorted(cell.bbox.x + cell.bbox.width / 2 for cell in column if cell.bbox and cell.text)
    return middles[len(middles) // 2] if middles else None


def _rows(cells: list[LayoutCell], items: list[TextItem]) -> Iterator[Row]:
    """One row, or several where rows of figures share a ruled band and were taken for one."""
    stacks = [_printed_lines([items[index] for index in cell.text_item_indices]) for cell in cells]
    depth = len(stacks[0])
    figures = sum(len(stack) == depth > 0 and is_number(stack[-1]) for stack in stacks)
    indices = [index for cell in cells for index in cell.text_item_indices]
    whole = len(set(indices)) == len(indices) and all(len(stack) <= depth for stack in stacks)
    if depth > 1 and whole and figures > max(1, len(cells) / 2):
        yield from ([stack[line] if line < len(stack) else "" for stack in stacks] for line in range(depth))
    else:
        yield [_MARKUP.sub("", cell.text).strip() for cell in cells]


def _printed_lines(items: list[TextItem]) -> list[str]:
    lines: list[list[TextItem]] = []
    for item in sorted(items, key=lambda item: item.y):
        if lines and item.y - lines[-1][0].y < item.height / 2:
            lines[-1].append(item)
        else:
            lines.append([item])
    return [" ".join(item.text for item in sorted(line, key=lambda item: item.x)) for line in lines]
