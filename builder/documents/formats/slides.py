"""PowerPoint: a page a slide, with its title first and its notes last."""

import io
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from builder.documents.blocks import Block, Heading, NewPage, Parsed
from builder.documents.tables import Cell, from_cells

_RUNNING = {PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER}
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
# Shapes whose tops lie within a quarter of an inch are read as one row.
_ROW_HEIGHT = 914_400 // 4


def parse(content: bytes) -> Parsed:
    blocks: list[Block] = []
    for number, slide in enumerate(Presentation(io.BytesIO(content)).slides):
        title = slide.shapes.title
        blocks += [NewPage(), Heading(2 if number else 1, title.text_frame.text if title else "")]
        blocks += _shapes(shape for shape in slide.shapes if shape != title)
        blocks += _diagrams(slide)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            blocks.append(notes.text)
    return Parsed(blocks)


def _shapes(shapes: Iterable[BaseShape]) -> list[Block]:
    blocks: list[Block] = []
    for shape in sorted(shapes, key=lambda shape: ((shape.top or 0) // _ROW_HEIGHT, shape.left or 0)):
        if isinstance(shape, GroupShape):
            blocks += _shapes(shape.shapes)
        elif isinstance(shape, GraphicFrame):
            blocks += _table(shape.table) if shape.has_table else []
        elif shape.has_text_frame and not (shape.is_placeholder and shape.placeholder_format.type in _RUNNING):
            blocks.append(shape.text_frame.text)  # type: ignore[attr-defined]
    return blocks


def _table(table: Any) -> list[Block]:
    return from_cells(
        [
            Cell(row, column, [cell.text], cell.span_height, cell.span_width)
            for row, line in enumerate(table.rows)
            for column, cell in enumerate(line.cells)
            if not cell.is_spanned
        ]
    )


def _diagrams(slide: Slide) -> list[Block]:
    """The words of SmartArt and the titles and labels of charts, which lie in parts of their own."""
    blocks: list[Block] = []
    for relation in slide.part.rels.values():
        if relation.reltype.endswith(("/diagramData", "/chart")) and not relation.is_external:
            root = ElementTree.fromstring(relation.target_part.blob)
            lines = ["".join(run.text or "" for run in p.iter(f"{_DRAWING}t")) for p in root.iter(f"{_DRAWING}p")]
            lines += [label.text or "" for label in root.iterfind(f".//{_CHART}strCache//{_CHART}v")]
            blocks.append("\n".join(dict.fromkeys(lines)))
    return blocks
