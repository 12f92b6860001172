"""When two spellings in one document are the same name."""

import re
from collections.abc import Collection
from functools import lru_cache

from builder.language.broad import ENGLISH, ORGANIZATIONS
from builder.language.evidence import Mention
from builder.language.keys import name_key, unqualified

_COMPANY = re.compile(r"(\w{3,}) (?:\w.* (?:Inc|Ltd|Co|Corp|LLC|PLC|GmbH)\.?|Industries|Holdings|Technologies)")
_MODEL = re.compile(r"(?<![^ ])[A-Z]{1,4}-?\d{2,5}[A-Z]?(?![^ ])")
_SUFFIXES = frozenset(["Jr.", "Sr.", "Jr", "Sr"])


def short_keys(spelling: str, broad: Mention) -> Collection[str]:
    """What a text may go on to call a person or a company: "Okafor", "Mary"; "Nordvik" for Nordvik Pumps Ltd."""
    if broad.name == ENGLISH.person.name:
        return _of_person(spelling)
    company = _COMPANY.fullmatch(spelling) if broad in ORGANIZATIONS else None
    return [_key(company[1])] if company else ()


def _of_person(spelling: str) -> Collection[str]:
    words = [word for word in spelling.partition(",")[0].partition(" of ")[0].split() if word not in _SUFFIXES]
    if not words or " " not in spelling:
        return ()
    return set(map(_key, {words[0], words[-1], " ".join(words[-2:]), f"{words[0]} {words[-1]}"} - {spelling}))


@lru_cache(maxsize=1 << 14)
def _key(spelling: str) -> str:
    return name_key(spelling, True)


def model_key(name: Mention) -> str:
    """The X200 of "Aero X200", or else ""."""
    model = _MODEL.search(name.spelling) if name.kind == "entity" and " " in name.spelling else None
    return _key(model[0]) if model else ""


def is_same(opening: Mention, title: Mention) -> bool:
    """Whether the opening sentence's subject is the title in other words."""
    if unqualified(opening.name) == unqualified(title.name):
        return True
    if opening.kind != "entity" or title.kind != "entity":
        return False
    ours, theirs = (name.spelling.replace(",", " ").split() for name in (opening, title))
    if theirs[: len(ours)] == ours != theirs:
        # "Anne" for "Anne of Cleves" and "Bellas Artes" for "Bellas Artes station", not "Acme" for "Acme Report".
        return theirs[len(ours)].islower() or title.spelling.startswith(opening.spelling + ",")
    numbers = [{word for word in words if word.isdigit() or not word.strip("IVX")} for words in (ours, theirs)]
    if all(numbers) and numbers[0].isdisjoint(numbers[1]):
        return False
    if len(theirs) == 1:
        return theirs[0] in (ours[0], ours[-1])
    # "Frank Wright Tuttle" for "Frank Tuttle".
    shared = {word for word in ours if word[0].isupper() and word != "The"}.intersection(theirs)
    # "Maximilian George" for "Max George".
    if ours[-1] == theirs[-1] and len(theirs[0]) > 2 and ours[0].startswith(theirs[0]) and ours[0] != "The":
        return True
    return len(shared) > 1 and (ours[0] == theirs[0] or ours[-1] == theirs[-1] or set(theirs) <= set(ours))
