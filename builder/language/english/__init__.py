"""English: names, classes and statements from a lexicon and sentence patterns."""

import re
from collections.abc import Sequence

from builder.language.analysis import Passage, Question, Span
from builder.language.evidence import MAX_NAME_LENGTH, Kind, Mention
from builder.language.keys import name_key, predicate
from builder.language.lexicon import singular

_WORD = re.compile(r"\w+")
_NAME = re.compile(r"[A-Z]\w+(?: [A-Z]\w+){0,6}")


def extract(passages: Sequence[Passage]) -> None:
    for passage in passages:
        passage.terms += search_terms(passage.text)
        if passage.is_label:
            passage.subject = term(passage.text, "entity")
        else:
            for spelling in _NAME.findall(passage.text):
                passage.mention(term(spelling, "entity"))


def analyse_terms(spellings: Sequence[str], kind: Kind) -> list[Mention]:
    return [term(spelling, kind) for spelling in spellings]


def term(spelling: str, kind: Kind) -> Mention:
    if kind == "property":
        return predicate(spelling)
    parts = spelling.split()[-8:]
    heads = tuple(name_key(" ".join(parts[i:]), False) for i in range(1, len(parts)))
    return Mention(name_key(spelling, kind == "entity"), spelling[:MAX_NAME_LENGTH], kind, heads)


def latin_name(spelling: str) -> Mention | None:
    """What a run of Latin words inside a Korean sentence names, if anything."""
    return term(spelling, "class" if spelling.islower() else "entity")


def search_terms(text: str) -> list[str]:
    return [singular(word) for word in _WORD.findall(text.lower())]


def parse_question(text: str) -> Question:
    found = list(_WORD.finditer(text))
    runs = [(a.start(), b.end()) for i, a in enumerate(found) for b in found[i : i + 12]]
    return Question(" ".join(search_terms(text)), [Span(a, b, name_key(text[a:b], True)) for a, b in runs])
