"""The pieces in which search matches text: words, stems, and pairs of Korean syllables."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from builder.language.keys import unaccented

_HANGUL_GAP = re.compile(r"(?<=[가-힣])[ ·ㆍ]+(?=[가-힣])")
_PIECE = re.compile(r"(?=([가-힣]{2}))|([^\W_가-힣]+)")
_ASCII_WORD = re.compile("[a-z0-9]+")
_KOREAN_WORD = re.compile("[가-힣]{2,}")
_SENTENCE_GAP = re.compile(r"\n+|[.!?。](?<![A-Z\d]\.) ")


def grams(text: str) -> list[str]:
    """In order, with repeats. Korean spacing is dropped first, since writers disagree about it."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = _HANGUL_GAP.sub("", unaccented(unicodedata.normalize("NFKC", text).casefold()))
    return [pair or word for pair, word in _PIECE.findall(text.lower())]


def search_terms(terms: str) -> list[str]:
    """An analysis's terms, with each longer Korean one as its pairs of syllables.

    Kiwi keeps 서프랑크왕국 whole in one sentence and splits it in another. Pairs match either way.
    """
    return terms.split() if terms.isascii() else list(chain.from_iterable(map(_in_pairs, terms.split())))


@lru_cache(1 << 16)
def _in_pairs(term: str) -> tuple[str, ...]:
    return tuple(term[at : at + 2] for at in range(len(term) - 1)) if _KOREAN_WORD.fullmatch(term) else (term,)


def stems(terms: list[str]) -> list[str]:
    """What to look for in lower-case text. A term's last letter may not be the word's: citi, city."""
    return [term[:-1] if term.isascii() and len(term) > 3 else term for term in terms]


def sentence_starts(text: str) -> list[int]:
    return [0, *(gap.end() for gap in _SENTENCE_GAP.finditer(text))]


def bare(name: str) -> str:
    """A name's key without the qualifier that tells namesakes apart."""
    return name.partition("(")[0]
