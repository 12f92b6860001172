"""Tells a kind of thing in Title Case (Heat Pumps) from a proper name in ordinary words (Bright Eyes).

A line only gives its hints. Resolve weighs those of the whole document.
"""

import re
from functools import lru_cache

from builder.language.analysis import Analysis
from builder.language.english.classes import EMPTY, common, is_classifying
from builder.language.english.tokens import CODES, Line
from builder.language.evidence import Mention
from builder.language.lexicon import singular, singular_phrase, words

_GOODS = words("nouns", "goods")
_OF_KINDS = frozenset(["all", "any", "both", "many", "other", "our", "several", "some", "these", "your"])
_NOUN_PHRASE = re.compile(r"[nxdgvsz]{1,3}[nsxzy]")
_OF_MANY = frozenset(["are", "must", "may", "can", "should"])
_ONE_THING = frozenset(["is", "was", "has", "'s", "’s"])


def note_title(analysis: Analysis, name: Mention) -> None:
    """A title in the plural is about a kind of thing, unless the text shows otherwise."""
    if (kind := _as_class(name.spelling)) and (kind.name != name.name or _is_goods(kind)):
        analysis.capitalised.setdefault(name.name, kind)


def note_capitals(line: Line, start: int, end: int, name: Mention) -> None:
    """Records what the words around a name of several ordinary words show."""
    if not (kind := _as_class(name.spelling)):
        return
    hints, is_plural = line.passage.analysis.capitalised, kind.name != name.name
    before, after = line.words[start - 1] if start else "", "".join(line.words[end : end + 1])
    acts_as_one = is_plural and (after in _ONE_THING or line.shape[end : end + 1] in ("w", "y", "z"))
    if acts_as_one or after == "(" or line.shape[start - 1 : start] == '"':
        hints[name.name] = None
    elif _is_goods(kind) or (is_plural and (before in _OF_KINDS or (after in _OF_MANY and before != "the"))):
        hints.setdefault(name.name, kind)


def note_verb(analysis: Analysis, subject: Mention, verb: str) -> None:
    """ "Mine Safety Appliances, or MSA, is" speaks of one thing."""
    kind = analysis.capitalised.get(subject.name)
    if kind and kind.name != subject.name and verb in _ONE_THING:
        analysis.capitalised[subject.name] = None


def _is_goods(kind: Mention) -> bool:
    return kind.spelling.rpartition(" ")[2] in _GOODS


@lru_cache(maxsize=1 << 14)
def _as_class(spelling: str) -> Mention | None:
    """The class that the words would name in lower case."""
    parts = spelling.split()
    if not all(CODES[part] in "QHT" for part in parts):
        return None
    lower = spelling.lower().split()
    if not _NOUN_PHRASE.fullmatch("".join("n" if is_classifying(it, CODES[it]) else CODES[it] for it in lower)):
        return None
    is_kind = CODES[parts[-1]] != "H" and singular(lower[-1]) not in EMPTY
    return common(singular_phrase(spelling.lower())) if is_kind else None
