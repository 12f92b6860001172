"""Browsing a collection's graph."""

import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Generic, TypeVar

from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.explore import cards
from builder.explore.cards import Brief, Card, Reason, Tie
from builder.explore.outline import Branch, Outline
from builder.explore.subgraphs import Painter, Subgraph
from builder.language import name_key
from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX
from builder.store import explore
from builder.store.view import GraphView, Node

if TYPE_CHECKING:
    from builder.api.collection import Collection

T = TypeVar("T")


class _PerVersion(Generic[T]):
    """Keeps what reads the whole graph until the graph changes."""

    def __init__(self, make: Callable[[GraphView], T]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._kept: tuple[int, T] | None = None

    def of(self, view: GraphView) -> T:
        with self._lock:
            if self._kept is None or self._kept[0] != view.collection.version:
                self._kept = view.collection.version, self._make(view)
            return self._kept[1]


class Explore:
    """Where a method takes a `node`, it takes an id or any spelling of its name."""

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._outline, self._connections = _PerVersion(Outline), _PerVersion(explore.connections)

    def tree(self, root: str = "", *, depth: int = 2, limit: int = 10, offset: int = 0) -> Branch:
        """The largest classes under `root`, or at the top: `limit` under each, to `depth` levels."""
        if depth < 0 or limit < 1 or offset < 0:
            raise InputError("the limit must be at least 1, and the depth and offset at least 0")
        with self._collection.view() as view:
            if root and (node := _node(view, root)).kind != "class":
                raise InputError(f"{node.label!r} is not a class")
            return self._outline.of(view).branch(node.id if root else "", depth, limit, offset)

    def find(self, text: str, *, limit: int = 20) -> list[Brief]:
        """Nodes whose name holds the text, whatever its case and spacing: exact matches, then the most mentioned."""
        text = clean(text).strip()
        if not text or len(text) > MAX_NAME_LENGTH:
            return []
        with self._collection.view() as view:
            ids = explore.matching(view, _keys(text), text, limit)
            nodes = view.nodes(ids)
        return [Brief.of(nodes[key]) for key in ids]

    def card(self, node: str, *, limit: int = 10) -> Card:
        """A node with the first `limit` of its sources, and of its edges of each kind and direction."""
        with self._collection.view() as view:
            return cards.card(view, _node(view, node), limit)

    def ties(self, node: str, kind: str, *, outgoing: bool, offset: int = 0, limit: int = 50) -> list[Tie]:
        """More of a card's edges of one kind and direction."""
        with self._collection.view() as view:
            return cards.ties(view, _node(view, node).id, kind, outgoing, offset, limit)

    def sources(self, node: str, *, offset: int = 0, limit: int = 50) -> list[Reason]:
        """More of the places that name a node."""
        with self._collection.view() as view:
            return cards.sources(view, _node(view, node), offset, limit)

    def graph(self, *, limit: int = 150, keep: Iterable[str] = ()) -> Subgraph:
        """The best-connected nodes and the edges among them. The ids in `keep` are included whatever the limit."""
        with self._collection.view() as view:
            return self._painter(view).whole(limit, map(clean, keep))

    def neighbours(self, node: str, *, limit: int = 40) -> Subgraph:
        """A node, its best-connected neighbours, and the edges among them."""
        with self._collection.view() as view:
            return self._painter(view).around(_node(view, node).id, limit)

    def _painter(self, view: GraphView) -> Painter:
        return Painter(view, self._outline.of(view), self._connections.of(view))


def _keys(spelling: str) -> set[str]:
    return {name_key(spelling, True), name_key(spelling, False)} - {""}


def _node(view: GraphView, name: str) -> Node:
    name = clean(name)
    proper = name_key(name, True)
    tried = [name, proper, name_key(name, False), PROPERTY_PREFIX + proper]
    known = view.lookup(tried)
    if keys := [known[key] for key in tried if key in known]:
        return view.nodes(keys[:1])[keys[0]]
    for node in view.nodes(explore.matching(view, set(), name, 1)).values():
        if node.label == name:  # a label that a person gave it
            return node
    raise NotFoundError(f"no node is named {name!r}")
