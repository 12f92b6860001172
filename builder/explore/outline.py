"""The class tree with member counts, and the best-connected nodes, of one version of a graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from msgspec import Struct

from builder.store import explore
from builder.store.view import GraphView


class Branch(Struct, frozen=True):
    """A class and the largest classes under it. The root of the whole tree has an empty id."""

    id: str
    label: str
    members: int
    """Entities of the class or of any class below it, each counted once."""
    subclasses: int
    """Classes below it, at any depth."""
    width: int
    """Its direct subclasses, of which `children` may hold only some."""
    children: list["Branch"]


class Outline:
    """Made by reading the whole hierarchy once; it then answers from memory."""

    def __init__(self, view: GraphView) -> None:
        self.labels = explore.class_labels(view)
        self.parents: dict[str, tuple[str, ...]] = {}
        # Entities with the same classes are counted together, so the walk upwards is paid once for them all.
        alike = Counter[tuple[str, ...]]({(key,): rows for key, rows in view.rows.sizes().items()})
        for child, edges in groupby(explore.hierarchy(view), itemgetter(0)):
            parents = tuple(parent for _, _, parent in edges)
            if child in self.labels:
                self.parents[child] = parents
            else:
                alike[parents] += 1
        self.members = self._tally(alike)
        self.subclasses = self._tally(Counter(self.parents.values()))
        self.members[""], self.subclasses[""] = view.counts().entities, len(self.labels)
        self._children: defaultdict[str, list[str]] = defaultdict(list)
        for key in sorted(self.labels, key=lambda key: (-self.members[key] - self.subclasses[key], key)):
            for parent in self.parents.get(key, ("",)):
                self._children[parent].append(key)

    def branch(self, root: str, depth: int, limit: int, offset: int = 0) -> Branch:
        below = self._children.get(root, [])
        children = [self.branch(child, depth - 1, limit) for child in below[offset : offset + limit]] if depth else []
        return Branch(root, self.labels.get(root, ""), self.members[root], self.subclasses[root], len(below), children)

    def top(self, key: str) -> str:
        """The topmost class above a class, by the largest parent at each step."""
        while parents := self.parents.get(key):
            key = max(parents, key=lambda parent: (self.members[parent], parent))
        return key

    def _tally(self, groups: Counter[tuple[str, ...]]) -> Counter[str]:
        totals: Counter[str] = Counter()
        for parents, size in groups.items():
            for key in self._with_ancestors(parents):
                totals[key] += size
        return totals

    def _with_ancestors(self, classes: Iterable[str]) -> set[str]:
        found, todo = set(), list(classes)
        while todo:
            if (key := todo.pop()) not in found:
                found.add(key)
                todo += self.parents.get(key, ())
        return found
