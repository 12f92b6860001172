"""Excel and OpenDocument workbooks: the values that were saved, filtered-out rows included."""

import datetime
import io
import re

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from builder.documents.blocks import Block, Heading, Parsed, Row
from builder.documents.formats import ENCRYPTED
from builder.documents.tables import check_size, from_sheet, merge
from builder.errors import UnreadableError

_DEFAULT_NAME = re.compile(r"(?:sheet|시트) ?\d*", re.IGNORECASE)


def parse(content: bytes) -> Parsed:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError as error:
        raise UnreadableError(ENCRYPTED) from error
    blocks: list[Block] = []
    hidden = []
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        if sheet.visible != SheetVisibleEnum.Visible:
            hidden.append(sheet.name)
        elif found := from_sheet(_grid(book.get_sheet_by_name(sheet.name))):
            unnamed = _DEFAULT_NAME.fullmatch(sheet.name)
            blocks += found if unnamed else [Heading(2, sheet.name), *found]
    return Parsed(blocks, f"hidden sheets were not read: {', '.join(hidden)}" if hidden else "")


def _grid(sheet: CalamineSheet) -> list[Row]:
    if sheet.start is None:
        return []
    check_size(sheet.height, sheet.width)
    grid: list[Row] = [list(map(_text, row)) for row in sheet.to_python()]
    first_row, first_column = sheet.start
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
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
