"""A question's search terms, and the spans of it that could be names."""

import re

from builder.language.analysis import Question, Span
from builder.language.evidence import MAX_NAME_LENGTH
from builder.language.keys import name_key
from builder.language.korean.morphemes import morphemes
from builder.language.korean.phrases import plain, search_terms

_WORD = re.compile(r"\S{1,60}")
_MAX_WORDS = 10
_STRETCH = 500


def parse_question(text: str) -> Question:
    """A span starts with a word and ends with a word or before a particle, so 누리온텍은 offers 누리온텍."""
    text = plain(text)
    terms = search_terms(" ".join(text.split()))
    stops = {
        offset + it.start
        for offset in range(0, len(text), _STRETCH)
        for it in morphemes(text[offset : offset + _STRETCH])
        if it.tag[0] in "JS" or it.tag in ("VCP", "XSN", "NNB") or len(it.form) > 1
    }
    found = list(_WORD.finditer(text))
    ends = [[end for end in range(word.start() + 1, word.end()) if end in stops] + [word.end()] for word in found]
    spans: dict[tuple[int, str], Span] = {}
    for position, word in enumerate(found):
        for end in (end for reach in ends[position : position + _MAX_WORDS] for end in reach):
            if end - word.start() <= MAX_NAME_LENGTH // 2 and (key := name_key(text[word.start() : end], True)):
                spans.setdefault((position, key), Span(word.start(), end, key))
    return Question(" ".join(terms), list(spans.values()))
