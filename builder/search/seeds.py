"""What each channel makes of the question, before any hop: vectors, BM25, and the names that it links."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from builder.search.grams import bare, search_terms
from builder.search.index.segment import Field, Floats, Ints
from builder.search.index.shelf import NOTHING, Hits, Shelf
from builder.search.linking import Link, outermost
from builder.search.scope import Scope
from builder.search.weights import START

Signals = dict[str, Floats]

SEEDS = 40
"""From each channel, unless more passages are asked for."""
_SATURATION, _LENGTH_EFFECT = 0.9, 0.7
"""BM25's k1 and b."""
_UNKNOWN_RARITY = 0.5
_USUAL_SPREAD, _PRIOR = 0.05, 20
"""A handful of chunks says little of how cosines vary, so their spread is pulled toward the usual one."""
_CODE, _IDENTIFIES = re.compile(r"\d{3}"), 3
"""A term with digits that so few chunks have is taken for an identifier."""
_MOST_REASONS = 5
_CLASS_WORTH = 0.1
"""Beside an entity's 1. A common noun that the question shares with a chunk is in its BM25 score already."""


def weighed(signals: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    return np.asarray(sum(weight * signals[name] for name, weight in weights.items() if name in signals), np.float64)


def chances(odds: Floats) -> Floats:
    """Softmax along the last axis."""
    shares = np.exp(odds - odds.max(axis=-1, keepdims=True, initial=-np.inf))
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def rarity(chunks: Shelf, counts: NDArray[np.number]) -> Floats:
    """1 for what a single chunk has, and near 0 for what all have."""
    return np.asarray(np.log1p(chunks.count / np.maximum(counts, 1)) / math.log1p(max(chunks.count, 1)))


class Pool:
    """Candidate chunks, in the order of their ids, so that sums over them do not depend on the index's layout."""

    def __init__(self, chunks: Shelf, *rows: Ints) -> None:
        self.ids, first = np.unique(chunks.ids(every := np.concatenate(rows)), return_index=True)
        self.rows: Ints = every[first]
        self._places = np.zeros(chunks.rows, np.int32)
        self._places[self.rows] = np.arange(1, len(self.rows) + 1)

    def __len__(self) -> int:
        return len(self.rows)

    def places(self, rows: Ints) -> NDArray[np.int32]:
        """-1 for a row that is not in the pool."""
        return self._places[rows] - 1

    def table(self, hits: Hits, features: int, values: Floats | None = None) -> Floats:
        """A feature a line and a chunk a column: 1 for a hit, or the hit's value."""
        places = self._places[hits.rows]
        kept = np.flatnonzero(places)
        table = np.zeros((features, len(self)))
        table[hits.features[kept], places[kept] - 1] = 1 if values is None else values[kept]
        return table

    def total(self, rows: Ints, values: Floats) -> Floats:
        return np.bincount(self._places[rows], values, len(self) + 1)[1:].astype(np.float64)


class Seeds:
    """A channel that is off is given nothing to work on: no terms, no vector or no links."""

    def __init__(
        self, scope: Scope, terms: list[str], vector: NDArray[np.float32] | None, links: list[Link], count: int
    ) -> None:
        self._scope, chunks = scope, scope.chunks
        self.found: dict[str, Ints] = {}
        """For each channel, the rows that it put forward."""
        self.terms = terms
        self._match_terms(list(dict.fromkeys(search_terms(" ".join(terms)))), count)
        self._closeness = None if vector is None else self._match_vector(vector, count)
        self._match_names(links, count)
        self.pool = Pool(chunks, *self.found.values())
        self._matches = self.matches(self.pool)
        self.wordiness = math.log(min(max(len(terms), 3), 10) / 6)
        """0 for a question of six terms."""
        # BM25 is sure when some chunk holds the whole question. One vector says less of a chunk the longer that is.
        self._sureness = self._coverage(self._matches).max(initial=0)
        self._dilution = min(max(_length(np.median(chunks.sizes(self.pool.rows))), 0), 1) if len(self.pool) else 0

    def best(self, rows: Ints, count: int) -> Ints:
        """Those of these rows in scope, cut to the best by vectors and BM25 if there are too many."""
        rows = self._scope.rows(rows)
        if len(rows) <= count:
            return rows
        rows = np.unique(rows)
        scores = self._bm25[rows] if self._closeness is None else self._bm25[rows] + self._standing(rows)
        return self._scope.chunks.best_of(rows, scores, count)

    def matches(self, pool: Pool) -> Floats:
        """Each term's part of each chunk's BM25 score."""
        return pool.table(self._term_hits, len(self.rarities), self._term_scores)

    def signals(self, pool: Pool, matches: Floats) -> Signals:
        vector = np.zeros(len(pool)) if self._closeness is None else self._standing(pool.rows)
        signals = {"vector": vector}
        if len(self.rarities):
            coverage = self._coverage(matches)
            signals |= {
                "vector_diluted": vector * self._sureness * self._dilution,
                "bm25": self._bm25[pool.rows],
                "bm25_share": self._bm25[pool.rows] / self._best_bm25 * self._sureness,
                "coverage": coverage,
                "identifier": (matches[self._identifiers] > 0).any(axis=0) * 1.0,
                "complete": coverage**4,
                "complete_long": coverage**4 * self.wordiness,
                "length": _length(self._scope.chunks.sizes(pool.rows)) * self._sureness,
            }
        topics = pool.table(self._topic_hits, len(self._topics))
        return signals | {
            "about": topics.max(axis=0, initial=0),
            "about_long": (topics * self._topic_length[:, None]).max(axis=0, initial=0),
            "about_spread": (topics * self._topic_spread[:, None]).max(axis=0, initial=0),
            "named": pool.total(self._name_hits.rows, self._name_scores),
        }

    def start(self) -> tuple[Signals, Floats]:
        """The signals of the seeds, and the chance that each is where the answer starts."""
        signals = self.signals(self.pool, self._matches)
        return signals, chances(weighed(signals, START))

    def reasons(self, rows: Ints) -> dict[int, list[str]]:
        """For each of these chunks, the channels that put it forward, and the question's names that it has."""
        found: dict[int, list[str]] = {row: [] for row in rows.tolist()}
        for channel in ("vector", "lexical"):
            for row in found.keys() & self.found.get(channel, NOTHING).tolist():
                found[row].append(channel)
        wanted = np.zeros(self._scope.chunks.rows, bool)
        wanted[rows] = True
        for role, hits, labels in (("about", self._topic_hits, self._topics), ("names", self._name_hits, self._names)):
            here = wanted[hits.rows]
            for place, row in zip(hits.features[here].tolist(), hits.rows[here].tolist(), strict=True):
                if not {f"about: {labels[place]}", f"{role}: {labels[place]}"}.intersection(found[row]):
                    found[row].append(f"{role}: {labels[place]}")
        return {row: path[:_MOST_REASONS] for row, path in found.items()}

    def _coverage(self, matches: Floats) -> Floats:
        """The share of the question's terms, by rarity, that each chunk has. A term that none has counts too."""
        whole = np.where(self.rarities > 0, self.rarities, _UNKNOWN_RARITY).sum()
        return np.asarray(self.rarities @ (matches > 0) / (whole or 1))

    def _match_terms(self, terms: list[str], count: int) -> None:
        chunks = self._scope.chunks
        self._term_hits = hits = chunks.look_up(Field.TERM, terms)
        holders = np.bincount(hits.features, minlength=len(terms))
        # Vectors can hardly tell one serial or ticket number from another.
        self._identifiers = (holders <= _IDENTIFIES) & np.array([bool(_CODE.search(term)) for term in terms], bool)
        # Inverse document frequency over its highest value, so that the weights hold at any size of collection.
        self.rarities: Floats = np.log1p((chunks.count - holders + 0.5) / (holders + 0.5)) * (holders > 0)
        self.rarities /= math.log1p(max(chunks.count, 1))
        damping = hits.sizes * (_SATURATION * _LENGTH_EFFECT / max(chunks.mean_size, 1))
        damping += hits.weights + _SATURATION * (1 - _LENGTH_EFFECT)
        self._term_scores = (self.rarities * (_SATURATION + 1))[hits.features] * hits.weights / damping
        self._bm25 = np.bincount(hits.rows, self._term_scores, chunks.rows).astype(np.float64, copy=False)
        best = self.found["lexical"] = self._best_in_scope(self._bm25, count, 0.0) if terms else NOTHING
        self._best_bm25 = self._bm25[best[0]] if len(best) else 1.0

    def _match_vector(self, vector: NDArray[np.float32], count: int) -> Floats:
        chunks = self._scope.chunks
        cosines = chunks.similarities(vector)
        live = cosines if chunks.count == chunks.rows else cosines[cosines > -np.inf]
        mean = live.mean()
        variance = (np.einsum("i,i", live, live) - len(live) * mean**2 + _PRIOR * _USUAL_SPREAD**2) / (
            len(live) + _PRIOR
        )
        self._mean, self._spread = round(mean, 5), round(math.sqrt(variance), 5)  # a sum's order moves its last bits
        self.found["vector"] = self._best_in_scope(cosines, count, -np.inf)
        return cosines

    def _standing(self, rows: Ints) -> Floats:
        """Cosines in standard deviations above the collection's mean, which makes models comparable."""
        assert self._closeness is not None
        return np.asarray((self._closeness[rows] - self._mean) / self._spread)

    def _match_names(self, links: list[Link], count: int) -> None:
        chunks = self._scope.chunks
        keys = [(it, key) for it in links for key in _topic_keys(it)]
        holders = np.bincount(chunks.look_up(Field.ABOUT, [key for _, key in keys]).features, minlength=len(keys))
        widest = outermost([it for (it, _), held in zip(keys, holders, strict=True) if held])
        topics = [(it, key, held) for (it, key), held in zip(keys, holders, strict=True) if held and it in widest]
        self._topic_hits = chunks.look_up(Field.ABOUT, [key for _, key, _ in topics])
        self._topics = [it.labels[0].text for it, _, _ in topics]
        self._topic_length = np.array([min(len(it.key.encode()), 16) / 16 for it, _, _ in topics])
        self._topic_spread = np.log(np.array([held for _, _, held in topics], np.float64))

        labels = dict.fromkeys(label for it in outermost(links) for label in it.labels)
        names = [(label, name) for label in labels for name in label.names]
        self._name_hits = hits = chunks.look_up(Field.NAME, [name for _, name in names])
        self._names = [label.text for label, _ in names]
        owners = np.unique([label.node for label, _ in names], return_inverse=True)[1]
        holders = np.bincount(owners[hits.features], minlength=len(names))[owners]
        worth = rarity(chunks, holders) * [1.0 if label.kind == "entity" else _CLASS_WORTH for label, _ in names]
        self._name_scores = worth[hits.features]
        self.asked = {bare(name) for it in links for label in it.labels for name in label.names}
        """The keys of everything that the question names."""
        named = np.bincount(hits.rows, self._name_scores, chunks.rows).astype(np.float64, copy=False)
        self.found["about"] = self.best(self._topic_hits.rows, count)
        self.found["names"] = (
            self._best_in_scope(named, count // 2 if len(self.rarities) else count, 0) if names else NOTHING
        )

    def _best_in_scope(self, scores: Floats, count: int, above: float) -> Ints:
        inside = self._scope.inside
        return self._scope.chunks.best(scores if inside is None else np.where(inside, scores, above), count, above)


def _length(terms: Any) -> Any:
    """0 for a chunk of one short paragraph."""
    return np.log(terms + 10.0) - 4


def _topic_keys(link: Link) -> list[str]:
    """A loose link is too unsure to claim that a whole document is what the question is about."""
    return sorted({link.key, *(bare(name) for label in link.labels for name in label.names)}) if link.key else []
