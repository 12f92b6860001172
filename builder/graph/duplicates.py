"""Nodes that may be one thing. Names are never compared pair by pair: those with a signature in common meet."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from msgspec import Struct

from builder.language import name_key
from builder.language.keys import unaccented
from builder.language.lexicon import tags
from builder.store.quality import Named
from builder.store.view import GraphView

_LARGEST_BLOCK = 3
"""A signature that more names share says little about any two of them."""
_SHORTEST_MISSPELT = 5
_MINOR_WORDS = frozenset({"of", "the", "and", "for"})


class Pair(Struct, frozen=True):
    node: Named
    into: Named
    """The more often mentioned of the two."""
    reason: str


Match = tuple[Named, Named]


def likely_duplicates(view: GraphView, nodes: list[Named], linked: set[tuple[str, str]]) -> list[Pair]:
    """The surest reasons first, then the most mentioned. Two nodes with an edge between them are taken to differ."""
    plain = [node for node in nodes if "(" not in node.id]  # namesakes were told apart on purpose
    found: dict[tuple[str, str], Pair] = {}
    for reason, match in _REASONS.items():
        pairs = [Pair(min(two, key=_standing), max(two, key=_standing), reason) for two in match(plain)]
        for pair in sorted(pairs, key=lambda it: (-it.node.mentions, -it.into.mentions, it.node.id, it.into.id)):
            ends = pair.node.id, pair.into.id
            if ends not in linked and ends[::-1] not in linked:
                found.setdefault(ends, pair)
    parted = _parted(view, {key for key, _ in found})
    return [pair for ends, pair in found.items() if ends not in parted and ends[::-1] not in parted]


def _standing(node: Named) -> tuple[int, int, str]:
    return node.mentions, len(node.label), node.id


def _parted(view: GraphView, keys: set[str]) -> set[tuple[str, str]]:
    """The pairs of nodes that somebody has told apart."""
    names = view.tables.names(keys)
    names |= view.tables.names({member for name in names.values() for member in name.members})
    apart = [(name.node, other) for name in names.values() for verb, other, _ in name.said if verb == "apart"]
    node_of = view.lookup({other for _, other in apart})
    return {(node, node_of.get(other, other)) for node, other in apart}


def _sharing(nodes: Iterable[Named], signatures: Callable[[Named], Iterable[str]]) -> Iterator[Match]:
    blocks: defaultdict[tuple[bool, str], list[Named]] = defaultdict(list)
    for node in nodes:
        for signature in set(signatures(node)):
            blocks[node.kind == "property", signature].append(node)
    for block in blocks.values():
        if 1 < len(block) <= _LARGEST_BLOCK:
            yield from combinations(block, 2)


def _words(node: Named) -> list[str]:
    return re.findall(r"[\w+#]+", unaccented(node.label.lower()))


def _respelled(nodes: list[Named]) -> Iterator[Match]:
    def signature(node: Named) -> list[str]:
        return [unaccented(name_key(node.label, node.kind == "property" or " " not in node.label))]

    return _sharing((node for node in nodes if not node.label.startswith("The ")), signature)  # The Mill is a film


def _reordered(nodes: list[Named]) -> Iterator[Match]:
    def signature(node: Named) -> list[str]:
        words = sorted(word for word in _words(node) if word not in _MINOR_WORDS)
        return [" ".join(words)] if len(words) > 1 else []

    return _sharing((node for node in nodes if node.kind != "property"), signature)


def _with_a_middle_name(nodes: list[Named]) -> Iterator[Match]:
    def signature(node: Named) -> list[str]:
        words = _words(node)
        is_name = (
            1 < len(words) < 5
            and "-" not in node.label
            and not any(tags().get(word) for word in words[1:] if len(word) > 1)
        )
        return [f"{words[0]} {words[-1]}"] if is_name and "".join(words).isascii() and len(words[-1]) > 3 else []

    for first, second in _sharing((node for node in nodes if node.kind == "entity"), signature):
        short, long = sorted(("".join(word[0] for word in _words(it)[1:-1]) for it in (first, second)), key=len)
        if long.startswith(short):
            yield first, second


def _misspelt(nodes: list[Named]) -> Iterator[Match]:
    """One word differs by one letter, and the dictionary does not have both. 국방부 and 국토부 make Hangul unsafe."""

    def signatures(node: Named) -> Iterator[str]:
        words = _words(node)
        for place, word in enumerate(words if len(node.id) > 2 * _SHORTEST_MISSPELT - 1 else ()):
            if len(word) >= _SHORTEST_MISSPELT - 1 and word.isascii() and word.isalpha():
                before, after = " ".join(words[:place]), " ".join(words[place + 1 :])
                # An ending is grammar, not a slip: Australia and Australian, Julian and Juliana.
                cuts = range(1, len(word) - 1) if len(word) >= _SHORTEST_MISSPELT else ()
                yield from (f"{before} {it} {after}" for it in (word, *(word[:i] + word[i + 1 :] for i in cuts)))

    for first, second in _sharing((node for node in nodes if node.kind != "property"), signatures):
        differing = set(_words(first)) ^ set(_words(second))
        if not all(word in tags() or word.title() in tags() for word in differing):
            yield first, second


def _shortened(nodes: list[Named]) -> Iterator[Match]:
    """The initials of exactly one name, or syllables picked from exactly one: 공정위 from 공정거래위원회."""
    entities = [node for node in nodes if node.kind == "entity"]
    full: defaultdict[str, list[Named]] = defaultdict(list)
    for node in entities:
        if re.fullmatch("[가-힣]{5,}(?<![법률령])", node.label):  # 우편법 and 우편대체법 are two Acts
            for short in {node.id[:2] + node.id[-1], node.id[:2] + node.id[-3]} - {node.id[:3]}:
                full[short].append(node)
        elif len(initials := "".join(word[0] for word in _words(node) if word not in _MINOR_WORDS)) > 3:
            full[initials.upper()].append(node)
    return ((node, full[node.label][0]) for node in entities if len(full.get(node.label, ())) == 1)


_REASONS: dict[str, Callable[[list[Named]], Iterator[Match]]] = {
    "the same name but for accents or a plural": _respelled,
    "the same words in another order": _reordered,
    "the same name but for a middle name": _with_a_middle_name,
    "one letter apart": _misspelt,
    "one may be short for the other": _shortened,
}
