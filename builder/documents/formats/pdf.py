"""PDF: paragraphs from PDFium's lines, and tables from LiteParse.

Lines are taken in the order they were written. That is the reading order of nearly every producer, and it
holds where ordering by position mixes columns.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2

from builder.documents.blocks import Block, NewPage, Parsed, RunOn, Styled, Table
from builder.documents.formats import ENCRYPTED
from builder.documents.formats.pdf_joints import Joints
from builder.documents.formats.pdf_lines import CELL_BREAK, Line, Page, read_page
from builder.documents.formats.pdf_tables import Grid, find_tables
from builder.documents.headings import headings_by_size
from builder.documents.tables import is_number
from builder.documents.text import starts_item
from builder.errors import UnreadableError

_MARGIN = 0.09
_DIGITS = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?:page )?[-–— ]*\d+(?: ?(?:/|of|-) ?\d+)?[-–— 쪽]*", re.IGNORECASE)
_CLOSED = re.compile(r"[.!?:。][\"'”’)]*\d{0,2}$")


def parse(content: bytes) -> Parsed:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UnreadableError(ENCRYPTED) from error
        if error.err_code == pypdfium2.raw.FPDF_ERR_SECURITY:
            raise UnreadableError("DRM-wrapped: the PDF needs its vendor's plug-in; export a plain copy") from error
        raise
    with document:
        pages = [read_page(document, index) for index in range(len(document))]
    _drop_running_lines(pages)
    tables = find_tables(content, pages)
    flows = [_with_tables(page.lines, tables.get(number, [])) for number, page in enumerate(pages, 1)]
    return Parsed(headings_by_size(_blocks(flows)), _warning(pages))


def _warning(pages: list[Page]) -> str:
    unread = [number for number, page in enumerate(pages, 1) if page.unread]
    if not unread:
        return ""
    starts = [number for number in unread if number == 1 or not pages[number - 2].unread]
    ends = [number for number in unread if number == len(pages) or not pages[number].unread]
    ranges = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
    subject = f"page {ranges} of {len(pages)} is" if len(unread) == 1 else f"pages {ranges} of {len(pages)} are"
    return f"{subject} scanned, or in a font that gives no text; run OCR on the file"


def _drop_running_lines(pages: list[Page]) -> None:
    """Page numbers, and lines that stand at one place in the margin of many pages."""

    def key(line: Line) -> tuple[str, int]:
        return _DIGITS.sub("0", line.text.strip()), round(line.top / 4)

    margins = [[line for line in page.lines if _in_margin(line, page)] for page in pages]
    seen = Counter(found for lines in margins for found in set(map(key, lines)))
    often = max(2, len(pages) // 3)
    for page, lines in zip(pages, margins, strict=True):
        running = {
            id(line)
            for line in lines
            if (_PAGE_NUMBER.fullmatch(line.text.strip()) or seen[key(line)] >= often) and _set_apart(line, page)
        }
        page.lines = [line for line in page.lines if id(line) not in running]


def _in_margin(line: Line, page: Page) -> bool:
    margin = page.height * _MARGIN
    return line.bottom < margin or line.top > page.height - margin or line.right < margin / 2


def _set_apart(line: Line, page: Page) -> bool:
    """A table's repeated header has rows right beneath it; a running head has space."""
    gap = line.size * 0.7
    near = [other for other in page.lines if other.top < line.bottom + gap and other.bottom > line.top - gap]
    return all(_in_margin(other, page) for other in near if other.left < line.right and other.right > line.left)


def _with_tables(lines: list[Line], grids: list[Grid]) -> list[Line | Grid]:
    """Each table takes the place of the lines whose text it holds, so that none is lost."""
    flow: list[Line | Grid] = list(lines)
    for grid in grids:
        spare = _letters("".join(cell or "" for row in grid.rows for cell in row))
        size = spare.total()
        taken = []
        for index, line in enumerate(flow):
            if isinstance(line, Line) and grid.holds(line) and not (letters := _letters(line.text)) - spare:
                spare.subtract(letters)
                taken.append(index)
        if taken and spare.total() < 0.2 * size:
            grid.lines = [line for index in taken if isinstance(line := flow[index], Line)]
            flow[taken[0]] = grid
            gone = set(taken[1:])
            flow = [item for index, item in enumerate(flow) if index not in gone]
    return flow


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, text))


def _blocks(flows: list[list[Line | Grid]]) -> list[Block]:
    pages = [list(_paragraphs(_top_first(flow))) for flow in flows]
    joints = Joints([part for page in pages for part in page if isinstance(part, list)])
    blocks: list[Block] = []
    last: list[Line] | Grid | None = None
    table: Grid | None = None
    for page in pages:
        blocks.append(NewPage())
        for index, part in enumerate(page):
            if isinstance(part, Grid):
                part.respace(joints)
                rest = table.continued_by(part, index == 0) if table and isinstance(last, Grid) else None
                table = table if rest else part
                blocks.append(Table(rest or part.rows, continues=bool(rest)))
            elif index == 0 and isinstance(last, list) and len(last) > 1 and _runs_on(last[-1], part[0]):
                blocks.append(RunOn(joints.after(last[-1], part[0]), joints.join(part)))
            else:
                blocks.append(Styled(joints.join(part), part[0].size, all(line.bold for line in part)))
            last = part
    return blocks


def _top_first(flow: list[Line | Grid]) -> list[Line | Grid]:
    """Spreadsheets and layout programs write a page's title last. What stands right above the first item goes first."""
    if not flow:
        return flow
    first = flow[0]
    above = {
        id(item) for item in flow if item.bottom <= first.top and item.left < first.right and item.right > first.left
    }
    return sorted(flow, key=lambda item: item.top if id(item) in above else first.top)


def _paragraphs(flow: list[Line | Grid]) -> Iterator[list[Line] | Grid]:
    lines = [item for item in flow if isinstance(item, Line)]
    leading = _leading(lines)
    edges = _right_edges(lines)
    paragraph: list[Line] = []
    for item in flow:
        if paragraph and not (isinstance(item, Line) and _follows(paragraph[-1], item, leading, edges)):
            yield paragraph
            paragraph = []
        if isinstance(item, Line):
            paragraph.append(item)
        else:
            yield item
    if paragraph:
        yield paragraph


def _leading(lines: list[Line]) -> dict[float, float]:
    """For each type size, the usual step from one line of a paragraph to the next."""
    steps: dict[float, list[float]] = {}
    for above, below in pairwise(lines):
        if above.size == below.size and 0.8 < (below.bottom - above.bottom) / above.size < 2.6:
            steps.setdefault(above.size, []).append(below.bottom - above.bottom)
    return {size: sorted(found)[len(found) // 4] for size, found in steps.items()}


def _right_edges(lines: list[Line]) -> dict[int, float]:
    """For each line, by identity, how far its column reaches, judging by the lines around it."""
    return {
        id(line): max(
            other.right
            for other in lines[max(0, index - 6) : index + 7]
            if other is line or (other.size == line.size and abs(other.left - line.left) < 4 * line.size)
        )
        for index, line in enumerate(lines)
    }


def _follows(above: Line, below: Line, leading: dict[float, float], edges: dict[int, float]) -> bool:
    """Whether the line continues the paragraph of the line before it."""
    if above.hyphenated:
        return True
    step = below.bottom - above.bottom
    if step < above.size / 2:
        return step < -above.size and below.left > above.right - above.size and _runs_on(above, below)
    if above.size != below.size or step > 1.2 * leading.get(above.size, 0) or below.left > above.right:
        return False
    text = below.text.lstrip()
    if CELL_BREAK in above.text + below.text:
        return False
    if text[0].islower() and not starts_item(text):
        return True
    if (above.bold and not below.bold) or _opens_item(above, text) or _is_row(above) or _is_row(below):
        return False
    width = above.right - above.left
    first_word = (below.right - below.left) * (len(text.split()[0]) + 1) / len(text)
    full = above.right + first_word + above.size > edges[id(above)] and width > 10 * above.size
    indented = below.left > above.left + above.size / 2
    return full and not (indented and _CLOSED.search(above.text.rstrip()))


def _is_row(line: Line) -> bool:
    """A row of cells or figures that no table took in."""
    words = line.text.split()
    return CELL_BREAK in line.text or (len(words) > 2 and 2 * sum(map(is_number, words)) > len(words))


def _opens_item(above: Line, text: str) -> bool:
    # A wrapped Korean sentence often leaves its last syllable, "다.", where it looks like a list's marker.
    if text.startswith("다.") and "가" <= above.text[-1] <= "힣" and above.text[-1] in "한된있없는이같본둔았었였했니하":
        return False
    # So does a reference to a clause, unless it is the clause's own heading.
    if text.startswith("제") and "(" not in text[:12] and not _CLOSED.search(above.text.rstrip()):
        return False
    return starts_item(text)


def _runs_on(above: Line, below: Line) -> bool:
    """Whether a paragraph goes on in the next column or on the next page."""
    unfinished = not _CLOSED.search(above.text.rstrip()) and above.right - above.left > 12 * above.size
    same_type = (above.size, above.bold) == (below.size, below.bold)
    return same_type and unfinished and not _opens_item(above, below.text.lstrip())
