"""Personalised PageRank over chunks, by forward push: the best chunks pass their mass on along their names.

A step is likelier along a rarer name, most of all to a chunk that is about that name, and to a chunk that covers the
part of the question that the walk has not covered yet. The walk stops more readily the less of the question is left.
"""

import numpy as np
from msgspec import Struct

from builder.search.index.segment import Floats, Ints
from builder.search.scope import Scope
from builder.search.seeds import Pool, Seeds, Signals, chances, weighed
from builder.search.ties import Ties
from builder.search.weights import STEP, STOP

WIDTH, DEPTH = 3, 2
"""How many chunks push at each step, and how many steps are taken."""
_NEIGHBOURS = 150
"""By each kind of tie."""


class Anchor(Struct, frozen=True):
    """A chunk that pushes, with the mass that it has and the chunks by which the walk came to it, itself last."""

    mass: float
    trail: tuple[int, ...]
    via: tuple[str, ...] = ()
    """The name behind each step of the trail."""


class Step:
    """One push from several anchors. Its tables have a line for each anchor and a column for each chunk of its pool."""

    def __init__(self, scope: Scope, seeds: Seeds, anchors: list[Anchor]) -> None:
        self.anchors, trails = anchors, np.array([anchor.trail for anchor in anchors])
        self._ties = Ties(scope, seeds, trails[:, -1])
        neighbours = (seeds.best(rows, _NEIGHBOURS) for rows in self._ties.neighbours())
        self.pool = Pool(scope.chunks, seeds.pool.rows, trails.ravel(), *neighbours)
        visited = self.pool.places(trails).astype(np.int64)
        self.signals, self.stop_signals = _question_signals(seeds, self.pool, visited)
        self.signals |= self._ties.signals(self.pool)
        odds = np.column_stack([weighed(self.signals, STEP), weighed(self.stop_signals, STOP)])
        np.put_along_axis(odds, visited, -np.inf, axis=1)
        self.pushed: Floats = chances(odds)[:, :-1] * np.array([[anchor.mass] for anchor in anchors])

    def next_anchors(self) -> list[Anchor]:
        best = np.argsort(-self.pushed, axis=None, kind="stable")[:WIDTH].tolist()
        return [it for it in (self.follow(*divmod(at, len(self.pool))) for at in best) if it.mass > 0]

    def follow(self, anchor: int, place: int) -> Anchor:
        """Where this step leads from an anchor to a chunk."""
        start, row = self.anchors[anchor], int(self.pool.rows[place])
        name = self._ties.strongest_name(anchor, row)
        return Anchor(float(self.pushed[anchor, place]), (*start.trail, row), (*start.via, name))


def walk(scope: Scope, seeds: Seeds, start: Floats) -> list[Step]:
    best = np.argsort(-start, kind="stable")[:WIDTH].tolist()
    anchors = [Anchor(float(start[at]), (int(seeds.pool.rows[at]),)) for at in best]
    steps = [Step(scope, seeds, anchors)] if anchors else []
    while 0 < len(steps) < DEPTH and (anchors := steps[-1].next_anchors()):
        steps.append(Step(scope, seeds, anchors))
    return steps


def _question_signals(seeds: Seeds, pool: Pool, visited: Ints) -> tuple[Signals, Signals]:
    """For stepping to each chunk, and for stopping."""
    matches = seeds.matches(pool)
    signals = seeds.signals(pool, matches)
    uncovered, ones = (matches[:, visited].max(axis=2) == 0).T, np.ones(len(visited))
    signals["new"] = uncovered @ matches  # BM25, for the terms that no chunk of the trail has
    stop = {"always": ones, "second": ones * (visited.shape[1] - 1), "about": signals["about"][visited[:, -1]]}
    if len(matches):
        stop["words"] = ones * seeds.wordiness  # a question of few words seldom asks for two things
        stop["uncovered"] = np.minimum(uncovered @ seeds.rarities, 3)
    return signals, stop
