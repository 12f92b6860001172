"""Excel and OpenDocument workbooks: the values that were saved, filtered-out rows included."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from builder.documents.blocks import Block, Heading, Parsed, Row, Sheets
from builder.documents.formats import ENCRYPTED
from builder.documents.tables import check_size, from_sheet, merge
from builder.errors import UnreadableError

_DEFAULT_NAME = re.compile(r"(?:sheet|시트) ?\d*", re.IGNORECASE)


def parse(content: bytes) -> Parsed:
    # calamine cannot give an ODS file's merged cells.
    with_merges = not _is_ods(content)
    visible, hidden = _open(content, with_merges)
    blocks: list[Block] = []
    for sheet in visible:
        if found := from_sheet(_grid(sheet, with_merges)):
            blocks += found if _DEFAULT_NAME.fullmatch(sheet.name) else [Heading(2, sheet.name), *found]
    return Parsed(blocks, f"hidden sheets were not read: {', '.join(hidden)}" if hidden else "")


def sheets(content: bytes) -> Sheets:
    """The visible ones that hold anything, from cell A1."""
    found = {}
    for sheet in _open(content, with_merges=False)[0]:
        if sheet.end:
            check_size(sheet.end[0] + 1, sheet.end[1] + 1)
            found[sheet.name] = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    return found


def _is_ods(content: bytes) -> bool:
    return content.startswith(b"PK") and zipfile.Path(io.BytesIO(content), "content.xml").exists()


def _open(content: bytes, with_merges: bool) -> tuple[Iterator[CalamineSheet], list[str]]:
    """The visible worksheets, and the names of the hidden ones."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError as error:
        raise UnreadableError(ENCRYPTED) from error
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = [sheet.name for sheet in listed if sheet.visible != SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in listed if sheet.name not in hidden]
    return (book.get_sheet_by_name(name, load_merged_cells=with_merges) for name in names), hidden


def _grid(sheet: CalamineSheet, with_merges: bool) -> list[Row]:
    if sheet.start is None:
        return []
    check_size(sheet.height, sheet.width)
    grid: list[Row] = [list(map(_text, row)) for row in sheet.to_python()]
    first_row, first_column = sheet.start
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if with_merges else []:
        if 0 <= top - first_row < len(grid) and 0 <= left - first_column < len(grid[0]):
            merge(grid, top - first_row, left - first_column, bottom - top + 1, right - left + 1)
    return grid


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Whole numbers in full, so that a card number is still one to mask; Excel shows 15 digits of the rest.
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e20 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(value).strip()
