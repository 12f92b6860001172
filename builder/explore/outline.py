"""The class tree, with member counts."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from builder.store.explore import Patch
from builder.walks import reached

Family = tuple[str, ...]
"""A node's parents. Nodes with the same ones are counted together, so the walk upwards is paid once for them all."""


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
    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        """Of the classes."""
        self.members, self.subclasses = Counter[str](), Counter[str]()
        self._parents: dict[str, Family] = {}
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        self._families_under: defaultdict[str, set[Family]] = defaultdict(set)
        self._entities_in, self._classes_in, self._rows_in = Counter[Family](), Counter[Family](), Counter[Family]()

    def update(self, patch: Patch, rows: Counter[str], entities: int) -> None:
        """`rows` is each class's number of database rows, and `entities` that of all entities."""
        rows_in = Counter[Family]({(key,): size for key, size in rows.items()})
        moved = [key for key in patch.ids if key in self.labels and self._parents.get(key) != patch.parents.get(key)]
        families = {*rows_in, *self._rows_in, *patch.parents.values()}
        families.update(self._parents[key] for key in patch.ids if key in self._parents)
        families.update(*(self._families_under[key] for key in _reached(moved, self._children)))

        self._tally(families, -1)
        self._rows_in = rows_in
        self._take_out(patch.ids)
        self._put_in(patch)
        self._tally(families, 1)
        self.members[""], self.subclasses[""] = entities, len(self.labels)

    def branch(self, root: str, depth: int, limit: int, offset: int = 0) -> Branch:
        below = self._children.get(root, ())
        largest = heapq.nsmallest(offset + limit, below, key=self._order)[offset:] if depth else []
        children = [self.branch(child, depth - 1, limit) for child in largest]
        return Branch(root, self.labels.get(root, ""), self.members[root], self.subclasses[root], len(below), children)

    def top(self, key: str) -> str:
        """The topmost class above a node, by the largest parent at each step; itself if it has no parent."""
        while parents := self._parents.get(key):
            key = max(parents, key=lambda parent: (self.members[parent], parent))
        return key

    def _order(self, key: str) -> tuple[int, str]:
        return -self.members.get(key, 0) - self.subclasses.get(key, 0), key

    def _take_out(self, ids: Iterable[str]) -> None:
        for key in ids:
            family = self._parents.pop(key, ())
            if self.labels.pop(key, None) is not None:
                self._classes_in[family] -= 1
                for parent in family or ("",):
                    self._children[parent].remove(key)
            elif family:
                self._entities_in[family] -= 1

    def _put_in(self, patch: Patch) -> None:
        self._parents |= patch.parents
        for key, node in patch.nodes.items():
            if node.kind == "class":
                self.labels[key], family = node.label, self._parents.get(key, ())
                self._classes_in[family] += 1
                for parent in family or ("",):
                    self._children[parent].add(key)
        self._entities_in.update(family for key, family in patch.parents.items() if key not in self.labels)

    def _tally(self, families: set[Family], sign: int) -> None:
        """Counts these families in or out of every class above them."""
        for family in families:
            entities, classes = self._entities_in[family] + self._rows_in[family], self._classes_in[family]
            if entities or classes:
                for key in _reached(family, self._parents):
                    self.members[key] += sign * entities
                    self.subclasses[key] += sign * classes
                for parent in family:
                    self._families_under[parent] ^= {family}


def _reached(starts: Iterable[str], steps: Mapping[str, Iterable[str]]) -> set[str]:
    return reached(starts, lambda level: [other for key in level for other in steps.get(key, ())])
