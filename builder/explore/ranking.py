"""Nodes in the order of a score that keeps moving."""

import heapq
from collections import defaultdict


class Ranking:
    """Scores are counts, so few are distinct, and nothing needs sorting until the best are asked for."""

    def __init__(self) -> None:
        self.scores: dict[str, int] = {}
        self._with_score: defaultdict[int, set[str]] = defaultdict(set)

    def put(self, key: str, score: int | None) -> None:
        """None takes it out."""
        if (old := self.scores.pop(key, None)) is not None:
            self._with_score[old].remove(key)
            if not self._with_score[old]:
                del self._with_score[old]
        if score is not None:
            self.scores[key] = score
            self._with_score[score].add(key)

    def best(self, limit: int) -> list[str]:
        """The highest scores first, and equal ones by key."""
        found: list[str] = []
        for score in heapq.nlargest(limit, self._with_score):
            found += heapq.nsmallest(limit - len(found), self._with_score[score])
        return found
