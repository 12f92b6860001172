"""Keeps a summary of a whole graph in memory, and current at the cost of what changes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Generic, Protocol, TypeVar

from builder.store import changes
from builder.store.changes import Change, Mark
from builder.store.view import GraphView


class Summary(Protocol):
    def update(self, view: GraphView, change: Change) -> None:
        """Only a new summary is told that everything has changed."""


S = TypeVar("S", bound=Summary)


class Following(Generic[S]):
    """The graph is read whole on first use, and whenever the change feed says so. Threads take turns."""

    def __init__(self, open_view: Callable[[], AbstractContextManager[GraphView]], make: Callable[[], S]) -> None:
        self._open_view, self._make, self._turn = open_view, make, threading.Lock()
        self._summary: S | None = None
        self._mark = Mark(0, 0)

    @contextmanager
    def current(self) -> Iterator[tuple[GraphView, S]]:
        """A snapshot of the database and the summary that equals it."""
        # Opened after the wait for the turn, or the summary could be ahead of the snapshot.
        with self._turn, self._open_view() as view:
            if self._summary is None or self._mark != changes.mark(view.connection, view.collection):
                self._summary = self._advance(view)
            yield view, self._summary

    def _advance(self, view: GraphView) -> S:
        summary, self._summary = self._summary, None  # one that fails halfway is not kept
        if summary is None or (change := changes.after(view.connection, view.collection, self._mark)).everything:
            summary, change = self._make(), Change(everything=True)
        summary.update(view, change)
        self._mark = changes.mark(view.connection, view.collection)
        return summary
