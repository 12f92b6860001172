"""Search terms, and the spans of a question that could be names."""

import re
import threading
import unicodedata

from Stemmer import Stemmer

from builder.language.analysis import Question, Span
from builder.language.english.tokens import TOKEN, Memo, closed_classes
from builder.language.keys import name_key, unaccented

_PIECE = re.compile(r"[^\W_]+(?:\+\+|#|(?<=\d)\.\d+)?")
_JOINERS = re.compile(r"(?<=\b[^\W\d])\.|['’ʻʼ](?!s$)|(?<=\d),(?=\d{3})|['’]s$")
_STOP_CODES = frozenset("atheiblo4c|k")
_STOP_WORDS = frozenset(["in", "on", "at", "by", "to", "from", "with", "as", "what", "did", "does", "do", "this"])
_LONGEST_TERM = 40
_LONGEST_NAME, _LONGEST_CLASS = 16, 5
"""In tokens."""
_STEMMER = Stemmer("english", 0)
_STEMMING = threading.Lock()
"""A stemmer must not serve two threads at once."""


def _terms(token: str) -> str:
    word = token.lower()
    if word.isascii() and word.isalpha():
        return _stem(word) if token != "WHO" and token != "IT" else word
    word = _JOINERS.sub("", unaccented(unicodedata.normalize("NFKC", token).casefold()))
    return " ".join(filter(None, map(_stem, _PIECE.findall(word))))


def _stem(word: str) -> str:
    """One term for pump, pumps, pumped and pumping; "" for a word that every passage holds."""
    if word in _STOP_WORDS or closed_classes().get(word) in _STOP_CODES:
        return ""
    with _STEMMING:
        return str(_STEMMER.stemWord(word[:_LONGEST_TERM]))


_TERMS = Memo(_terms)


def token_terms(tokens: list[str]) -> list[str]:
    return list(filter(None, map(_TERMS.__getitem__, tokens)))


def search_terms(text: str) -> list[str]:
    """The text's content words: lower case, unaccented and uninflected."""
    return " ".join(token_terms(TOKEN.findall(text))).split()


def parse_question(text: str) -> Question:
    """Every run of words is a candidate, since people type names without their capitals."""
    tokens = [token for token in TOKEN.finditer(text) if token[0][-1].isalnum() or token[0][0].isalnum()]
    spans: dict[Span, None] = {}
    for position, first in enumerate(tokens):
        content = False
        for length, last in enumerate(tokens[position : position + _LONGEST_NAME], 1):
            content = content or bool(_TERMS[last[0]]) or (last.start() > 0 and last[0][0].isupper())
            if content:
                start, end = first.start(), last.end()
                for proper in (True, False) if length <= _LONGEST_CLASS else (True,):
                    if key := name_key(text[start:end], proper):
                        spans[Span(start, end, key)] = None
    return Question(" ".join(search_terms(text)), list(spans))
