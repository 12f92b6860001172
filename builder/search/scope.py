"""What a search may see: the whole collection, or what the documents under one folder say."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from builder.documents import clean
from builder.errors import NotFoundError
from builder.search.index.cache import Index
from builder.search.index.entries import Label, decode_card, decode_label, label_id
from builder.search.index.segment import Field, Ints
from builder.store.search import spelling
from builder.store.view import GraphView


class Scope:
    """A snapshot and its index. Every channel reads through one, so a folder holds in all of them."""

    def __init__(self, view: GraphView, index: Index, folder: str) -> None:
        self.view, self.chunks, self.labels = view, index.chunks, index.labels
        self.model, self.is_stale = index.model, index.stale
        """A stale index only suggests nodes: whatever is shown or counted is then read from the graph itself."""
        self.inside: NDArray[np.bool_] | None = None
        """For each chunk's row, whether it is in the folder. None if there is no folder."""
        if folder := clean(folder).replace("\\", "/").removeprefix("./").strip("/"):
            self.inside = np.zeros(self.chunks.rows, bool)
            self.inside[self.chunks.look_up(Field.FOLDER, [folder]).rows] = True
            if not self.inside.any():
                raise NotFoundError(f"{view.collection.name} has no document whose id starts with {folder + '/'!r}")

    @property
    def is_whole(self) -> bool:
        return self.inside is None

    def rows(self, rows: Ints) -> Ints:
        return rows if self.inside is None else rows[self.inside[rows]]

    def documents(self, chunks: Collection[int]) -> dict[int, str]:
        """The document of each of these ids that is a chunk in scope."""
        rows = self.rows(self.chunks.find(chunks))
        documents = (decode_card(self.chunks.payload(row)).document for row in rows.tolist())
        return dict(zip(self.chunks.ids(rows).tolist(), documents, strict=True))

    def described(self, nodes: Collection[str]) -> dict[str, Label]:
        """The label of each of these nodes, in scope or not."""
        if self.is_stale:
            return {key: Label.of(node) for key, node in self.view.nodes(nodes).items()}
        rows = self.labels.find([label_id(node) for node in nodes])
        return {label.node: label for label in map(self.label, rows.tolist())}

    def label(self, row: int) -> Label:
        return decode_label(self.labels.payload(row))

    def mentioned(self, labels: Collection[Label]) -> set[str]:
        """Those nodes that are in scope. A database row lies in no folder."""
        if self.inside is None:
            return {label.node for label in labels}
        if self.is_stale:
            links = spelling(self.view, [name for label in labels for name in label.names])
            inside = self.documents({unit for _, unit in links})
            names = {name for name, unit in links if unit in inside}
            return {label.node for label in labels if not names.isdisjoint(label.names)}
        return {node for node, count in self._mentions(labels).items() if count}

    def by_mentions(self, nodes: Collection[str]) -> list[str]:
        """The most mentioned first."""
        counts = self._mentions(self.described(nodes).values())
        return sorted(nodes, key=lambda node: (-counts[node], node))

    def _mentions(self, labels: Collection[Label]) -> Counter[str]:
        names = [(label.node, name) for label in labels for name in label.names]
        hits = self.chunks.look_up(Field.NAME, [name for _, name in names])
        inside = hits.features if self.inside is None else hits.features[self.inside[hits.rows]]
        counts = Counter[str]()
        for (node, _), count in zip(names, np.bincount(inside, minlength=len(names)).tolist(), strict=True):
            counts[node] += count
        return counts
