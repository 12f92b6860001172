"""How many edges meet at each node."""

from collections import Counter
from itertools import chain

from builder.explore.ranking import Ranking
from builder.store import explore
from builder.store.view import GraphView


class Connections:
    def __init__(self) -> None:
        self.ranking = Ranking()
        """Of the nodes that have any."""
        self._ends: dict[str, tuple[str, ...]] = {}
        self._of_rows = Counter[str]()

    def update(self, view: GraphView, ids: set[str] | None, of_rows: Counter[str]) -> set[str]:
        """Reads the edges of these nodes, or with None of all, and returns the nodes whose count has moved.

        `of_rows` is what database rows add to each node, in all.
        """
        gone = {key: self._ends.pop(key) for key in ids or () if key in self._ends}
        come = explore.ends(view, ids, explore.DRAWN)
        self._ends |= come
        deltas = _touches(come)
        deltas.subtract(_touches(gone))
        if of_rows != self._of_rows:
            deltas.update(of_rows)
            deltas.subtract(self._of_rows)
            self._of_rows = of_rows
        moved = {key for key, delta in deltas.items() if delta}
        for key in moved:
            self.ranking.put(key, self.count(key) + deltas[key] or None)
        return moved

    def count(self, key: str) -> int:
        return self.ranking.scores.get(key, 0)

    def joins(self, first: str, second: str) -> bool:
        return second in self._ends.get(first, ()) or first in self._ends.get(second, ())


def _touches(ends: dict[str, tuple[str, ...]]) -> Counter[str]:
    found = Counter({key: len(its) for key, its in ends.items()})
    found.update(chain.from_iterable(ends.values()))
    return found
