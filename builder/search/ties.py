"""The ties from a few chunks to others, through the names that they mention."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from builder.search.grams import bare, grams, sentence_starts, stems
from builder.search.index.segment import LARGEST_WEIGHT, Field, Floats, Ints
from builder.search.index.shelf import Hits
from builder.search.scope import Scope
from builder.search.seeds import Pool, Seeds, Signals, rarity
from builder.store.search import chunk_texts

_HUB = 500
"""A name that more chunks mention ties none of them together."""
_FOLLOWED_NEAR, _FOLLOWED_ENTITY, _FOLLOWED_CLASS = 60, 20, 4
"""The chunks that mention a name become candidates if there are at most this many."""
_ALIKE = 0.45
"""A chunk also becomes a candidate if this share of its topic is among the words of the names."""


class _Name(Struct, gc=False):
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

    @property
    def keys(self) -> list[str]:
        """Others speak of "Mercury (planet)" as Mercury."""
        return sorted({*self.names, *map(bare, self.names)}) if self.is_topic else list(self.names)


class _Cells:
    """The hits that fall in a pool. They make tables with an anchor a line and a chunk a column."""

    def __init__(self, pool: Pool, hits: Hits, anchor_of: Ints, anchors: int) -> None:
        places = pool.places(hits.rows)
        kept = np.flatnonzero(places >= 0)
        self._features, self._weights, self._shape = hits.features[kept], hits.weights[kept], (anchors, len(pool))
        self._cells = anchor_of[self._features] * len(pool) + places[kept]

    def strongest(self, strengths: Floats) -> Floats:
        """In each cell, the highest strength among its features."""
        table = np.zeros(self._shape)
        np.maximum.at(table.ravel(), self._cells, strengths[self._features])
        return table

    def shares(self, worths: Floats) -> Floats:
        """In each cell, the sum of its features' worths, each by its share of the chunk's topic."""
        table = np.zeros(self._shape)
        np.add.at(table.ravel(), self._cells, self._weights / LARGEST_WEIGHT * worths[self._features])
        return table


class Ties:
    def __init__(self, scope: Scope, seeds: Seeds, anchors: Ints) -> None:
        self._chunks = chunks = scope.chunks
        self._names = names = _names(scope, seeds, anchors)
        self._anchors, self._anchor_of = len(anchors), np.array([it.anchor for it in names], np.int64)
        flags = [(it.is_entity, it.is_topic, it.is_asked, it.is_object, it.is_near) for it in names]
        self._entity, self._topic, asked, self._object, self._near = np.array(flags, bool).reshape(-1, 5).T
        self._onward = ~self._topic & ~asked

        self._mentions = self._look_up(Field.NAME, [(at, key) for at, it in enumerate(names) for key in it.keys], _HUB)
        self._topics = self._look_up(Field.ABOUT, [(at, bare(key)) for at, it in enumerate(names) for key in it.names])
        self._holders = np.bincount(self._mentions.features, minlength=len(names))
        self._rarity = rarity(chunks, np.where(self._holders, self._holders - 1, _HUB))
        self._worth = self._rarity * (1 + self._entity) * (1 + self._onward)
        pieces = dict.fromkeys((it.anchor, piece) for it in names if it.is_entity for piece in grams(it.spelling))
        self._pieces = chunks.look_up(Field.GRAM, [piece for _, piece in pieces], max(_HUB, chunks.count // 50))
        self._anchor_of_piece = np.array([anchor for anchor, _ in pieces], np.int64)

    def neighbours(self) -> list[Ints]:
        """The chunks that are about a name, that share a rare one, and whose topic is spelled much like one."""
        kinds = [self._near, self._entity | self._topic]
        followed = self._holders <= np.select(kinds, [_FOLLOWED_NEAR, _FOLLOWED_ENTITY], _FOLLOWED_CLASS)
        return [self._topics.rows, self._mentions.rows[followed[self._mentions.features]], self._alike()]

    def signals(self, pool: Pool) -> Signals:
        """An anchor a line and a chunk a column. Only names that are new to the question lead onward."""
        mentions, topics = (
            _Cells(pool, hits, self._anchor_of, self._anchors) for hits in (self._mentions, self._topics)
        )
        pieces = _Cells(pool, self._pieces, self._anchor_of_piece, self._anchors)
        onward, same = self._onward * 1.0, topics.strongest(self._topic * 1.0)
        telling = rarity(self._chunks, np.bincount(self._pieces.features))
        alike = pieces.shares(np.ones(len(telling))) * (1 - same)
        return {
            # The chunk is about a name that the anchor mentions.
            "leads_to": topics.strongest(onward),
            "leads_to_rare": topics.strongest(onward * self._rarity),
            "leads_to_object": topics.strongest(onward * self._object),
            "leads_to_near": topics.strongest(onward * self._near),
            # Both mention it.
            "shared": mentions.strongest(onward * self._entity * self._rarity**2),
            "shared_class": mentions.strongest(onward * ~self._entity * self._rarity**2),
            # The chunk's topic is spelled much like it: Frank Tuttle, Frank W. Tuttle.
            "topic": alike**2,
            "topic_rare": alike * pieces.shares(telling),
            "same_topic": same,
        }

    def strongest_name(self, anchor: int, row: int) -> str:
        """What ties an anchor most to a chunk; empty if nothing does."""
        mentioned, is_topic = np.zeros((2, len(self._names)))
        mentioned[self._mentions.features[self._mentions.rows == row]] = 1
        is_topic[self._topics.features[self._topics.rows == row]] = 1
        strengths = (mentioned + 2 * is_topic) * self._worth * (self._anchor_of == anchor)
        return self._names[int(strengths.argmax())].spelling if strengths.any() else ""

    def _alike(self) -> Ints:
        hits, enough = self._pieces, _ALIKE * LARGEST_WEIGHT
        likely = np.flatnonzero(np.bincount(hits.rows, hits.weights)[hits.rows] > enough)  # by all anchors together
        ties = hits.rows[likely] * self._anchors + self._anchor_of_piece[hits.features[likely]]
        pairs, back = np.unique(ties, return_inverse=True)
        return pairs[np.bincount(back, hits.weights[likely]) > enough] // self._anchors

    def _look_up(self, field: Field, keys: list[tuple[int, str]], most: int | None = None) -> Hits:
        """Hits whose features are the numbers that go with the keys."""
        hits = self._chunks.look_up(field, [key for _, key in keys], most)
        return Hits(np.array([at for at, _ in keys], np.int64)[hits.features], hits.rows, hits.weights, hits.sizes)


def _names(scope: Scope, seeds: Seeds, anchors: Ints) -> list[_Name]:
    """By anchor. A hidden name is no node, and leads nowhere."""
    ids = scope.chunks.ids(anchors).tolist()
    units, texts = scope.view.tables.units(set(ids)), chunk_texts(scope.view, set(ids))
    groups = _groups(scope, list({it.name for unit in units.values() for it in unit.evidence.mentions}))
    names = []
    for anchor, chunk in enumerate(ids):
        evidence, nearest = units[chunk].evidence, _best_sentence(texts[chunk], stems(seeds.terms))
        objects = {it.object for it in evidence.statements if it.kind == "relation"}
        for key, it in {it.name: it for it in reversed(evidence.mentions)}.items():
            if it.kind != "property" and it.role != "implied" and key in groups:
                kinds = (it.kind == "entity", it.role == "about", bare(key) in seeds.asked)
                names.append(_Name(anchor, it.spelling, groups[key], *kinds, key in objects, it.spelling in nearest))
    return names


def _groups(scope: Scope, names: list[str]) -> dict[str, tuple[str, ...]]:
    """For each name that stands for a node, all the node's names."""
    hits = scope.labels.look_up(Field.NAME, names)
    found = zip(hits.features.tolist(), hits.rows.tolist(), hits.weights.tolist(), strict=True)
    return {names[at]: scope.label(row).names if size > 1 else (names[at],) for at, row, size in found}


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
