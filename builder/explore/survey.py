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
        self.outline, self.connections = Outline(), Connections()
        self._best_rows, self._rows_changed = Counter[str](), 0

    def update(self, view: GraphView, change: Change) -> None:
        patch, sizes = explore.patch(view, None if change.everything else change.nodes, ["class"]), view.rows.sizes()
        self._rows_changed += sum(map(is_row, change.nodes))
        if change.everything or self._rows_changed * _ROWS_A_CHANGE > sizes.total():
            self._best_rows, self._rows_changed = explore.best_connected_rows(view), 0
        self.outline.update(patch, sizes, view.counts().entities)
        self.connections.update(patch, self._best_rows + sizes)
