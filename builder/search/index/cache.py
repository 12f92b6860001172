"""The index on disk, so that a new process opens it instead of reading the collection.

Segments are written once and mapped; a small manifest says which are current. Only writers take the lock.
"""

import os
import shutil
import uuid
from pathlib import Path

import msgspec
import numpy as np
from filelock import BaseFileLock, FileLock
from msgspec import Struct
from msgspec.structs import replace

from builder.search.index.entries import FORMAT
from builder.search.index.segment import Segment
from builder.search.index.shelf import Part, Shelf
from builder.store.changes import Mark

_MANIFEST = "manifest.msgpack"


class Index(Struct, frozen=True):
    """A collection at one version."""

    mark: Mark = Mark(0, 0)
    model: str = ""
    """The one that made its vectors."""
    chunks: Shelf = Shelf()
    labels: Shelf = Shelf()
    unsaved: int = 0
    """How many changed ids it holds that the disk does not."""
    stale: bool = False
    """It has exactly the live chunks, but its labels, terms or model may be those of an earlier version."""


class _SavedPart(Struct):
    file: str
    total_size: int
    dead: bytes


class _Manifest(Struct):
    format: int
    mark: Mark
    model: str
    shelves: list[list[_SavedPart]]


def lock(folder: Path) -> BaseFileLock:
    folder.mkdir(0o700, parents=True, exist_ok=True)  # It holds the collection's labels, so it is for this user alone.
    return FileLock(folder / "lock")


def load(folder: Path) -> Index | None:
    """None if there is no whole index in this format."""
    try:
        manifest = msgspec.msgpack.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
        if manifest.format != FORMAT:
            return None
        chunks, labels = (Shelf(_load_part(folder, part) for part in shelf) for shelf in manifest.shelves)
    except (OSError, ValueError, EOFError):
        return None
    return Index(manifest.mark, manifest.model, chunks, labels)


def save(folder: Path, index: Index) -> Index:
    """The same index, now on disk. Processes that map a segment which this deletes keep reading it."""
    chunks, labels = (Shelf(save_part(folder, part) for part in it.parts) for it in (index.chunks, index.labels))
    shelves = [[_SavedPart(it.file, it.total_size, it.dead.tobytes()) for it in s.parts] for s in (chunks, labels)]
    draft = folder / f"{_MANIFEST}.new"
    draft.write_bytes(msgspec.msgpack.encode(_Manifest(FORMAT, index.mark, index.model, shelves)))
    draft.replace(folder / _MANIFEST)
    current = {part.file for shelf in shelves for part in shelf}
    for path in folder.iterdir():
        if path.is_dir() and path.name not in current:
            shutil.rmtree(path, ignore_errors=True)
    return Index(index.mark, index.model, chunks, labels)


def save_part(folder: Path, part: Part) -> Part:
    """The same part, mapped from disk, so that it no longer takes the process's own memory."""
    if part.file and (folder / part.file).is_dir():
        return part
    path = folder / uuid.uuid4().hex
    path.mkdir()
    try:
        for name, array in msgspec.structs.asdict(part.segment).items():
            with (path / f"{name}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())  # Or a power cut could leave a whole manifest over a segment of zeros.
    except OSError:
        shutil.rmtree(path, ignore_errors=True)
        raise
    return replace(part, segment=_map(path), file=path.name)


def _load_part(folder: Path, saved: _SavedPart) -> Part:
    return Part(_map(folder / saved.file), saved.total_size, np.frombuffer(saved.dead, np.int64), saved.file)


def _map(path: Path) -> Segment:
    # A plain view of the map: the memmap subclass is slow to index.
    return Segment(*(np.asarray(np.load(path / f"{name}.npy", mmap_mode="r")) for name in Segment.__struct_fields__))
