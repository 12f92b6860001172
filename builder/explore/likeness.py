"""The ways in which names can be alike. They are never compared pair by pair: those with one signature meet."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from msgspec import Struct

from builder.language import name_key
from builder.language.evidence import PROPERTY_PREFIX
from builder.language.keys import unaccented
from builder.language.lexicon import tags
from builder.store.explore import Named

_LARGEST_BLOCK = 3
"""A signature that more names share says little about any two of them."""
_SHORTEST_MISSPELT = 5
_MINOR_WORDS = frozenset({"of", "the", "and", "for"})
_WORD = re.compile(r"[\w+#]+")
_KOREAN_FULL_NAME = re.compile("[가-힣]{5,}(?<![법률령])")  # 우편법 and 우편대체법 are two Acts

Match = tuple[Named, Named]


class Likeness(Struct, frozen=True):
    reason: str
    signatures: Callable[[Named, list[str]], Iterable[str]]
    """Of a node and its words, each once."""
    matches: Callable[[str, list[Named]], Iterable[Match]]
    """Among a block: all the nodes that have one signature."""


def words_of(node: Named) -> list[str]:
    return _WORD.findall(unaccented(node.label.lower()))


def _any_two(_signature: str, block: list[Named]) -> Iterable[Match]:
    return combinations(block, 2) if len(block) <= _LARGEST_BLOCK else ()


def _plain_key(node: Named, _words: list[str]) -> Iterable[str]:
    if node.label.startswith("The "):  # The Mill is a film
        return ()
    if node.kind == "property":
        return [PROPERTY_PREFIX + unaccented(name_key(node.label, True))]
    return [unaccented(name_key(node.label, " " not in node.label))]


def _sorted_words(node: Named, words: list[str]) -> Iterable[str]:
    major = sorted([word for word in words if word not in _MINOR_WORDS])
    return [" ".join(major)] if len(major) > 1 and node.kind != "property" else ()


def _outer_names(node: Named, words: list[str]) -> Iterable[str]:
    if node.kind != "entity" or not 1 < len(words) < 5 or len(words[-1]) < 4 or "-" in node.label:
        return ()
    is_name = "".join(words).isascii() and not any(word in tags() for word in words[1:] if len(word) > 1)
    return [f"{words[0]} {words[-1]}"] if is_name else ()


def _agreeing_in_the_middle(signature: str, block: list[Named]) -> Iterator[Match]:
    for match in _any_two(signature, block):
        short, long = sorted(("".join(word[0] for word in words_of(it)[1:-1]) for it in match), key=len)
        if long.startswith(short):
            yield match


def _frames(node: Named, words: list[str]) -> Iterable[str]:
    """The name with the inside of one word left open: `ada z*i`. 국방부 and 국토부 make Hangul unsafe."""
    if node.kind == "property" or len(node.id) < 2 * _SHORTEST_MISSPELT:
        return ()
    # An ending is grammar, not a slip: Australia and Australian, Julian and Juliana.
    return [
        " ".join([*words[:place], f"{word[0]}*{word[-1]}", *words[place + 1 :]])
        for place, word in enumerate(words)
        if len(word) >= _SHORTEST_MISSPELT - 1 and word.isascii() and word.isalpha()
    ]


def _one_letter_apart(frame: str, block: list[Named]) -> Iterator[Match]:
    """The open word differs by one letter, and the dictionary does not have both."""
    place = frame.partition("*")[0].count(" ")
    word_of = {node: words_of(node)[place] for node in block}
    sharing = defaultdict(list)
    for node, word in word_of.items():
        cuts = range(1, len(word) - 1) if len(word) >= _SHORTEST_MISSPELT else ()
        for rest in {word, *[word[:cut] + word[cut + 1 :] for cut in cuts]}:
            sharing[rest].append(node)
    for first, second in {match for rest, nodes in sharing.items() if nodes[1:] for match in _any_two(rest, nodes)}:
        differing = {word_of[first]} ^ {word_of[second]}
        if not all(word in tags() or word.title() in tags() for word in differing):
            yield first, second


def _short_forms(node: Named, words: list[str]) -> Iterable[str]:
    """Its initials or picked syllables (공정위 from 공정거래위원회); and itself, if it could be such a form."""
    if node.kind != "entity":
        return ()
    forms = {node.label} if len(words) == 1 and node.label == node.label.upper() else set()
    if _KOREAN_FULL_NAME.fullmatch(node.label):
        forms |= {node.id[:2] + node.id[-1], node.id[:2] + node.id[-3]} - {node.id[:3]}
    elif len(words) > 3 and len(initials := "".join(word[0] for word in words if word not in _MINOR_WORDS)) > 3:
        forms.add(initials.upper())
    return forms


def _short_for_exactly_one(form: str, block: list[Named]) -> Iterable[Match]:
    full = [node for node in block if node.label != form]
    return [(node, full[0]) for node in block if node.label == form] if len(full) == 1 else ()


LIKENESSES = (
    Likeness("the same name but for accents or a plural", _plain_key, _any_two),
    Likeness("the same words in another order", _sorted_words, _any_two),
    Likeness("the same name but for a middle name", _outer_names, _agreeing_in_the_middle),
    Likeness("one letter apart", _frames, _one_letter_apart),
    Likeness("one may be short for the other", _short_forms, _short_for_exactly_one),
)
"""The surest first."""
