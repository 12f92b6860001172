"""Word, RTF and OpenDocument text, and the older kinds of slides. Tracked deletions never reach us."""

from collections.abc import Iterable

import anydoc

from builder.documents.blocks import Block, Heading, Parsed, Styled, flatten, headings_by_size, listed, title_first
from builder.documents.formats import ENCRYPTED
from builder.documents.tables import Cell, from_cells
from builder.errors import UnreadableError


def parse(content: bytes) -> Parsed:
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
