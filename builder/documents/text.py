"""Text as it is stored: clean characters, one line a paragraph."""

import re
import unicodedata
from itertools import pairwise

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MARKS = re.compile(r"[^\w\x00-\u02ff]{31,}")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# Terminal colour codes, control characters, soft hyphens, zero-width spaces, direction marks and byte order marks.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ufffe\uffff]"
)
_HEADING = re.compile(r"#{1,6} ")
_TABLE_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)+")
_ITEM = re.compile(
    r"[-*+•·▪◦‣○●◎□■◇◆▶▷►※ㅇ❍–—] |[•○●□■※①-⑳㉠-㉭]"
    r"|\(?(?:\d{1,3}(?:[.의-]\d{1,3})*|[a-zA-Z가나다라마바사아자차카타파하])[.)] "
    r"|제 ?\d+ ?[편장절관조](?:의\d+)?(?:[ (]|$)|[|#]"
)
_SENTENCE_END = tuple(".!?:。")
# No editor or mail program wraps narrower than this; shorter lines were ended on purpose.
_NARROWEST_WRAP = 50
_WIDEST_WRAP = 135


def clean(text: str) -> str:
    """NFC, without the NULs and lone surrogates that databases refuse."""
    if text.isascii():
        return text.replace("\x00", "")
    return _composed(_UNSTORABLE.sub("", text))


def _composed(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return text
    # Ordering a run of combining marks takes quadratic time, and no script needs more than 30 (UAX #15).
    return unicodedata.normalize("NFC", _MARKS.sub(_fewer_marks, text))


def _fewer_marks(run: re.Match[str]) -> str:
    return run[0][:30] + "".join(sign for sign in run[0][30:] if unicodedata.category(sign)[0] != "M")


def one_line(text: str) -> str:
    """Clean text on one line, with single spaces and nothing invisible."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", clean(" ".join(text.split())))
    elif "  " not in text:
        return _composed(text.strip())
    return _composed(" ".join(text.split()))


def split_lines(text: str) -> list[str]:
    if text.isprintable():
        return [one_line(text)]
    return [one_line(line) for line in _LINE_BREAK.sub("\n", text).split("\n")]


def heading_level(line: str) -> int:
    match = _HEADING.match(line)
    return match.end() - 1 if match else 0


def starts_item(line: str) -> bool:
    """Whether the line opens a list item, clause, heading or table row, and so continues nothing."""
    return _ITEM.match(line) is not None


def paragraphs(text: str) -> list[str]:
    """The paragraphs of typed text, with hard-wrapped lines joined and each heading on its own."""
    if text.isprintable():
        return [line] if (line := one_line(text)) else []
    blocks: list[list[str]] = [[]]
    for line in split_lines(text):
        if heading_level(line):
            blocks += [[line], []]
        elif line.startswith("|") and _TABLE_RULE.fullmatch(line):
            blocks[-1].append("|" + " --- |" * (line.count("|") - 1))
        elif line:
            blocks[-1].append(line)
        elif blocks[-1]:
            blocks.append([])
    return [unwrap(block) for block in blocks if block]


def unwrap(lines: list[str]) -> str:
    """Join the lines that ended only because the next word did not fit."""
    if len(lines) < 2:
        return "".join(lines)
    margin = max(map(_columns, lines))
    wrapped = [_wrapped(previous, line, margin) for previous, line in pairwise(lines)]
    # A full line that ends a sentence proves nothing, unless another line of the paragraph breaks off.
    if not any(joined and not line.endswith(_SENTENCE_END) for joined, line in zip(wrapped, lines, strict=False)):
        return "\n".join(lines)
    return lines[0] + "".join((" " if joined else "\n") + line for joined, line in zip(wrapped, lines[1:], strict=True))


def _wrapped(previous: str, line: str, margin: int) -> bool:
    if previous.startswith("|") or starts_item(line):
        return False
    if line[0].islower() and previous.count(" ") > 2 and _columns(previous) > margin / 2:
        return True
    full = _columns(previous) + 1 + _columns(line.partition(" ")[0]) > margin * 0.85
    return full and _NARROWEST_WRAP <= margin <= _WIDEST_WRAP


def _columns(line: str) -> int:
    """Width in a terminal, near enough: Hangul takes three bytes and two columns."""
    return (len(line) + len(line.encode())) // 2
