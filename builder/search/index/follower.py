"""Keeps a collection's index at the version of the snapshot that a search reads."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from xxhash import xxh3_64_intdigest

from builder.search.index import cache
from builder.search.index.cache import Index
from builder.search.index.entries import chunk_entries, label_entries, label_id, touched_nodes
from builder.search.index.segment import Entry, build, merge
from builder.search.index.shelf import Part, Shelf
from builder.store import changes
from builder.store.changes import Change
from builder.store.search import change_payload, chunk_pages
from builder.store.view import GraphView

UNSAVED_IDS = 2000
"""Changes are held in memory up to this many ids, which is also the most that a new process has to read again."""
PAGE, PAGES_A_SEGMENT = 2000, 32
_VERSION_COST = 10
"""In ids. Counting versions too gets the index saved long before the change feed forgets its version."""

T = TypeVar("T")
log = logging.getLogger(__name__)


class Follower:
    """Safe to share between threads. Several processes may share one folder."""

    def __init__(self, open_view: Callable[[], AbstractContextManager[GraphView]], folder: Path) -> None:
        self._open_view, self._folder = open_view, folder
        self._index: Index | None = None
        self._turn = threading.Lock()

    @contextmanager
    def snapshot(self) -> Iterator[tuple[GraphView, Index]]:
        """A view of the database and an index, both of the same version."""
        if index := self._index:
            with self._open_view() as view:
                if view.collection.version == index.version:
                    yield view, index
                    return
        with ExitStack() as opened:
            with self._turn:
                view, self._index = current = self._in_memory(opened) or self._on_disk(opened)
            yield current

    def _in_memory(self, opened: ExitStack) -> tuple[GraphView, Index] | None:
        if self._index:
            view = opened.enter_context(self._open_view())
            change = _since(view, self._index)
            if not change.everything and _unsaved(view, self._index, change) <= UNSAVED_IDS:
                return view, self._advance(view, self._index, change, UNSAVED_IDS)
            opened.close()
        return None

    def _on_disk(self, opened: ExitStack) -> tuple[GraphView, Index]:
        """Starts from the saved index, so that processes share their work and each other's segments."""
        with self._locked() as usable:
            index = cache.load(self._folder) if usable else self._index
            # Opened after the wait for the lock, or the saved index could be ahead of the snapshot.
            view = opened.enter_context(self._open_view())
            if index is None or (change := _since(view, index)).everything:
                index = self._read_all(view)
            elif _unsaved(view, index, change) <= UNSAVED_IDS:
                return view, self._advance(view, index, change, UNSAVED_IDS)
            else:
                index = self._advance(view, index, change, PAGE * PAGES_A_SEGMENT)
            try:
                return view, cache.save(self._folder, index)
            except OSError as error:
                log.warning("the search index is kept in memory only: %s", error)
                return view, Index(index.version, index.fingerprint, index.chunks, index.labels)

    @contextmanager
    def _locked(self) -> Iterator[bool]:
        """False if the folder cannot be written; saving then says why."""
        with ExitStack() as held:
            try:
                # It holds the collection's labels, so it is for this user alone.
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                usable = bool(held.enter_context(FileLock(self._folder / "lock")))
            except OSError:
                usable = False
            yield usable

    def _read_all(self, view: GraphView) -> Index:
        chunks = self._parts(chunk_entries(view, ids) for ids in chunk_pages(view.connection, view.collection.id))
        labels = self._parts(label_entries(view, ids) for ids in view.pages())
        version = view.collection.version
        return Index(version, _fingerprint(view, version), Shelf(chunks), Shelf(labels))

    def _advance(self, view: GraphView, index: Index, change: Change, largest: int) -> Index:
        if view.collection.version == index.version:
            return index
        chunks = self._parts(chunk_entries(view, ids) for ids in _batches(change.chunks, PAGE))
        nodes = touched_nodes(view, index.labels, change.nodes)
        labels = self._parts(label_entries(view, ids) for ids in _batches(nodes, PAGE))
        return Index(
            view.collection.version,
            _fingerprint(view, view.collection.version),
            Shelf([*index.chunks.without(change.chunks).parts, *chunks]).tidied(largest),
            Shelf([*index.labels.without([label_id(node) for node in nodes]).parts, *labels]).tidied(largest),
            _unsaved(view, index, change),
        )

    def _parts(self, pages: Iterable[list[Entry]]) -> list[Part]:
        parts = []
        for group in _batches((Part.of(build(page)) for page in pages if page), PAGES_A_SEGMENT):
            parts.append(
                Part.of(merge([it.segment for it in group], [it.dead for it in group])) if group[1:] else group[0]
            )
            if len(group) == PAGES_A_SEGMENT:
                with suppress(OSError):  # Saved at once, so that memory stays flat however much is read.
                    parts[-1] = cache.save_part(self._folder, parts[-1])
        return parts


def _since(view: GraphView, index: Index) -> Change:
    if index.fingerprint != _fingerprint(view, index.version):
        return Change(everything=True)
    return changes.since(view.connection, view.collection, index.version)


def _fingerprint(view: GraphView, version: int) -> int:
    return xxh3_64_intdigest(change_payload(view, version))


def _unsaved(view: GraphView, index: Index, change: Change) -> int:
    versions = view.collection.version - index.version
    return index.unsaved + len(change.chunks) + len(change.nodes) + _VERSION_COST * versions


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
