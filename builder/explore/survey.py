"""What the tree and the pictures need to know of the whole graph."""

from collections import Counter

from builder.explore.connections import Connections
from builder.explore.outline import Outline
from builder.store import explore
from builder.store.changes import Change
from builder.store.plans import is_row
from builder.store.view import GraphView

_ROWS_A_CHANGE = 20
"""Ranking database rows reads all their links, so it waits until one row in so many has changed."""


class Survey:
    def __init__(self) -> None:
        self.outline = Outline()
        self._connections: Connections | None = None
        self._best_rows, self._rows_changed = Counter[str](), 0

    def update(self, view: GraphView, change: Change) -> None:
        patch, sizes = explore.patch(view, None if change.everything else change.nodes, ["class"]), view.rows.sizes()
        self.outline.update(patch, sizes, view.counts().entities)
        if self._connections:
            self._rank_rows(view, set(filter(is_row, change.nodes)), sizes.total())
            self._connections.update(view, patch.ids, self._best_rows + sizes)

    def connections(self, view: GraphView) -> Connections:
        """Counted for the first picture, and followed from then on. The tree needs none."""
        if not self._connections:
            counted, self._best_rows = Connections(), explore.best_connected_rows(view)
            counted.update(view, None, self._best_rows + view.rows.sizes())
            self._connections = counted
        return self._connections

    def _rank_rows(self, view: GraphView, changed: set[str], total: int) -> None:
        self._rows_changed += len(changed)
        if self._rows_changed * _ROWS_A_CHANGE > total:
            self._best_rows, self._rows_changed = explore.best_connected_rows(view), 0
        ranked = changed.intersection(self._best_rows)
        for key in ranked - view.rows.stored.existing(ranked):
            del self._best_rows[key]
