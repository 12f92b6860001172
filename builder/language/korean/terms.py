"""Whole terms: a glossary's entries, headings, table cells and the names that a text puts in quotes."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from builder.language.evidence import MAX_NAME_LENGTH, Kind, Mention
from builder.language.keys import name_key
from builder.language.korean.names import whole
from builder.language.korean.phrases import noun_words, plain

_LIST = re.compile(r" 및 | 또는 |, ?")
_REMARK = re.compile(r" ?\([^()]{2,}\)$|;.*")


@lru_cache(maxsize=1 << 14)
def term(spelling: str, kind: Kind) -> Mention:
    """One name with its heads. 하수 및 폐수 처리업 is a kind of 처리업, but not of 폐수 처리업."""
    bare = _REMARK.sub("", plain(spelling[-MAX_NAME_LENGTH:]))
    name = whole(spelling, noun_words(bare), kind)
    *others, last = _LIST.split(bare)
    if not others:
        return name
    # A head either keeps the whole list or lies within the part that its members share.
    shared, listed = len(name_key(last, False)), len(name_key(bare[len(others[0]) :], False))
    return replace(name, heads=tuple(head for head in name.heads if not shared <= len(head) <= listed))


def covered_terms(spellings: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of child and parent where one term lists another: 담배 소매업 under 음료 및 담배 소매업."""
    known = {name_key(spelling, False): spelling for spelling in spellings}
    pairs: dict[tuple[str, str], None] = {}
    for parent in spellings:
        *others, last = _LIST.split(_REMARK.sub("", parent[:MAX_NAME_LENGTH]))
        if others:
            tail = last.split()
            listed = [last, *(member + "".join(tail[cut:]) for member in others for cut in range(1, len(tail) + 1))]
            children = (known.get(name_key(member, False)) for member in listed)
            pairs.update(dict.fromkeys((child, parent) for child in children if child))
    return list(pairs)
