"""The ways to bring an index to a snapshot's version: by the change feed, by a patch, or by reading everything."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from builder.batches import batched
from builder.embedding import embed
from builder.errors import UnavailableError
from builder.search.index import cache
from builder.search.index.cache import Index
from builder.search.index.entries import chunk_entries, label_entries, label_id, touched_nodes
from builder.search.index.segment import Entry, build
from builder.search.index.shelf import Part, Shelf
from builder.store import changes
from builder.store.changes import Change
from builder.store.search import chunk_pages
from builder.store.view import GraphView

PAGE, PAGES_A_SEGMENT = 2000, 32
_VERSION_COST = 10
"""In ids. Counting versions too gets the index saved long before the change feed forgets its version."""


def missed(view: GraphView, index: Index) -> Change:
    return changes.after(view.connection, view.collection, index.mark)


def unsaved(view: GraphView, index: Index, change: Change) -> int:
    """What `Index.unsaved` would be after this change."""
    versions = view.collection.version - index.mark.version
    return index.unsaved + len(change.chunks) + len(change.nodes) + _VERSION_COST * versions


def current(view: GraphView, index: Index | None, folder: Path) -> Index:
    """Whatever it costs, and in segments fit to be saved. The caller holds the folder's lock."""
    if index and not index.stale and not (change := missed(view, index)).everything:
        return advanced(view, index, change, folder)
    model = view.collection.model
    chunks = _parts((chunk_entries(view, ids, model) for ids in chunk_pages(view)), folder)
    labels = _parts((label_entries(view, ids) for ids in view.pages()), folder)
    return Index(changes.mark(view.connection, view.collection), model, Shelf(chunks), Shelf(labels))


def advanced(view: GraphView, index: Index, change: Change, folder: Path | None = None) -> Index:
    """With no folder, it writes nothing and merges only small segments, so it costs what the change touched."""
    if not change and view.collection.version == index.mark.version:
        return index
    nodes, largest = touched_nodes(view, index.labels, change.nodes), PAGE * (PAGES_A_SEGMENT if folder else 1)
    chunks = _parts((chunk_entries(view, ids, index.model) for ids in batched(change.chunks, PAGE)), folder)
    labels = _parts((label_entries(view, ids) for ids in batched(nodes, PAGE)), folder)
    return replace(
        index,
        mark=changes.mark(view.connection, view.collection),
        chunks=Shelf([*index.chunks.without(change.chunks).parts, *chunks]).tidied(largest),
        labels=Shelf([*index.labels.without([label_id(node) for node in nodes]).parts, *labels]).tidied(largest),
        unsaved=unsaved(view, index, change),
    )


def patched(view: GraphView, index: Index) -> Index | None:
    """A stale index of exactly the live chunks, for when the feed cannot say what changed.

    A chunk's id is a hash of its document and text, so the ids alone tell which came and went. None if so many
    came that reading everything is hardly slower, or if the model that made its vectors is gone.
    """
    live, held = np.fromiter(chain.from_iterable(chunk_pages(view)), np.int64), index.chunks.live_ids()
    come, gone = (np.setdiff1d(a, b, assume_unique=True).tolist() for a, b in ((live, held), (held, live)))
    model = index.model if view.collection.model else ""
    must_embed = model not in ("", view.collection.model)
    if len(come) > (PAGE if must_embed else len(live) // 2) or (must_embed and not _loads(model)):
        return None
    return advanced(view, replace(index, model=model, stale=True), Change(chunks={*come, *gone}))


def _loads(model: str) -> bool:
    try:
        embed(model, [])
    except UnavailableError:
        return False
    return True


def _parts(pages: Iterable[list[Entry]], folder: Path | None) -> list[Part]:
    parts = []
    for group in batched((Part.of(build(page)) for page in pages if page), PAGES_A_SEGMENT):
        parts.append(Part.merged(group) if group[1:] else group[0])
        if folder and len(group) == PAGES_A_SEGMENT:
            with suppress(OSError):  # Saved at once, so that memory stays flat however much is read.
                parts[-1] = cache.save_part(folder, parts[-1])
    return parts
