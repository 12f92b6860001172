"""Word, RTF and OpenDocument text, and the older kinds of slides."""

import io
import re
from collections.abc import Iterable

import anydoc
import olefile

from builder.documents.blocks import Block, Heading, Parsed, Styled, flatten, listed
from builder.documents.formats import ENCRYPTED
from builder.documents.headings import headings_by_size, title_first
from builder.documents.tables import Cell, from_cells
from builder.errors import UnreadableError

# Where [MS-DOC] keeps lcbSttbfRMark, the size of the list of revision authors, and its size with only "Unknown" in it.
_REVISERS = 0x236
_NO_REVISERS = 22


def parse(content: bytes) -> Parsed:
    if _shows_deletions(content):
        raise UnreadableError("unsupported: tracked changes in a DOC or RTF file; save it as DOCX")
    try:
        # Unlike to_markdown, this has no way to send a file to a hosted service.
        document = anydoc.to_document(content)
    except anydoc.EncryptedError as error:
        raise UnreadableError(ENCRYPTED) from error
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"too large or too deeply nested ({error}); split the file") from error
    except anydoc.UnsupportedError as error:
        raise UnreadableError("corrupt or unsupported: the container holds no known kind of document") from error
    notes = [f"[{number}] {flatten(_blocks(note.blocks))}" for number, note in enumerate(document.notes, 1)]
    blocks = _blocks(document.blocks)
    # Where the writer used no heading styles, bold lines have to stand in for them.
    styled = any(isinstance(block, Heading) for block in blocks)
    return Parsed([*(title_first(blocks) if styled else headings_by_size(blocks)), *notes])


def _shows_deletions(content: bytes) -> bool:
    """In these two old formats anydoc would give deleted text as if it stood."""
    if content.startswith(b"{\\rtf"):
        return re.search(rb"\\deleted(?![a-z0])", content) is not None
    if not content.startswith(olefile.MAGIC):
        return False
    with olefile.OleFileIO(io.BytesIO(content)) as container:
        header = container.openstream("WordDocument").read(_REVISERS + 4) if container.exists("WordDocument") else b""
    return int.from_bytes(header[_REVISERS:], "little") > _NO_REVISERS


def _blocks(blocks: Iterable[anydoc.Block]) -> list[Block]:
    found: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            found.append(Heading(block.level or 1, _text(block.content)))
        elif block.table:
            found += _table(block.table)
        elif block.list:
            found += _list(block.list)
        elif block.blocks:
            found += _blocks(block.blocks)
        elif text := (block.text or _text(block.content)).strip():
            bold = all(part.style and part.style.bold for part in block.content or [] if _text([part]).strip())
            found.append(Styled(text, 1, bold and not block.text))
    return found


def _text(inlines: Iterable[anydoc.Inline] | None) -> str:
    return "".join(
        "\n" if inline.kind == "line_break" else inline.text or _text(inline.content) for inline in inlines or []
    )


def _list(items: anydoc.List) -> list[Block]:
    return listed(
        [
            (item.marker_label or _marker(items.marker, number), _blocks(item.blocks))
            for number, item in enumerate(items.items, items.start)
        ]
    )


def _marker(family: str, number: int) -> str:
    if family.endswith("alpha") and 1 <= number <= 26:
        return f"{chr(ord('a' if family == 'lower_alpha' else 'A') + number - 1)}."
    return f"{number}." if family == "decimal" else "-"


def _table(table: anydoc.Table) -> list[Block]:
    return from_cells(
        [
            Cell(row, column, _blocks(cell.blocks), cell.row_span, cell.col_span)
            for row, slots in enumerate(table.grid)
            for column, slot in enumerate(slots)
            if (cell := slot.cell)
        ]
    )
