"""Which terms a text means. Scores run from 0 to 1, whatever the collection, so collections can be compared."""

import re
from collections import Counter

import numpy as np
from msgspec import Struct

from builder.embedding import embed
from builder.query.ontology.terms import HANGUL, Term, decode, words
from builder.search.index.segment import Field
from builder.search.index.shelf import Shelf

MATCHES = 24
_CANDIDATES = 80
_PROBED_WORDS = 4
_NEAREST = 4
_REPEAT = 0.8
"""Each further term that the same words find counts this much less, so one word cannot fill the slice."""
_PLAIN_WORD = re.compile(r"[^\W\d_]{2,}")


class Match(Struct, frozen=True):
    term: Term
    score: float
    words: frozenset[str]
    """Those of the text that found it."""


def match(shelf: Shelf, model: str, text: str, morphemes: list[str]) -> list[Match]:
    """The best terms, best first. `morphemes` are the text's content words."""
    if not shelf.count:
        return []
    found = {it.term.id: it for it in _by_words(shelf, _asked(text, morphemes))}
    if model:
        named = {word for it in found.values() if it.score >= 0.5 for word in it.words}
        for near in _by_meaning(shelf, model, text, named):
            if both := found.get(near.term.id):
                near = Match(near.term, 1 - (1 - near.score) * (1 - both.score), both.words | near.words)
            found[near.term.id] = near
    return _varied(list(found.values()))


def _asked(text: str, morphemes: list[str]) -> list[str]:
    """A Korean sentence is read without its particles, or 위원회의 would find 회의. A lone word is also read whole."""
    korean = [it for it in morphemes if HANGUL.match(it)]
    written = words(HANGUL.sub(" ", text) if korean and " " in text else text)
    return list(dict.fromkeys([*written, *words(" ".join(korean)), *(it for it in korean if len(it) == 1)]))


def _by_words(shelf: Shelf, asked: list[str]) -> list[Match]:
    labels, comments = shelf.look_up(Field.GRAM, asked), shelf.look_up(Field.TERM, asked)
    uses = sum(np.bincount(hits.features, minlength=len(asked)) for hits in (labels, comments))
    rarity = np.log(1 + 2 * shelf.count / (np.asarray(uses) + 1))
    covered = np.bincount(labels.rows, 1 / labels.sizes, shelf.rows).clip(max=1)
    in_label = covered**2 * np.bincount(labels.rows, rarity[labels.features], shelf.rows)
    in_comment = np.bincount(comments.rows, rarity[comments.features], shelf.rows).astype(np.float64)
    rows = {*shelf.best(in_label, _CANDIDATES).tolist(), *shelf.best(in_comment, _CANDIDATES // 4).tolist()}
    weights = dict(zip(asked, (rarity / max(rarity.sum(), 1e-9)).tolist(), strict=True))
    return [_scored(decode(shelf.payload(row)), weights) for row in rows]


def _scored(term: Term, weights: dict[str, float]) -> Match:
    """A spelling counts by how much of it the text says; a comment, by how much of the text it says."""
    best, said = 0.0, set[str]()
    for spelling in filter(None, map(words, term.spellings)):
        shared = weights.keys() & spelling
        best = max(best, (len(shared) / len(spelling)) ** 1.5 * (0.7 + 0.3 * _share(shared, weights)))
        said |= shared
    if commented := weights.keys() & words(term.comment):
        best = max(best, 0.6 * _share(said | commented, weights))
    return Match(term, best, frozenset(said or commented))


def _share(said: set[str], weights: dict[str, float]) -> float:
    return sum(weights[word] for word in sorted(said))


def _by_meaning(shelf: Shelf, model: str, text: str, named: set[str]) -> list[Match]:
    """The terms nearest to the text, and to each of its words that names no term: a long question blurs them."""
    loose = [word for word in _PLAIN_WORD.findall(text) if (stems := words(word)) and named.isdisjoint(stems)]
    probes = list(dict.fromkeys([text, *sorted(loose, key=lambda word: word[0].isupper())[:_PROBED_WORDS]]))
    found: dict[int, Match] = {}
    for probe, vector in zip(probes, embed(model, probes, query=True), strict=True):
        cosines = shelf.similarities(vector)
        # Models differ in how near unrelated texts are, so nearness counts from this probe's own mean.
        usual = float(cosines[np.isfinite(cosines)].mean())
        for row in shelf.best(cosines, _NEAREST, usual).tolist():
            score = 0.7 * min(1.0, (float(cosines[row]) - usual) / max(1 - usual, 1e-6))
            if row not in found or score > found[row].score:
                said = frozenset(words(probe) if probe in loose else ())
                found[row] = Match(decode(shelf.payload(row)), round(score, 6), said)
    return list(found.values())


def _varied(matches: list[Match]) -> list[Match]:
    used: Counter[str] = Counter()
    varied = []
    for it in sorted(matches, key=lambda it: (-it.score, it.term.id)):
        repeats = min((used[word] for word in it.words), default=0)
        varied.append(Match(it.term, it.score * _REPEAT**repeats, it.words))
        used.update(it.words)
    return sorted(varied, key=lambda it: (-it.score, it.term.id))[:MATCHES]
