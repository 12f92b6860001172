"""Keeps a collection's index at the version of the snapshot that a search reads."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from builder.search.index import cache, updates
from builder.search.index.cache import Index
from builder.search.index.reloader import Reloader
from builder.store.changes import Change
from builder.store.view import GraphView

UNSAVED_IDS = 2000
"""Changes are held in memory up to this many ids, which is also the most that a new process has to read again."""
SMALL = 20_000
"""An index of so many chunks and labels is read in about half a second, so a search waits for it."""
_SLOW_CHUNKS = 10_000

log = logging.getLogger(__name__)


class Follower:
    """Safe to share between threads. Several processes may share one folder."""

    def __init__(
        self, open_view: Callable[[], AbstractContextManager[GraphView]], folder: Path, reloader: Reloader
    ) -> None:
        self._open_view, self._folder, self.reloader = open_view, folder, reloader
        self._index: Index | None = None
        self._turn = threading.Lock()

    @contextmanager
    def snapshot(self) -> Iterator[tuple[GraphView, Index]]:
        """A view of the database and an index, both of the same version."""
        if (index := self._index) and not index.stale:
            with self._open_view() as view:
                if view.collection.version == index.mark.version:
                    yield view, index
                    return
        with ExitStack() as opened:
            with self._turn:
                view, self._index = current = self._in_memory(opened) or self._on_disk(opened)
            yield current

    def refresh(self) -> None:
        """If this machine has a saved index that is far behind, does now what the next search would wait for."""
        if saved := cache.load(self._folder):
            with self._open_view() as view:
                is_near = _is_near(view, saved, updates.missed(view, saved))
            if not is_near and self.reloader.keep_going():
                self.reloader.wait()

    def _in_memory(self, opened: ExitStack) -> tuple[GraphView, Index] | None:
        """Takes no lock, so a reload in another process holds nobody up."""
        for index in self._starts():
            # Opened after the index was loaded, or that could be ahead of the snapshot.
            view = opened.enter_context(self._open_view())
            if (change := updates.missed(view, index)).everything:
                opened.close()
                continue
            may_serve = self.reloader.keep_going() if index.stale else _is_near(view, index, change)
            if may_serve:
                return view, updates.advanced(view, index, change)
            opened.close()
            return None
        return self._patched(opened)

    def _starts(self) -> Iterator[Index]:
        """Best first. Once a reload has ended, the saved index is better than a stale one."""
        own = self._index
        if own and not own.stale:
            yield own
        if saved := cache.load(self._folder):
            yield saved
        if own and own.stale:
            yield own

    def _patched(self, opened: ExitStack) -> tuple[GraphView, Index] | None:
        index = self._index or cache.load(self._folder)
        if index and index.chunks.count + index.labels.count > SMALL:
            view = opened.enter_context(self._open_view())
            if (patched := updates.patched(view, index)) and self.reloader.keep_going():
                return view, patched
            opened.close()
        return None

    def _on_disk(self, opened: ExitStack) -> tuple[GraphView, Index]:
        """Starts from the saved index, so that processes share their work and each other's segments."""
        with ExitStack() as held:
            try:
                held.enter_context(cache.lock(self._folder))
                index = cache.load(self._folder) or self._index
            except OSError:  # Saving says why.
                index = self._index
            view = opened.enter_context(self._open_view())
            if not index and view.collection.chunks > _SLOW_CHUNKS:
                log.warning("indexing %s chunks of %s, once", f"{view.collection.chunks:,}", view.collection.name)
            index = updates.current(view, index, self._folder)
            try:
                return view, cache.save(self._folder, index)
            except OSError as error:
                log.warning("the search index is kept in memory only: %s", error)
                return view, replace(index, unsaved=0)


def _is_near(view: GraphView, index: Index, change: Change) -> bool:
    return not change.everything and updates.unsaved(view, index, change) <= UNSAVED_IDS
