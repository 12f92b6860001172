"""The pieces by which a label is matched when its key is not: words, and pairs of Korean syllables."""

import re
import unicodedata

from builder.language.keys import unaccented

_HANGUL_GAP = re.compile(r"(?<=[가-힣])[ ·ㆍ]+(?=[가-힣])")
_PIECE = re.compile(r"(?=([가-힣]{2}))|([^\W_가-힣]+)")


def grams(text: str) -> list[str]:
    """In order, with repeats. Korean spacing is dropped first, since writers disagree about it."""
    if not text.isascii():
        text = _HANGUL_GAP.sub("", unaccented(unicodedata.normalize("NFKC", text).casefold()))
    return [pair or word for pair, word in _PIECE.findall(text.lower())]


def bare(name: str) -> str:
    """A name's key without the qualifier that tells namesakes apart."""
    return name.partition("(")[0]
