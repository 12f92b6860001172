"""Makes tables whose rows can be read alone, from merged cells and from sheets as people lay them out."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from msgspec import Struct

from builder.documents.blocks import Block, Row, Table, flatten
from builder.documents.limits import MAX_CELLS, TOO_MANY_CELLS
from builder.errors import UnreadableError

# A merged cell longer than this is prose, not a label to repeat in every row.
_LONGEST_LABEL = 100
_MOST_NOTES = 3
_NUMBER = re.compile(r"[-+(]?[$€£₩]?\d[\d\s.,:/-]*[%)]?")


class Cell(Struct):
    row: int
    column: int
    blocks: list[Block]
    rows: int = 1
    columns: int = 1


def is_number(text: str | None) -> bool:
    """Dates and amounts count too."""
    return _NUMBER.fullmatch(text or "") is not None


def from_cells(cells: Sequence[Cell]) -> list[Block]:
    """A document's table. One that only frames or positions text gives that text instead."""
    filled = [(cell, text) for cell in cells if (text := flatten(cell.blocks))]
    nested = sum(len(text) for cell, text in filled if any(isinstance(block, Table) for block in cell.blocks))
    height, columns = max((cell.row for cell in cells), default=0) + 1, {cell.column for cell, _ in filled}
    if height == 1 or len(columns) < 2 or 2 * nested > sum(len(text) for _, text in filled):
        return [block for cell, _ in filled for block in cell.blocks]
    width = max(cell.column for cell in cells) + 1
    check_size(height, width)
    grid: list[Row] = [[""] * width for _ in range(height)]
    for cell, text in filled:
        grid[cell.row][cell.column] = text
        merge(grid, cell.row, cell.column, cell.rows, cell.columns)
    return _titled([row for row in grid if any(row)])


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise UnreadableError(TOO_MANY_CELLS)


def merge(grid: list[Row], top: int, left: int, rows: int, columns: int) -> None:
    """Spread a merged cell: its label is repeated in each row that it covers."""
    text = grid[top][left] or ""
    for index, row in enumerate(grid[top : top + rows] if text else []):
        if index and len(text) <= _LONGEST_LABEL and (any(row[:left]) or any(row[left + columns :]) or columns == 1):
            row[left] = text
        row[left + 1 : left + columns] = [None] * len(row[left + 1 : left + columns])


def from_sheet(grid: list[Row]) -> list[Block]:
    """A sheet's titles, notes and tables, whether they stand above or beside one another. Rows are of one length."""
    return [
        block
        for band in _stacked(grid)
        for side in _side_by_side(band)
        for part in _stacked(side)
        for block in _titled([row for row in part if any(row)])
    ]


def _used(rows: Sequence[Row]) -> set[int]:
    return {index for index in range(len(rows[0]) if rows else 0) if any(map(itemgetter(index), rows))}


def _count(row: Row) -> int:
    return len(row) - row.count("") - row.count(None)


def _stacked(grid: list[Row]) -> list[list[Row]]:
    """Empty rows end a table only if a new header follows them."""
    bands: list[list[Row]] = []
    used: set[int] = set()
    for filled, group in groupby(grid, key=any):
        rows = list(group)
        if not filled:
            continue
        if bands and not _starts_table(rows, bands[-1][-1], used):
            bands[-1] += rows
            used |= _used(rows)
        else:
            bands.append(rows)
            used = _used(rows)
    return bands


def _starts_table(rows: list[Row], above: Row, used: set[int]) -> bool:
    header = next((row for row in rows[:-1] if _count(row) > 1), None)
    if header is None or any(map(is_number, header)):
        return False
    words_under_numbers = any(cell and is_number(over) for cell, over in zip(header, above, strict=True))
    return words_under_numbers or _used(rows) != used or header is not rows[0]


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """Empty columns part two tables only if these cover different rows; otherwise they are spacing."""
    used = _used(rows)
    runs = [list(run) for filled, run in groupby(range(len(rows[0])), key=used.__contains__) if filled]
    sides = [[row[run[0] : run[-1] + 1] for row in rows] for run in runs] if len(runs) > 1 else []
    tops = {next((index for index, row in enumerate(side) if _count(row) > 1), None) for side in sides}
    if len(tops) > 1 and None not in tops:
        yield from sides
    else:
        yield rows


def _titled(rows: list[Row]) -> list[Block]:
    """The table, with the titles above its header and the notes below its last row as paragraphs."""
    widest = max(map(_count, rows))
    # "Title:" and "Printed:" above a table are its notes, not a table of their own.
    if widest == 1 or (widest == 2 and len(rows) <= _MOST_NOTES and all((row[0] or "").endswith(":") for row in rows)):
        return ["\n".join(map(_line, rows))]
    top = next(index for index, row in enumerate(rows) if _is_header(row, widest))
    if top and widest == 2 and _used(rows[top - 1 : top]) == {max(_used(rows))}:
        top -= 1  # the header of two columns, with an empty corner
    bottom = len(rows)
    while widest > 2 and _count(rows[bottom - 1]) == 1 and " " in _line(rows[bottom - 1]):
        bottom -= 1
    used = sorted(_used(rows[top:bottom]))
    body = [[row[index] for index in used] for row in rows[top:bottom]]
    return [*dict.fromkeys(map(_line, rows[:top])), Table(_one_header(body)), *map(_line, rows[bottom:])]


def _is_header(row: Row, widest: int) -> bool:
    return _count(row) > 1 and 2 * (len(row) - row.count("")) > widest


def _line(row: Row) -> str:
    cells = [cell for cell in row if cell]
    return "".join(cell + (" " if cell.endswith(":") else ", ") for cell in cells[:-1]) + cells[-1]


def _one_header(rows: list[Row]) -> list[Row]:
    """Fold a header that groups its columns into the row of column names below it."""
    if len(rows) < 3 or None not in rows[0]:
        return rows
    upper, lower = rows[0], rows[1]
    subdivided = any(over is None and under for over, under in zip(upper, lower, strict=True))
    if not subdivided or any(len(cell or "") > _LONGEST_LABEL for cell in upper + lower) or any(map(is_number, lower)):
        return rows
    header: Row = []
    group = ""
    for over, under in zip(upper, lower, strict=True):
        group = group if over is None else over
        header.append(": ".join(dict.fromkeys(filter(None, (group, under)))))
    return [header, *rows[2:]]
