"""Nodes that may be one thing, kept current as names come and go."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from builder.explore.likeness import LIKENESSES, Likeness, words_of
from builder.store.explore import Named
from builder.store.view import GraphView


class Pair(Struct, frozen=True):
    node: Named
    into: Named
    """The class, if only one is; otherwise the more often mentioned."""
    reason: str


class Duplicates:
    def __init__(self, nodes: Mapping[str, Named]) -> None:
        """`nodes` is the whole graph, which its owner keeps current."""
        self._nodes = nodes
        self._blocks = [_Blocks(likeness) for likeness in LIKENESSES]
        self._told_apart: dict[str, list[str]] = {}
        """For nodes that are in a pair, the names that somebody has told them apart from."""

    def update(self, before: Mapping[str, Named], after: Mapping[str, Named]) -> None:
        """Takes the nodes that may have changed, as they were and as they are."""
        for key, node in before.items():
            self._told_apart.pop(key, None)
            if not _same_name(node, after.get(key)):
                self._file(node, present=False)
        for key, node in after.items():
            if not _same_name(node, before.get(key)):
                self._file(node, present=True)
        for blocks in self._blocks:
            blocks.match(self._nodes)

    def pairs(self, view: GraphView) -> list[Pair]:
        """The surest reasons first, then the most mentioned."""
        found: dict[tuple[str, str], Pair] = {}
        for blocks in self._blocks:
            pairs = [self._pair(ids, blocks.likeness.reason) for its in blocks.matches.values() for ids in its]
            for pair in sorted(pairs, key=lambda it: (-it.node.mentions, -it.into.mentions, it.node.id, it.into.id)):
                found.setdefault((pair.node.id, pair.into.id), pair)
        parted = self._parted(view, {key for key, _ in found})
        return [pair for ends, pair in found.items() if ends not in parted and ends[::-1] not in parted]

    def _file(self, node: Named, *, present: bool) -> None:
        if "(" in node.id:  # namesakes were told apart on purpose
            return
        words, alone = words_of(node), (node.id,)
        for blocks in self._blocks:
            for signature in blocks.likeness.signatures(node, words):
                (blocks.add if present else blocks.remove)(signature, alone)

    def _pair(self, ids: Iterable[str], reason: str) -> Pair:
        node, into = sorted((self._nodes[key] for key in ids), key=_standing)
        return Pair(node, into, reason)

    def _parted(self, view: GraphView, keys: set[str]) -> set[tuple[str, str]]:
        """The pairs of nodes that somebody has told apart."""
        names = view.tables.names(unread := keys.difference(self._told_apart))
        names |= view.tables.names({member for name in names.values() for member in name.members})
        self._told_apart |= {key: [] for key in unread}
        for name in names.values():
            self._told_apart[name.node] += [other for verb, other, _ in name.said if verb == "apart"]
        apart = [(key, other) for key in keys for other in self._told_apart[key]]
        node_of = view.lookup({other for _, other in apart})
        return {(key, node_of.get(other, other)) for key, other in apart}


def _standing(node: Named) -> tuple[bool, int, int, str]:
    """The node that is merged into decides the kind, and a class that became an entity would lose its members."""
    return node.kind == "class", node.mentions, len(node.label), node.id


def _same_name(node: Named, other: Named | None) -> bool:
    return other is not None and node.label == other.label and node.kind == other.kind


class _Blocks:
    """For one likeness, the nodes that have each signature. Most have theirs alone, and share one tuple for all."""

    def __init__(self, likeness: Likeness) -> None:
        self.likeness = likeness
        self.matches: dict[str, list[tuple[str, str]]] = {}
        self._blocks: dict[str, tuple[str, ...]] = {}
        self._stale: set[str] = set()

    def add(self, signature: str, ids: tuple[str]) -> None:
        if (block := self._blocks.setdefault(signature, ids)) is not ids:
            self._blocks[signature] = block + ids
            self._stale.add(signature)

    def remove(self, signature: str, ids: tuple[str]) -> None:
        if rest := tuple(key for key in self._blocks.pop(signature) if key not in ids):
            self._blocks[signature] = rest
            self._stale.add(signature)

    def match(self, nodes: Mapping[str, Named]) -> None:
        """Looks again at the blocks that have changed."""
        while self._stale:
            self.matches.pop(signature := self._stale.pop(), None)
            block = [nodes[key] for key in self._blocks.get(signature, ())]
            if found := [(first.id, second.id) for first, second in self.likeness.matches(signature, block)]:
                self.matches[signature] = found
