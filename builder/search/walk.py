"""Personalised PageRank over chunks, by forward push: the best chunks pass their mass on along their names.

A step is likelier along a rarer name, most of all to a chunk that is about that name, and to a chunk that covers the
part of the question that the walk has not covered yet. The walk stops more readily the less of the question is left.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from msgspec import Struct

from builder.language.evidence import Evidence
from builder.search.grams import bare, grams, sentence_starts, stems
from builder.search.index.segment import LARGEST_WEIGHT, Field, Floats, Ints
from builder.search.index.shelf import Hits
from builder.search.scope import Scope
from builder.search.seeds import Pool, Seeds, Signals, rarity, weighed
from builder.search.weights import STEP, STOP
from builder.store.search import chunk_texts

WIDTH, DEPTH = 3, 2
"""How many chunks push at each step, and how many steps are taken."""
_NEIGHBOURS = 150
"""By each kind of tie."""
_HUB = 500
"""A name that more chunks mention ties none of them together."""
_HALF = 0.45


class Anchor(Struct, frozen=True):
    """A chunk that pushes, with the mass that it has and the chunks by which the walk came to it, itself last."""

    mass: float
    trail: tuple[int, ...]
    via: tuple[str, ...] = ()
    """The name behind each step of the trail."""


class Name(Struct, gc=False):
    """A node that an anchor mentions."""

    anchor: int
    spelling: str
    names: tuple[str, ...]
    is_entity: bool
    is_topic: bool
    is_asked: bool
    is_object: bool
    """Of a relation that the anchor states."""
    is_near: bool
    """In the anchor's sentence that has most of the question."""


class Step:
    """One push from several anchors. Its tables have a line for each anchor and a column for each chunk of its pool."""

    def __init__(self, scope: Scope, seeds: Seeds, anchors: list[Anchor]) -> None:
        self.anchors, self._chunks = anchors, scope.chunks
        rows = np.array([anchor.trail[-1] for anchor in anchors])
        self._names = _names(scope, seeds, rows)
        self._find_neighbours()
        trails = np.array([anchor.trail for anchor in anchors])
        ties = (self._topics.rows, self._sharing, self._like_rows)
        self.pool = Pool(scope.chunks, seeds.pool.rows, trails.ravel(), *(seeds.best(it, _NEIGHBOURS) for it in ties))
        self.signals, self.stop_signals = self._question_signals(seeds, self.pool.places(trails))
        self.signals |= self._name_signals()
        self.signals["same_topic_long"] = self.signals["same_topic"] * seeds.dilution
        odds = weighed(self.signals, STEP)
        np.put_along_axis(odds, self.pool.places(trails), -np.inf, axis=1)
        stop = weighed(self.stop_signals, STOP)[:, None]
        highest = np.maximum(odds.max(axis=1, keepdims=True), stop)
        odds = np.exp(odds - highest)
        chances = odds / (odds.sum(axis=1, keepdims=True) + np.exp(stop - highest))
        self.pushed: Floats = chances * np.array([[anchor.mass] for anchor in anchors])

    def next_anchors(self) -> list[Anchor]:
        best = np.argsort(-self.pushed, axis=None, kind="stable")[:WIDTH].tolist()
        return [it for it in (self.follow(*divmod(at, len(self.pool))) for at in best) if it.mass > 0]

    def follow(self, anchor: int, place: int) -> Anchor:
        """Where this step leads from an anchor to a chunk."""
        start, ties = self.anchors[anchor], self._ties[self._bounds[anchor] : self._bounds[anchor + 1], place]
        name = self._names[self._bounds[anchor] + int(ties.argmax())].spelling if ties.any() else ""
        return Anchor(float(self.pushed[anchor, place]), (*start.trail, int(self.pool.rows[place])), (*start.via, name))

    def _find_neighbours(self) -> None:
        names = self._names
        self._bounds = np.searchsorted([name.anchor for name in names], np.arange(len(self.anchors) + 1)).tolist()
        self._mentions = self._look_up(
            Field.NAME, [(at, key) for at, it in enumerate(names) for key in _keys(it)], _HUB
        )
        self._topics = self._look_up(Field.ABOUT, [(at, bare(key)) for at, it in enumerate(names) for key in it.names])
        holders = np.bincount(self._mentions.features, minlength=len(names))
        self._rarity = rarity(self._chunks, np.where(holders, holders - 1, _HUB))
        entities = np.array([it.is_entity or it.is_topic for it in names], bool)
        near = np.array([it.is_near for it in names], bool)
        self._sharing = self._mentions.rows[
            ((holders <= 20) & entities | (holders <= 4) | (holders <= 60) & near)[self._mentions.features]
        ]

        pieces = dict.fromkeys((it.anchor, piece) for it in names if it.is_entity for piece in grams(it.spelling))
        self._pieces = self._chunks.look_up(
            Field.GRAM, [piece for _, piece in pieces], max(_HUB, self._chunks.count // 50)
        )
        self._piece_anchors = np.array([anchor for anchor, _ in pieces], np.int64)[self._pieces.features]
        pairs, back = np.unique(self._pieces.rows * WIDTH + self._piece_anchors, return_inverse=True)
        self._like_rows = pairs[np.bincount(back, self._pieces.weights) > _HALF * LARGEST_WEIGHT] // WIDTH

    def _look_up(self, field: Field, keys: list[tuple[int, str]], most: int | None = None) -> Hits:
        """Hits whose features are the numbers that go with the keys."""
        hits = self._chunks.look_up(field, [key for _, key in keys], most)
        return Hits(np.array([at for at, _ in keys], np.int64)[hits.features], hits.rows, hits.weights, hits.sizes)

    def _question_signals(self, seeds: Seeds, trails: Ints) -> tuple[Signals, Signals]:
        matches = seeds.matches(self.pool)
        signals = seeds.signals(self.pool, matches)
        uncovered = (matches[:, trails].max(axis=2) == 0).T
        about, ones = signals["about"], np.ones(len(trails))
        signals["new"] = uncovered @ matches
        stop = {"always": ones, "second": ones * (trails.shape[1] - 1), "about": about[trails[:, -1]]}
        if len(matches):
            # A question of few words seldom asks for two things.
            stop["words"] = ones * seeds.wordiness
            stop["uncovered"] = np.minimum(uncovered @ seeds.rarities, 3)
        return signals, stop

    def _name_signals(self) -> Signals:
        names, pool = self._names, self.pool
        mentions, topics = pool.table(self._mentions, len(names)), pool.table(self._topics, len(names))
        flags = np.array(
            [(it.is_entity, it.is_topic, it.is_asked, it.is_object, it.is_near) for it in names], bool
        ).reshape(-1, 5)
        entity, topic, asked, related, near = flags.T
        onward = ~topic & ~asked
        self._ties = (mentions + 2 * topics) * (self._rarity * (1 + entity) * (1 + onward))[:, None]

        def strongest(table: Floats, strengths: Floats) -> Floats:
            scaled = table * strengths[:, None]
            return np.array([scaled[a:b].max(axis=0, initial=0) for a, b in pairwise(self._bounds)])

        shares = self._pieces.weights / LARGEST_WEIGHT
        telling = rarity(self._chunks, np.bincount(self._pieces.features))[self._pieces.features]
        own = [self._piece_anchors == anchor for anchor in range(len(self.anchors))]
        like = np.array([pool.total(self._pieces.rows[it], shares[it]) for it in own])
        like_rare = np.array([pool.total(self._pieces.rows[it], (shares * telling)[it]) for it in own])
        same = strongest(topics, topic * 1.0)
        return {
            "leads_to": strongest(topics, onward * 1.0),
            "leads_to_rare": strongest(topics, onward * self._rarity),
            "leads_to_object": strongest(topics, (onward & related) * 1.0),
            "leads_to_near": strongest(topics, (onward & near) * 1.0),
            "leads_back": strongest(mentions, topic * ~asked * 1.0) * (1 - same),
            "shared": strongest(mentions, onward * entity * self._rarity**2),
            "shared_class": strongest(mentions, onward * ~entity * self._rarity**2),
            "topic": like**2 * (1 - same),
            "topic_rare": like * like_rare * (1 - same),
            "same_topic": same,
        }


def walk(scope: Scope, seeds: Seeds, chances: Floats) -> list[Step]:
    best = np.argsort(-chances, kind="stable")[:WIDTH].tolist()
    anchors = [Anchor(float(chances[at]), (int(seeds.pool.rows[at]),)) for at in best]
    steps: list[Step] = []
    while anchors and len(steps) < DEPTH:
        steps.append(Step(scope, seeds, anchors))
        anchors = steps[-1].next_anchors()
    return steps


def _best_sentence(text: str, wanted: list[str]) -> str:
    """A word counts for less the more of the text's sentences have it."""
    sentences = [text[start:end] for start, end in pairwise([*sentence_starts(text), len(text)])]
    lowered = [sentence.lower() for sentence in sentences]
    scores = [0.0] * len(sentences)
    for stem in wanted:
        holders = [at for at, sentence in enumerate(lowered) if stem in sentence]
        for at in holders:
            scores[at] += 1 / len(holders) ** 0.5
    return sentences[scores.index(max(scores))] if any(scores) else ""


def _keys(name: Name) -> list[str]:
    """Others speak of "Mercury (planet)" as Mercury."""
    return sorted({*name.names, *map(bare, name.names)}) if name.is_topic else list(name.names)


def _names(scope: Scope, seeds: Seeds, rows: Ints) -> list[Name]:
    """The nodes that each of these chunks mentions, by chunk. A hidden name is no node, and leads nowhere."""
    ids = scope.chunks.ids(rows).tolist()
    units = scope.view.tables.units(set(ids))
    evidence: list[Evidence] = [units[chunk].evidence for chunk in ids]
    mentions = {
        (anchor, it.name): it
        for anchor, found in enumerate(evidence)
        for it in reversed(found.mentions)
        if it.kind != "property" and it.role != "implied"
    }
    keys = [key for _, key in mentions]
    hits = scope.labels.look_up(Field.NAME, keys)
    groups: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for place, row, size in zip(hits.features.tolist(), hits.rows.tolist(), hits.weights.tolist(), strict=True):
        groups[keys[place]] = scope.label(row).names if size > 1 else (keys[place],)
    texts = chunk_texts(scope.view, set(ids))
    nearest = [_best_sentence(texts[chunk], stems(seeds.terms)) for chunk in ids]
    objects = [{it.object for it in found.statements if it.kind == "relation"} for found in evidence]
    return [
        Name(
            anchor,
            it.spelling,
            groups[key],
            it.kind == "entity",
            it.role == "about",
            bare(key) in seeds.asked,
            key in objects[anchor],
            it.spelling in nearest[anchor],
        )
        for (anchor, key), it in mentions.items()
        if groups[key]
    ]
