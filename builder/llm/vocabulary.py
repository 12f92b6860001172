"""Chooses the predicates to offer with a chunk, so that the schema converges instead of sprawling."""

import heapq
from collections.abc import Collection

from builder.store import relations
from builder.store.view import GraphView

OFFERED, OFFERED_CONFIRMED = 30, 20
_EDGES_A_NODE = 20


class Predicates:
    def __init__(self, view: GraphView) -> None:
        self._view, self._properties = view, relations.properties(view)
        self._stems = {it.id: _stem(it.label) for it in self._properties}

    def for_chunk(self, text: str, names: Collection[str]) -> list[str]:
        """Confirmed ones first. Of each sort, those that the text seems to use or its names and types have."""
        view, lowered = self._view, text.casefold()
        edges = view.outgoing(set(view.lookup(names).values()), ("type", "relation", "value"), _EDGES_A_NODE)
        edges += view.outgoing({it.object for it in edges if it.kind == "type"}, ("declaration",), _EDGES_A_NODE)
        nearby = {edge.predicate for edge in edges}

        def fit(it: relations.Property) -> tuple[int, int, str]:
            return -2 * (self._stems[it.id] in lowered) - (it.id in nearby), -it.mentions, it.id

        confirmed = heapq.nsmallest(OFFERED_CONFIRMED, (it for it in self._properties if it.confirmed), key=fit)
        chosen = [*confirmed, *heapq.nsmallest(OFFERED, self._properties, key=fit)]
        return list(dict.fromkeys(it.label for it in chosen))[:OFFERED]


def _stem(label: str) -> str:
    """Enough of the longest word to find it under another ending."""
    word = max(label.casefold().split() or [label], key=len)
    return word[: 5 if word.isascii() else 2]
