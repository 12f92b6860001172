"""Decides what a line's end stood for: a space, a hyphen, or, in Korean, the middle of a word."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from typing import Any

from builder.documents.formats.pdf_lines import Line

_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_SYLLABLES = re.compile("(?=([가-힣]{2} ?[가-힣]{2}))")
_JOINING_MARK = re.compile(r"\S[-–—/ㆍ·@]|.[(「]")


class Joints:
    """Goes by how the document spells the same words within a line; failing that, in Korean, by Kiwi."""

    def __init__(self, paragraphs: list[list[Line]]) -> None:
        self.words = {word for lines in paragraphs for line in lines for word in _WORD.findall(line.text.lower())}
        self.syllables = Counter(run for lines in paragraphs for line in lines for run in _SYLLABLES.findall(line.text))
        korean = [a.text for lines in paragraphs for a, b in pairwise(lines) if _in_korean(a.text, b.text)]
        # Some producers write the space at which a line wraps, and then its absence is proof.
        self.spaces_written = sum(text.endswith(" ") for text in korean) > 0.2 * len(korean)

    def join(self, lines: list[Line]) -> str:
        rest = (self.after(above, below) + below.text.strip() for above, below in pairwise(lines))
        return lines[0].text.strip() + "".join(rest)

    def after(self, above: Line, below: Line) -> str:
        if above.hyphenated:
            return self._hyphen(above.text.split()[-1], below.text.split()[0])
        if _JOINING_MARK.fullmatch(above.text.rstrip()[-2:]) or below.text[0] in "ㆍ·)」":
            return ""
        if above.text.endswith(" ") or not _in_korean(above.text, below.text):
            return " "
        if self.spaces_written:
            return ""
        if _WORD.findall(above.text)[-1] + _WORD.findall(below.text)[0] in self.words:
            return ""
        left, right = above.text[-2:], below.text[:2]
        if lead := self.syllables[left + right] - self.syllables[f"{left} {right}"]:
            return "" if lead > 0 else " "
        _, (spaced,) = _kiwi().glue([above.text[-30:], below.text[:30]], return_space_insertions=True)
        return " " if spaced else ""

    def _hyphen(self, left: str, right: str) -> str:
        """Kept in a compound (self-locking), dropped in a broken word; the document's other lines tell which."""
        head, tail = left.lower().lstrip("(\"'“‘"), right.lower().rstrip(".,;:)\"'”’")
        compound = f"{head}-{tail}" in self.words or not right[0].islower() or not head.isalpha()
        return "-" if compound else ""


def _in_korean(above: str, below: str) -> bool:
    return "가" <= above.rstrip()[-1] <= "힣" and "가" <= below[0] <= "힣"


@cache
def _kiwi() -> Any:
    from kiwipiepy import Kiwi

    # Spacing needs the language model alone; the dictionaries would double the time and memory.
    return Kiwi(num_workers=1, load_default_dict=False, load_typo_dict=False, load_multi_dict=False)
