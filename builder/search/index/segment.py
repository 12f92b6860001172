"""A segment: an immutable set of entries in a few flat arrays, which can be saved and mapped back as they are."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Keys = NDArray[np.uint64]

LARGEST_WEIGHT = 255


class Field(IntEnum):
    """The kinds of feature by which an entry is found."""

    TERM = 0
    """A chunk's search terms, with their counts."""
    NAME = 1
    """The names that a chunk mentions, or that a node stands for."""
    ABOUT = 2
    """Keys, with no qualifier, of what a chunk is about, or of a node's spellings."""
    GRAM = 3
    """The pieces of a chunk's topic or of a node's label."""
    FOLDER = 4


def hashed(field: Field, features: Iterable[str]) -> Keys:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, features)), np.uint64) ^ np.uint64(field)


def quantise(vectors: NDArray[np.floating[Any]]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Bytes and a scale a row. Their products are whole numbers, so a score never depends on where a row lies."""
    wide = vectors.astype(np.float32)
    scales = np.abs(wide).max(axis=1, initial=1e-12) / np.float32(127)
    return np.rint(wide / scales[:, None]).astype(np.int8), scales


class Entry(Struct, gc=False):
    """A chunk or a node, as the index holds it."""

    id: int
    features: Mapping[Field, Mapping[str, int]]
    size: int
    payload: bytes = b""
    vector: bytes = b""
    """Little-endian float16."""


class Segment(Struct, frozen=True, eq=False):
    ids: Ints
    """Ascending."""
    sizes: NDArray[np.int32]
    vectors: NDArray[np.int8]
    scales: NDArray[np.float32]
    payloads: NDArray[np.uint8]
    payload_starts: Ints
    keys: Keys
    """The hash of each feature, ascending. Its postings are `rows` and `weights` from one of `starts` to the next."""
    starts: Ints
    rows: NDArray[np.int32]
    weights: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: Ints) -> Ints:
        """The rows of those ids that are here."""
        rows = np.minimum(self.ids.searchsorted(ids), len(self) - 1)
        found: Ints = rows[self.ids[rows] == ids]
        return found

    def ranges(self, keys: Keys) -> tuple[Ints, Ints]:
        """Where each key's postings start, and how many there are."""
        places = self.keys.searchsorted(keys)
        found = self.keys.take(places, mode="clip") == keys if len(self.keys) else False
        firsts = self.starts[places]
        return firsts, self.starts[places + found] - firsts

    def payload(self, row: int) -> bytes:
        return self.payloads[self.payload_starts[row] : self.payload_starts[row + 1]].tobytes()


def build(entries: Sequence[Entry]) -> Segment:
    entries = sorted(entries, key=lambda entry: entry.id)
    keys, rows, weights = [], [], []
    for field in Field:
        features = [entry.features.get(field, {}) for entry in entries]
        keys.append(hashed(field, chain.from_iterable(features)))
        rows.append(np.arange(len(entries), dtype=np.int32).repeat([len(found) for found in features]))
        weights.append(np.fromiter(chain.from_iterable(found.values() for found in features), np.int64))
    width = max(len(entry.vector) for entry in entries)
    vectors = np.frombuffer(b"".join(entry.vector.ljust(width, b"\0") for entry in entries), "<f2")
    rounded, scales = quantise(vectors.reshape(len(entries), width // 2))
    return Segment(
        np.array([entry.id for entry in entries], np.int64),
        np.array([entry.size for entry in entries], np.int32),
        rounded,
        scales,
        np.frombuffer(b"".join(entry.payload for entry in entries), np.uint8),
        _starts(np.array([len(entry.payload) for entry in entries], np.int64)),
        *_invert(
            np.concatenate(keys),
            np.concatenate(rows),
            np.concatenate(weights).clip(max=LARGEST_WEIGHT).astype(np.uint8),
        ),
    )


def merge(segments: Sequence[Segment], dead: Sequence[Ints]) -> Segment:
    """One segment of all the entries, less each segment's `dead` rows."""

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(segment, name) for segment in segments])

    firsts, ids = _starts(np.array([len(segment) for segment in segments])), joined("ids")
    kept = np.delete(np.arange(len(ids)), np.concatenate([rows + at for rows, at in zip(dead, firsts, strict=False)]))
    kept = kept[ids[kept].argsort()]
    moved = np.full(len(ids), -1, np.int32)
    moved[kept] = np.arange(len(kept))
    rows = np.concatenate([moved[at:][segment.rows] for segment, at in zip(segments, firsts, strict=False)])
    keys = np.concatenate([segment.keys.repeat(np.diff(segment.starts)) for segment in segments])
    lengths = np.concatenate([np.diff(segment.payload_starts) for segment in segments])
    width = max(segment.vectors.shape[1] for segment in segments)
    vectors = np.concatenate([np.pad(s.vectors, ((0, 0), (0, width - s.vectors.shape[1]))) for s in segments])
    live = rows >= 0
    return Segment(
        ids[kept],
        joined("sizes")[kept],
        vectors[kept],
        joined("scales")[kept],
        joined("payloads")[runs(_starts(lengths)[kept], lengths[kept])],
        _starts(lengths[kept]),
        *_invert(keys[live], rows[live], joined("weights")[live]),
    )


def _invert(
    keys: Keys, rows: NDArray[np.int32], weights: NDArray[np.uint8]
) -> tuple[Keys, Ints, NDArray[np.int32], NDArray[np.uint8]]:
    order = keys.argsort(kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])
    return keys[starts], np.append(starts, len(keys)), rows[order], weights[order]


def _starts(lengths: Ints) -> Ints:
    return np.concatenate([[0], lengths.cumsum()])


def runs(firsts: Ints, counts: Ints) -> Ints:
    """`counts[i]` consecutive numbers from each `firsts[i]`."""
    shifts: Ints = (firsts - counts.cumsum() + counts).repeat(counts)
    return shifts + np.arange(len(shifts))
