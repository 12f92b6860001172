"""Browsing a collection's graph."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.explore import cards
from builder.explore.cards import Brief, Card, Reason, Tie
from builder.explore.kept import Kept
from builder.explore.outline import Branch, Outline
from builder.explore.subgraphs import Painter, Subgraph
from builder.language import name_key
from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX, Kind
from builder.store import explore
from builder.store.plans import is_row
from builder.store.view import GraphView, Node

if TYPE_CHECKING:
    from builder.api.collection import Collection


class Explore:
    """Where a method takes a `node`, it takes an id or any spelling of its name."""

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._outline, self._connections = Kept(Outline), Kept(explore.connections)

    def tree(self, root: str = "", *, depth: int = 2, limit: int = 10, offset: int = 0) -> Branch:
        """The largest classes under `root`, or at the top: `limit` under each, to `depth` levels."""
        if depth < 0 or limit < 1 or offset < 0:
            raise InputError("the limit must be at least 1, and the depth and offset at least 0")
        with self._collection.view() as view:
            if root and (node := _node(view, root)).kind != "class":
                raise InputError(f"{node.label!r} is not a class")
            outline = self._outline.of(view)
            if root and node.id not in outline.labels:
                outline = self._outline.of(view, current=True)
            return outline.branch(node.id if root else "", depth, limit, offset)

    def find(
        self, text: str, *, kinds: Sequence[Kind] = ("class", "entity", "property"), limit: int = 20
    ) -> list[Brief]:
        """Nodes whose name holds the text, whatever its case and spacing: exact matches, then the most mentioned."""
        text = clean(text).strip()
        if not text or len(text) > MAX_NAME_LENGTH:
            return []
        with self._collection.view() as view:
            ids = explore.matching(view, _keys(text), text, kinds, limit)
            if "entity" in kinds and (key := name_key(text, True)):
                ids += explore.matching_rows(view, key, limit)
            nodes = view.nodes(ids)
        found = [Brief.of(nodes[key]) for key in ids if key in nodes]
        return sorted(found, key=lambda it: it.label.casefold() != text.casefold())[:limit]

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

    def documents(self, node: str) -> list[str]:
        """The ids of the documents that name a node."""
        with self._collection.view() as view:
            return sorted({link.source for link in view.links(_node(view, node)) if link.origin == "document"})

    def graph(self, *, limit: int = 150, keep: Iterable[str] = (), near: bool = False) -> Subgraph:
        """The best-connected nodes and the edges among them. The nodes in `keep` are included whatever the limit.

        With `near`, the others are chosen among their neighbours only.
        """
        with self._collection.view() as view:
            painter, kept = self._painter(view), _ids(view, [*map(clean, keep)])
            return painter.around(kept, limit) if near and kept else painter.whole(limit, kept)

    def neighbours(self, node: str, *, limit: int = 40) -> Subgraph:
        """A node, its best-connected neighbours, and the edges among them."""
        with self._collection.view() as view:
            return self._painter(view).around([_node(view, node).id], limit + 1)

    def _painter(self, view: GraphView) -> Painter:
        return Painter(view, self._outline.of(view), self._connections.of(view))


def _keys(spelling: str) -> set[str]:
    return {name_key(spelling, True), name_key(spelling, False)} - {""}


def _ids(view: GraphView, names: list[str]) -> list[str]:
    """For each name that is one, the node that it is the id or a spelling of."""
    tried = [[name, key := name_key(name, True), name_key(name, False), PROPERTY_PREFIX + key] for name in names]
    known = view.lookup({key for keys in tried for key in keys})
    known.update((key, key) for key in view.nodes([name for name in names if is_row(name)]))
    return list(dict.fromkeys(found[0] for keys in tried if (found := [known[key] for key in keys if key in known])))


def _node(view: GraphView, name: str) -> Node:
    name = clean(name)
    ids = _ids(view, [name]) or [key for its in view.rows_named([name_key(name, True)], 2).values() for key in its]
    if len(ids) > 1:
        raise InputError(f"several database rows are named {name!r}: give one's id, which `find` lists")
    if not ids:
        raise NotFoundError(f"no node is named {name[:MAX_NAME_LENGTH]!r}")
    return view.nodes(ids)[ids[0]]
