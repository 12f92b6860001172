"""Markdown, by way of HTML, which it may also contain."""

import re

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from builder.documents.blocks import Block, Heading, Parsed
from builder.documents.decoding import decode
from builder.documents.formats.html import blocks_of
from builder.documents.text import split_lines, unwrap

# Line breaks are kept and then judged as in plain text: many notes mean them, whatever the standard says.
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100}).enable("table")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title:(.+)", re.MULTILINE)
_FOOTNOTE = re.compile(r"^\[\^([^\]\s]{1,40})\]:|\[\^[^\]\s]{1,40}\]", re.MULTILINE)
# CommonMark leaves **「법」**은 as it is, because a particle follows the closing punctuation.
_LEFTOVER_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*(?=[가-힣])")


def parse(content: bytes) -> Parsed:
    source = decode(content).replace("\xa0", " ")  # Option-Space after a #, or text pasted from a page
    front = _FRONT_MATTER.match(source)
    body = _FOOTNOTE.sub(lambda note: f"\n\\[{note[1]}\\]" if note[1] else "", source[front.end() if front else 0 :])
    page = LexborHTMLParser(_MARKDOWN.render(_LEFTOVER_BOLD.sub(r"\1", body)))
    blocks: list[Block] = [
        unwrap([line for line in split_lines(block) if line]) if isinstance(block, str) else block
        for block in blocks_of(page.body)
    ]
    if front and (named := _TITLE.search(front[1])):
        title = Heading(1, named[1].strip().strip("\"'"))
        blocks = blocks if blocks[:1] == [title] else [title, *blocks]
    return Parsed(blocks)
