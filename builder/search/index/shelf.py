"""A shelf: segments that answer as one. A change adds a small segment and marks old rows dead; nothing is rewritten."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import accumulate

import numkong
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import NDArray

from builder.search.index.segment import Field, Floats, Ints, Segment, hashed, merge, quantise

NOTHING: Ints = np.empty(0, np.int64)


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

    def __len__(self) -> int:
        return len(self.segment) - len(self.dead)

    def without(self, ids: Ints) -> "Part":
        if not len(found := self.segment.find(ids)):
            return self
        dying = np.setdiff1d(found, self.dead)
        size = self.total_size - int(self.segment.sizes[dying].sum())
        return replace(self, total_size=size, dead=np.concatenate([self.dead, dying]))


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
                part = Part.of(merge([it.segment for it in group], [it.dead for it in group]))
            parts.append(part)
        return Shelf(parts)

    def look_up(self, field: Field, features: Iterable[str]) -> Hits:
        keys = hashed(field, features)
        found = []
        for part, first in zip(self.parts, self._firsts, strict=True):
            segment = part.segment
            asked, postings = segment.postings(keys)
            if len(part.dead):
                live = np.isin(segment.rows[postings], part.dead, invert=True)
                asked, postings = asked[live], postings[live]
            rows = segment.rows[postings].astype(np.int64)
            found.append((asked, rows + first, segment.weights[postings], segment.sizes[rows]))
        if len(found) == 1:
            return Hits(*found[0])
        found.append((NOTHING, NOTHING, np.empty(0, np.uint8), np.empty(0, np.int32)))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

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
        wanted = np.fromiter(ids, np.int64)
        pairs = zip(self.parts, self._firsts, strict=True)
        return np.concatenate([NOTHING, *(np.setdiff1d(it.segment.find(wanted), it.dead) + at for it, at in pairs)])

    def ids(self, rows: Ints) -> Ints:
        if len(self.parts) == 1:
            return self.parts[0].segment.ids[rows]
        ids = np.empty(len(rows), np.int64)
        for part, first in zip(self.parts, self._firsts, strict=True):
            here = (rows >= first) & (rows < first + len(part.segment))
            ids[here] = part.segment.ids[rows[here] - first]
        return ids

    def best(self, scores: Floats, count: int, above: float = 0.0) -> Ints:
        """The rows of the highest scores, best first. Ties go by id, so the layout of the shelf never shows."""
        rows = np.flatnonzero(scores > above)
        if len(rows) > count:
            kept = scores[rows]
            rows = rows[kept >= np.partition(kept, -count)[-count]]
        return rows[np.lexsort((self.ids(rows), -scores[rows]))[:count]]

    def payload(self, row: int) -> bytes:
        segment, local = self._locate(row)
        return segment.payload(local)

    def vector(self, row: int) -> NDArray[np.float32]:
        segment, local = self._locate(row)
        vector: NDArray[np.float32] = segment.vectors[local] * segment.scales[local]
        return vector

    def _locate(self, row: int) -> tuple[Segment, int]:
        place = bisect_right(self._firsts, row) - 1
        return self.parts[place].segment, row - self._firsts[place]
