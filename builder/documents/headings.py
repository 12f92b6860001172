"""Finds the headings and the title of a document whose writer marked them only by their type or place."""

from collections import Counter
from collections.abc import Iterable, Sequence

from builder.documents.blocks import Block, Heading, NewPage, Styled, flatten
from builder.documents.text import starts_item

_LONGEST_HEADING = 120
_TITLE_WITHIN = 5


def _body_size(paragraphs: Iterable[Styled]) -> float:
    """The type size that most characters have."""
    sizes: Counter[float] = Counter()
    for paragraph in paragraphs:
        sizes[paragraph.size] += len(paragraph.text.strip())
    return sizes.most_common(1)[0][0] if sizes else 0


def headings_by_size(blocks: Sequence[Block]) -> list[Block]:
    """Short paragraphs in larger or bold type become headings, the largest first in rank."""
    styled = [block for block in blocks if isinstance(block, Styled)]
    body = _body_size(styled)
    bold_body = 2 * sum(len(block.text) for block in styled if block.bold) > sum(len(block.text) for block in styled)

    def stands_out(block: Styled) -> bool:
        text = block.text.strip()
        if len(text) > _LONGEST_HEADING or text.endswith((".", ",", ";")) or sum(map(str.isalpha, text)) < 2:
            return False
        return block.size > body * 1.15 or (block.bold and not bold_body and block.size >= body)

    sizes = sorted({block.size for block in styled if stands_out(block)}, reverse=True)
    # Bold type of the body's size marks a section, never the title.
    levels = {size: max(rank, 1 if size > body else 2) for rank, size in enumerate(sizes, 1)}
    ranked = [
        Heading(levels[block.size], block.text) if isinstance(block, Styled) and stands_out(block) else block
        for block in blocks
    ]
    start = 1 if ranked[:1] == [NewPage()] else 0
    match ranked[start : start + 2]:
        case [Heading(1, first), Heading(1, second)] if not starts_item(second.strip()):
            ranked[start : start + 2] = [Heading(1, f"{first} {second}")]  # a title typed on two lines
    ranked = title_first(ranked)
    match ranked[start : start + 1]:
        case [Heading(_, first)] if not starts_item(first.strip()):
            ranked[start] = Heading(1, first)
    return ranked


def title_first(blocks: list[Block]) -> list[Block]:
    """Move a sole top-level heading above the date or file number that is printed before it."""
    start = 1 if blocks[:1] == [NewPage()] else 0
    tops = [index for index, block in enumerate(blocks) if isinstance(block, Heading) and block.level == 1]
    if len(tops) != 1 or tops[0] >= start + _TITLE_WITHIN:
        return blocks
    before = blocks[start : tops[0]]
    if len(flatten(before)) > _LONGEST_HEADING or not all(isinstance(b, str | Styled | Heading) for b in before):
        return blocks
    return [*blocks[:start], blocks[tops[0]], *before, *blocks[tops[0] + 1 :]]
