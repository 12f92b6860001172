"""Web pages: the content, without menus, scripts and hidden parts."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from builder.documents.blocks import Block, Heading, Parsed, flatten, listed
from builder.documents.decoding import decode
from builder.documents.headings import title_first
from builder.documents.tables import Cell, from_cells

_UNSEEN = {"head", "title", "script", "style", "template", "noscript", "svg", "select", "button", "iframe", "nav", "rt"}
_UNSEEN |= {"rp", "del", "annotation", "dialog"}
_FURNITURE_ROLES = {"navigation", "search", "banner", "menu", "menubar"}
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "figure", "figcaption"}
_BLOCKS |= {"address", "center", "details", "summary", "form", "fieldset", "legend", "hr", "caption", "dl", "dt", "dd"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_SPACE = re.compile(r"\s{2,}|[^\S ]")


def parse(content: bytes) -> Parsed:
    page = LexborHTMLParser(decode(content))
    for menu in reversed(page.css("header ul:has(a), body > footer ul:has(a)")):
        menu.decompose()
    blocks = title_first(blocks_of(page.css_first("main:not([hidden]), [role=main]") or page.body))
    name = page.css_first("head > title")
    if blocks and name and not (isinstance(blocks[0], Heading) and blocks[0].level == 1):
        blocks.insert(0, Heading(1, name.text()))
    return Parsed(blocks)


def blocks_of(node: LexborNode | None) -> list[Block]:
    flow = _Flow()
    if node:
        flow.enter(node)
    flow.end_paragraph()
    return flow.blocks


class _Flow:
    """Gathers inline text into paragraphs."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.words: list[str] = []

    def end_paragraph(self) -> None:
        if text := "".join(self.words).strip():
            self.blocks.append(text)
        self.words = []

    def enter(self, parent: LexborNode) -> None:
        node = parent.child
        while node is not None:
            if node.is_text_node:
                self.words.append(_collapsed(node.text_content or ""))
            elif node.is_element_node and _is_shown(node):
                self.element(node, node.tag or "")
            node = node.next

    def element(self, node: LexborNode, tag: str) -> None:
        if tag == "br":
            self.words.append("\n")
        elif tag in _BLOCKS or tag == "li":
            self.end_paragraph()
            self.enter(node)
            self.end_paragraph()
        elif tag in _HEADINGS or tag in ("table", "pre", "ul", "ol"):
            self.end_paragraph()
            self.blocks += _structure(node, tag)
        elif tag == "sup" and node.css_first("a[href^='#']"):
            return  # a footnote's mark would stick to the word before it
        else:
            self.enter(node)


def _collapsed(text: str) -> str:
    # No white space but the plain one is printable.
    return text if text.isprintable() and "  " not in text else _SPACE.sub(" ", text)


def _is_shown(node: LexborNode) -> bool:
    attributes = node.attributes
    return not (
        node.tag in _UNSEEN
        or "hidden" in attributes
        or attributes.get("role") in _FURNITURE_ROLES
        or _NOT_DISPLAYED.search(attributes.get("style") or "")
    )


def _structure(node: LexborNode, tag: str) -> list[Block]:
    if tag == "table":
        return _table(node)
    if tag == "pre":
        return [node.text()]
    if tag in _HEADINGS:
        return [Heading(_HEADINGS[tag], flatten(blocks_of(node)))]
    items = [blocks for item in _children(node) if (blocks := _item(item))]
    start = _number(node, "start")
    return listed([(f"{number}." if tag == "ol" else "-", blocks) for number, blocks in enumerate(items, start)])


def _item(node: LexborNode) -> list[Block]:
    return _structure(node, node.tag) if node.tag in ("ul", "ol") else blocks_of(node)


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [
        child
        for child in node.iter()
        if child.is_element_node and child.tag in (tags or [child.tag]) and _is_shown(child)
    ]


def _number(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1


def _table(table: LexborNode) -> list[Block]:
    sections = sorted(_children(table, "thead", "tbody", "tfoot"), key=lambda section: section.tag == "tfoot")
    cells = []
    free_from: dict[int, int] = {}  # for each column, the first row that no cell above covers
    for row, line in enumerate(line for section in sections for line in _children(section, "tr")):
        column = 0
        for node in _children(line, "td", "th"):
            while free_from.get(column, 0) > row:
                column += 1
            cell = Cell(row, column, blocks_of(node), _number(node, "rowspan"), min(_number(node, "colspan"), 1000))
            cells.append(cell)
            free_from.update(dict.fromkeys(range(column, column + cell.columns), row + cell.rows))
            column += cell.columns
    return [block for caption in _children(table, "caption") for block in blocks_of(caption)] + from_cells(cells)
