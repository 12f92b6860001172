"""Keeps what reads the whole graph, such as the class tree, until the graph changes."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from builder.store import decisions, jobs
from builder.store.view import GraphView

T = TypeVar("T")

REST = 10.0
"""While a job commits version after version, a result serves for this many times as long as it took to make."""
_WRITING = ("build", "ingest", "relations")


class Kept(Generic[T]):
    """It is behind only while such a job is open, and never behind a person's decision."""

    _value: T

    def __init__(self, make: Callable[[GraphView], T]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._version, self._decided, self._serves_until = -1, (0, 0), 0.0

    def of(self, view: GraphView, *, current: bool = False) -> T:
        with self._lock:
            if self._version != view.collection.version and (current or not self._still_serves(view)):
                start = time.monotonic()
                self._value = self._make(view)
                self._serves_until = time.monotonic() + (time.monotonic() - start) * REST
                self._version = view.collection.version
                self._decided = decisions.made_and_undone(view.connection, view.collection.id)
            return self._value

    def _still_serves(self, view: GraphView) -> bool:
        connection, collection = view.connection, view.collection.id
        return (
            time.monotonic() < self._serves_until
            and any(job.kind in _WRITING and job.finished is None for job in jobs.latest(connection, collection))
            and decisions.made_and_undone(connection, collection) == self._decided
        )
