"""Browsing a collection's graph, and judging its quality."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal, get_args

from builder.checks import check_choice, check_counts
from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.explore import cards
from builder.explore.cards import Brief, Card, Reason, Tie
from builder.explore.duplicates import Pair
from builder.explore.following import Following
from builder.explore.outline import Branch
from builder.explore.quality import Findings, Report
from builder.explore.subgraphs import Painter, Subgraph
from builder.explore.survey import Survey
from builder.language import name_key
from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX, Kind
from builder.store import explore
from builder.store.coverage import Coverage, coverage
from builder.store.elements import Node
from builder.store.plans import is_row
from builder.store.view import GraphView

if TYPE_CHECKING:
    from builder.api.collection import Collection

EdgeKind = Literal["type", "subclass", "relation", "value", "declaration", "domain", "range"]
MOST = 10**10
"""The largest limit or offset: the two are added, and must still fit a database's integers."""
MOST_LEVELS = 100
"""Of a tree, which is one nested value."""

_check_counts = partial(check_counts, 0, MOST)


class Explore:
    """Where a method takes a `node`, it takes an id or any spelling of its name."""

    def __init__(self, collection: "Collection") -> None:
        self._view = collection.view
        self._survey, self._findings = Following(collection.view, Survey), Following(collection.view, Findings)

    def tree(self, root: str = "", *, depth: int = 2, limit: int = 10, offset: int = 0) -> Branch:
        """The largest classes under `root`, or at the top: `limit` under each, to `depth` levels."""
        check_counts(0, MOST_LEVELS, depth=depth)
        _check_counts(limit=limit, offset=offset)
        with self._survey.current() as (view, survey):
            if root and (node := _node(view, root)).kind != "class":
                raise InputError(f"{node.label!r} is not a class")
            return survey.outline.branch(node.id if root else "", depth, limit, offset)

    def find(self, text: str, *, kinds: Iterable[str] = get_args(Kind), limit: int = 20) -> list[Brief]:
        """Nodes whose name holds the text, whatever its case and spacing: exact matches, then the most mentioned."""
        _check_counts(limit=limit)
        for kind in (kinds := _listed(kinds)):
            check_choice(kind, Kind, "a node's kind")
        text = clean(text).strip()
        if not text or len(text) > MAX_NAME_LENGTH:
            return []
        with self._view() as view:
            ids = explore.matching(view, _keys(text), text, kinds, limit)
            if "entity" in kinds and (key := name_key(text, True)):
                ids += explore.matching_rows(view, key, limit)
            nodes = view.nodes(ids)
        found = [Brief.of(nodes[key]) for key in ids if key in nodes]
        return sorted(found, key=lambda it: it.label.casefold() != text.casefold())[:limit]

    def card(self, node: str, *, limit: int = 10) -> Card:
        """A node with the first `limit` of its sources, and of its edges of each kind and direction."""
        _check_counts(limit=limit)
        with self._view() as view:
            return cards.card(view, _node(view, node), limit)

    def ties(self, node: str, kind: EdgeKind, *, outgoing: bool, offset: int = 0, limit: int = 50) -> list[Tie]:
        """More of a card's edges of one kind and direction."""
        _check_counts(offset=offset, limit=limit)
        check_choice(kind, EdgeKind, "an edge's kind")
        with self._view() as view:
            return cards.ties(view, _node(view, node).id, kind, outgoing, offset, limit)

    def sources(self, node: str, *, offset: int = 0, limit: int = 50) -> list[Reason]:
        """More of the places that name a node."""
        _check_counts(offset=offset, limit=limit)
        with self._view() as view:
            return cards.sources(view, _node(view, node), offset, limit)

    def documents(self, node: str, *, after: str = "", limit: int | None = None) -> list[str]:
        """The ids of the documents that name a node, in order. For the next page, pass the last as `after`."""
        _check_counts(limit=limit)
        with self._view() as view:
            return explore.documents(view, _node(view, node), clean(after), limit)

    def graph(self, *, limit: int = 150, keep: Iterable[str] = (), near: bool = False) -> Subgraph:
        """The best-connected nodes and the edges among them. The nodes in `keep` are included whatever the limit.

        With `near`, the others are chosen among their neighbours only.
        """
        _check_counts(limit=limit)
        with self._survey.current() as (view, survey):
            painter, kept = Painter(view, survey), _ids(view, [*map(clean, _listed(keep))])
            return painter.around(kept, limit) if near and kept else painter.whole(limit, kept)

    def neighbours(self, node: str, *, limit: int = 40) -> Subgraph:
        """A node, its best-connected neighbours, and the edges among them."""
        _check_counts(limit=limit)
        with self._survey.current() as (view, survey):
            return Painter(view, survey).around([_node(view, node).id], limit + 1)

    def quality(self, *, limit: int = 20) -> Report:
        """Untyped entities, isolated nodes and likely duplicates, with `limit` of each."""
        _check_counts(limit=limit)
        with self._findings.current() as (view, findings):
            return findings.report(view, limit)

    def duplicates(self, *, offset: int = 0, limit: int = 50) -> list[Pair]:
        """Pairs to `Merge` or to `Distinguish`, the likeliest first."""
        _check_counts(offset=offset, limit=limit)
        with self._findings.current() as (_, findings):
            return findings.pairs[offset : offset + limit]

    def coverage(self) -> Coverage:
        """The edges that can quote a sentence, and the chunks that name a node. Each call reads the whole graph."""
        with self._view() as view:
            return coverage(view)


def _listed(names: Iterable[str]) -> list[str]:
    """One name given for a list of them would be read letter by letter."""
    return [names] if isinstance(names, str) else list(names)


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
