"""The tables of a PDF, as LiteParse finds them from rules and alignment."""

import re
from itertools import groupby, pairwise
from statistics import median

from liteparse import LiteParse
from liteparse.types import AnnotationRect, LayoutCell, TextItem, WordBox
from msgspec import Struct
from msgspec.structs import replace

from builder.batches import batched
from builder.documents.blocks import Row
from builder.documents.formats.pdf_joints import Joints
from builder.documents.formats.pdf_lines import CELL_BREAK, Line, Page
from builder.documents.tables import is_number

_MARKUP = re.compile(r"</?(?:u|sup|sub)>|\\(?=[*_|\\])")
_HANGUL = re.compile("[가-힣]")
_SENTENCE_END = re.compile(r"[^\W\d]{3}\.\d?$|다 ?\.\d?$")
_PAGES_AT_ONCE = 100
# In type sizes. A space between words is about a third, and more in a justified line.
_COLUMN_GAP = 0.8
Span = tuple[float, float]


class Grid(Struct):
    """`spans` holds where each column's text usually starts and ends, or None for an empty column."""

    rows: list[Row]
    spans: list[Span | None]
    left: float
    top: float
    right: float
    bottom: float
    lines: list[Line] = []

    def respace(self, joints: Joints) -> None:
        """Spell each Korean cell as its lines do: LiteParse puts a space at every wrap and every change of font."""
        places = [(line, at) for line in self.lines for at, letter in enumerate(line.text) if letter not in " |"]
        letters = "".join(line.text[at] for line, at in places)
        end = 0
        for row in self.rows:
            for column, cell in enumerate(row):
                wanted = (cell or "").replace(" ", "")
                if not _HANGUL.search(wanted) or (start := _find(letters, wanted, end)) < 0:
                    continue
                end = start + len(wanted)
                runs = [list(run) for _, run in groupby(places[start:end], key=lambda place: id(place[0]))]
                row[column] = joints.join([_part(run[0][0], run[0][1], run[-1][1] + 1) for run in runs])

    def holds(self, line: Line) -> bool:
        x, y = (line.left + line.right) / 2, (line.top + line.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def continued_by(self, other: "Grid", new_page: bool) -> list[Row] | None:
        """The other table's rows under this one's columns, if it is only more of this one."""
        if other.rows[0] == self.rows[0]:
            return other.rows[1:]
        if not (new_page or any(map(is_number, other.rows[0]))):
            return None
        places = [span and _nearest(self.spans, sum(span) / 2) for span in other.spans]
        if len(other.spans) == len(self.spans):
            return other.rows if sum(place == index for index, place in enumerate(places)) > len(places) / 2 else None
        # Columns that are empty throughout this part were not seen.
        if len(set(places)) < len(places) or None in places or len(places) < 0.8 * len(self.spans):
            return None
        cells = [dict(zip(places, row, strict=True)) for row in other.rows]
        return [[row.get(index, "") for index in range(len(self.spans))] for row in cells]


def _find(letters: str, wanted: str, start: int) -> int:
    found = letters.find(wanted, start)
    return found if found >= 0 else letters.find(wanted)


def _part(line: Line, start: int, end: int) -> Line:
    """With the space that ends the line, if the part reaches that far."""
    text = line.text[start:] if line.text[end:].isspace() else line.text[start:end]
    return replace(line, text=text.replace(CELL_BREAK, " "))


def find_tables(content: bytes, pages: list[Page]) -> dict[int, list[Grid]]:
    """By page number. LiteParse reads a page all over again, so it gets only those that could hold a table."""
    numbers = [number for number, page in enumerate(pages, 1) if page.lines and (page.ruled or _has_columns(page))]
    found: dict[int, list[Grid]] = {}
    for batch in batched(numbers, _PAGES_AT_ONCE):
        parser = LiteParse(
            ocr_enabled=False,
            quiet=True,
            image_mode="off",
            extract_links=False,
            extract_blocks=True,
            emit_word_boxes=True,
            keep_headers_footers=True,
            continue_on_page_error=True,
            target_pages=",".join(map(str, batch)),
        )
        for page in parser.parse(content[content.index(b"%PDF-") :]).pages:
            words = [word for item in page.text_items for word in item.words or [_whole(item)]]
            for block in page.blocks or []:
                rows = [*filter(None, [block.header]), *(block.rows or [])]
                if block.kind == "table" and block.bbox and (grid := _grid(rows, block.bbox, words)):
                    found.setdefault(page.page_num, []).append(grid)
    return found


def _has_columns(page: Page) -> bool:
    """Whether any text stands beside other text, further off than the next word would."""
    lines = sorted(page.lines, key=lambda line: line.top)
    beside = (
        below.top < above.bottom and (below.left > above.right or below.right < above.left)
        for above, below in pairwise(lines)
    )
    return any(line.widest_gap > _COLUMN_GAP for line in lines) or any(beside)


def _whole(item: TextItem) -> WordBox:
    return WordBox(item.text, item.x, item.y, item.width, item.height)


def _grid(cells: list[list[LayoutCell]], box: AnnotationRect, words: list[WordBox]) -> Grid | None:
    width = max(map(len, cells), default=0)
    cells = [row + [LayoutCell("")] * (width - len(row)) for row in cells if any(cell.text for cell in row)]
    spans = [_span(column) for column in zip(*cells, strict=True)]
    tops = [min((cell.bbox.y for cell in row if cell.bbox), default=box.y) for row in cells]
    rows: list[Row] = []
    for row, top, bottom in zip(cells, tops, [*tops[1:], box.y + box.height], strict=False):
        texts: Row = [_MARKUP.sub("", cell.text).strip() for cell in row]
        band = [w for w in words if top <= w.y + w.height / 2 < bottom and -1 <= w.x - box.x <= box.width]
        rows += _unstacked(band, spans, texts) or [texts]
    # A sentence set close above a table is sometimes taken for its header.
    if rows and not all(rows[0]) and _SENTENCE_END.search(" ".join(filter(None, rows[0]))):
        del rows[0]
    if len(rows) < 2 or sum(map(bool, spans)) < 2:
        return None
    return Grid(_header_first(rows), spans, box.x, box.y, box.x + box.width, box.y + box.height)


def _span(column: tuple[LayoutCell, ...]) -> Span | None:
    boxes = [cell.bbox for cell in column if cell.bbox and cell.text]
    return (median(box.x for box in boxes), median(box.x + box.width for box in boxes)) if boxes else None


def _nearest(spans: list[Span | None], x: float) -> int:
    return min((max(span[0] - x, x - span[1]), index) for index, span in enumerate(spans) if span)[1]


def _unstacked(words: list[WordBox], spans: list[Span | None], texts: Row) -> list[Row]:
    """Rows of figures that share one ruled band are taken for one row; this parts them again, if that happened."""
    lines: list[list[WordBox]] = []
    for word in sorted(words, key=lambda word: word.y):
        if lines and word.y - lines[-1][0].y < word.height / 2:
            lines[-1].append(word)
        else:
            lines.append([word])
    if len(lines) < 2 or not any(spans) or len(words) != sum(len((text or "").split()) for text in texts):
        return []
    rows: list[Row] = []
    for line in lines:
        cells: list[list[str]] = [[] for _ in spans]
        for word in sorted(line, key=lambda word: word.x):
            cells[_nearest(spans, word.x + word.width / 2)].append(word.text)
        rows.append([" ".join(cell) for cell in cells])
    if not all(row[0] and 2 * sum(map(is_number, row)) > len(row) for row in rows[1:]):
        return []
    # The first line may be a header, whose words stray from their figures' columns.
    below = [" ".join(filter(None, column)) for column in zip(*rows[1:], strict=True)]
    return [[(text or "").removesuffix(rest).strip() for text, rest in zip(texts, below, strict=True)], *rows[1:]]


def _header_first(rows: list[Row]) -> list[Row]:
    """Fold a sparse line of group names into the column names below it."""
    upper, lower = rows[0], rows[1]
    if len(rows) < 3 or not 2 <= sum(map(bool, upper)) <= sum(map(bool, lower)) / 2 or any(map(is_number, lower)):
        return rows
    return [[": ".join(filter(None, pair)) for pair in zip(upper, lower, strict=True)], *rows[2:]]
