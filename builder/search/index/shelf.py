"""A shelf: segments that answer as one. A change adds a small segment and marks old rows dead; nothing is rewritten."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import accumulate
from typing import Any

import numkong
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import NDArray

from builder.search.index.segment import Field, Floats, Ints, Segment, hashed, merge, quantise, runs

NOTHING: Ints = np.empty(0, np.int64)
_NO_POSTINGS = (NOTHING, NOTHING, np.empty(0, np.uint8), np.empty(0, np.int32))


class Part(Struct, frozen=True, eq=False):
    segment: Segment
    total_size: int
    """Of the live entries."""
    dead: Ints = field(default_factory=NOTHING.copy)
    file: str = ""
    """Its name in the cache, once saved."""

    @classmethod
    def of(cls, segment: Segment) -> "Part":
        return cls(segment, int(segment.sizes.sum()))

    @classmethod
    def merged(cls, parts: list["Part"]) -> "Part":
        return cls.of(merge([it.segment for it in parts], [it.dead for it in parts]))

    def __len__(self) -> int:
        return len(self.segment) - len(self.dead)

    def without(self, ids: Ints) -> "Part":
        if not len(found := self.segment.find(ids)):
            return self
        dying = np.setdiff1d(found, self.dead)
        size = self.total_size - int(self.segment.sizes[dying].sum())
        return replace(self, total_size=size, dead=np.concatenate([self.dead, dying]))

    def postings(self, firsts: Ints, counts: Ints, first_row: int) -> list[NDArray[Any]]:
        """The live postings in these ranges, as the columns of `Hits`."""
        segment, places = self.segment, runs(firsts, counts)
        features = np.arange(len(counts)).repeat(counts)
        if len(self.dead):
            live = np.isin(segment.rows[places], self.dead, invert=True)
            features, places = features[live], places[live]
        rows = segment.rows[places].astype(np.int64)
        return [features, rows + first_row, segment.weights[places], segment.sizes[rows]]


class Hits(Struct, frozen=True, eq=False):
    """Postings. Those of one row come in the order in which the features were asked for."""

    features: Ints
    rows: Ints
    weights: NDArray[np.uint8]
    sizes: NDArray[np.int32]


class Shelf:
    """Immutable. Rows are numbered through all the parts, so a row number means nothing on another shelf."""

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts = [part for part in parts if len(part)]
        *self._firsts, self.rows = accumulate((len(part.segment) for part in self.parts), initial=0)
        self.count = sum(map(len, self.parts))
        self.mean_size = sum(part.total_size for part in self.parts) / max(self.count, 1)

    def without(self, ids: Collection[int]) -> "Shelf":
        gone = np.fromiter(ids, np.int64)
        return Shelf(part.without(gone) for part in self.parts)

    def tidied(self, largest: int) -> "Shelf":
        """Merges neighbours of like size, and drops dead rows once they are half, up to `largest` entries.

        So an entry is copied a logarithmic number of times, and there are few small segments.
        """
        parts: list[Part] = []
        for part in self.parts:
            group, count = [part], len(part)
            while parts and len(parts[-1]) <= min(2 * count, largest - count):
                group.append(parts.pop())
                count += len(group[-1])
            if len(group) > 1 or len(part.dead) > count <= largest:
                part = Part.merged(group)
            parts.append(part)
        return Shelf(parts)

    def look_up(self, field: Field, features: Iterable[str], most: int | None = None) -> Hits:
        """With `most`, a feature that more entries have is left out, mostly unread."""
        keys = hashed(field, features)
        ranges = [part.segment.ranges(keys) for part in self.parts]
        if most is not None:
            at_least = sum((counts - len(it.dead)).clip(0) for it, (_, counts) in zip(self.parts, ranges, strict=True))
            ranges = [(firsts, counts * (at_least <= most)) for firsts, counts in ranges]
        found = [it.postings(*where, at) for it, where, at in zip(self.parts, ranges, self._firsts, strict=True)]
        columns = found[0] if len(found) == 1 else list(map(np.concatenate, zip(_NO_POSTINGS, *found, strict=True)))
        if most is not None and self.count < self.rows:
            rare = (np.bincount(columns[0]) <= most)[columns[0]]
            columns = [column[rare] for column in columns]
        return Hits(*columns)

    def similarities(self, vector: NDArray[np.float32]) -> Floats:
        """The cosine of every row to a unit vector; minus infinity for a dead row."""
        rounded, scale = quantise(vector[None])
        scores = np.full(self.rows, -np.inf)
        for part, first in zip(self.parts, self._firsts, strict=True):
            if part.segment.vectors.shape[1]:
                own = scores[first : first + len(part.segment)]
                products = np.asarray(numkong.cdist(part.segment.vectors, rounded, metric="dot"))
                np.multiply(products[:, 0], part.segment.scales * scale, out=own)
                own[part.dead] = -np.inf
        return scores

    def find(self, ids: Collection[int]) -> Ints:
        """The live rows of those ids that are here, in no set order."""
        wanted, found = np.fromiter(ids, np.int64), [NOTHING]
        for part, first in zip(self.parts, self._firsts, strict=True):
            rows = part.segment.find(wanted)
            found.append((np.setdiff1d(rows, part.dead) if len(part.dead) else rows) + first)
        return np.concatenate(found)

    def live_ids(self) -> Ints:
        return np.concatenate([NOTHING, *(np.delete(part.segment.ids, part.dead) for part in self.parts)])

    def ids(self, rows: Ints) -> Ints:
        return self._gather([part.segment.ids for part in self.parts], rows)

    def sizes(self, rows: Ints) -> Ints:
        return self._gather([part.segment.sizes for part in self.parts], rows)

    def best(self, scores: Floats, count: int, above: float = 0.0) -> Ints:
        """The rows of the highest scores, best first. Ties go by id, so the layout of the shelf never shows."""
        # A sample's best are no better than the whole's, so one cheap pass leaves few rows to sort.
        sample = scores[:: max(len(scores) // (64 * count), 1)]
        floor = np.partition(sample, -count)[-count] if len(sample) >= count else above
        rows = np.flatnonzero(scores >= floor if floor > above else scores > above)
        return self.best_of(rows, scores[rows], count)

    def best_of(self, rows: Ints, scores: Floats, count: int) -> Ints:
        """As `best`, among these rows and their scores."""
        if len(rows) > count:
            kept = scores >= np.partition(scores, -count)[-count]
            rows, scores = rows[kept], scores[kept]
        return rows[np.lexsort((self.ids(rows), -scores))[:count]]

    def payload(self, row: int) -> bytes:
        place = bisect_right(self._firsts, row) - 1
        return self.parts[place].segment.payload(row - self._firsts[place])

    def _gather(self, columns: list[NDArray[Any]], rows: Ints) -> Ints:
        if len(columns) == 1:
            return columns[0][rows].astype(np.int64)
        values = np.empty(len(rows), np.int64)
        for column, first in zip(columns, self._firsts, strict=True):
            here = (rows >= first) & (rows < first + len(column))
            values[here] = column[rows[here] - first]
        return values
