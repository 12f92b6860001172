"""What lies around the terms that a question names, and how much each piece is worth to it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations

from builder.language.evidence import DATATYPE_PREFIX
from builder.store.elements import Edge
from builder.store.plans import is_row
from builder.store.view import GraphView

FAN = 200
"""The most edges of one kind that are read of a node."""
_FOCUS, _FRONTIER = 8, 40
_FEW = 12
_SIBLING = 0.985
"""Each further edge of a node is worth this much less, so that a wide table leaves room for the others."""


def itself(node: str) -> Edge:
    """The piece that only names a node."""
    return Edge(node, "", "", "")


class Neighbourhood:
    """Gathers `worth`: edges of kind declaration, subclass, type, same_as, requires, uses or used, and `itself`."""

    def __init__(self, view: GraphView) -> None:
        self._view = view
        self.worth: dict[Edge, float] = {}
        self._classes: dict[str, float] = {}
        self._declared: dict[str, list[Edge]] = {}

    def add_class(self, node: str, score: float) -> None:
        self._classes[node] = max(score, self._classes.get(node, 0))
        self._offer([itself(node)], score)

    def add_metric(self, iri: str, requires: Iterable[str], score: float) -> None:
        self._offer([itself(iri)], score)
        for node in requires:
            self._offer([Edge(iri, "requires", "", node)], score)
            self.add_class(node, score * 0.9)

    def add_entities(self, scores: Mapping[str, float]) -> None:
        """A name of the text brings the row that it is, which has the columns."""
        scores = dict(scores)
        for name, row in self._view.rows.stored.same_as(scores).items():
            self._offer([Edge(name, "same_as", "", row)], scores[name])
            scores.setdefault(row, scores[name])
        for node, score in scores.items():
            self._offer([itself(node)], score)
        for edge in self._view.outgoing(scores, ["type"], _FEW):
            self._offer([edge], scores[edge.subject])
            self.add_class(edge.object, scores[edge.subject] * 0.9)
        # Text states relations between names with no declaration, so only their use shows them.
        names = [node for node in scores if not is_row(node)]
        for edge in self._view.outgoing(names, ["relation", "value"], _FEW):
            self._offer([Edge(edge.subject, "uses", edge.predicate, "")], scores[edge.subject] * 0.3)
        for edge in self._view.incoming(names, ["relation"], _FEW):
            self._offer([Edge(edge.object, "used", edge.predicate, "")], scores[edge.object] * 0.3)

    def add_properties(self, scores: Mapping[str, float]) -> None:
        """Call it after the classes: a property counts most on a class that the question also names."""
        named, domains = dict(self._classes), defaultdict(list)
        for edge in self._view.outgoing(scores, ["domain"], _FEW):
            domains[edge.subject].append(edge.object)
        holders = {*self._best(_FOCUS), *(node for nodes in domains.values() for node in nodes)}
        declared = [it for it in self._declarations(holders) if it.predicate in scores and it.subject in holders]
        placed = {edge.predicate for edge in declared if edge.subject in named}
        for edge in declared:
            score = scores[edge.predicate]
            if edge.subject in named:
                self._offer([edge], max(score, (score * named[edge.subject]) ** 0.5))
            else:
                score *= (0.4 if edge.predicate in placed else 0.9) / max(len(domains[edge.predicate]), 1) ** 0.25
                self._offer([edge], score)
                self.add_class(edge.subject, score * 0.9)
            if not edge.object.startswith(DATATYPE_PREFIX):
                self.add_class(edge.object, score * 0.7)
        for node in scores.keys() - {edge.predicate for edge in declared}:
            self._offer([itself(node)], scores[node])

    def join(self) -> None:
        """Adds the shortest ways between the best classes, up to two hops from each: a query has to walk them."""
        self._declarations(self._best(2 * _FOCUS))
        ends = [node for node in self._best(2 * _FOCUS) if self._declared[node]][:_FOCUS]
        self._declarations(list(dict.fromkeys(other for node in ends for other, _ in self._links(node)))[:_FRONTIER])
        scores, reach = dict(self._classes), {node: self._reach(node) for node in ends}
        for one, other in combinations(ends, 2):
            ways = [reach[one][node] + reach[other][node] for node in reach[one] if node in reach[other]]
            shortest = min(map(len, ways), default=0)
            for way in [way for way in ways if len(way) == shortest][:_FEW]:
                self._offer(way, worth := min(scores[one], scores[other]) * 0.95**shortest)
                for node in {end for edge in way for end in (edge.subject, edge.object)}:
                    self.add_class(node, worth * 0.8)

    def widen(self, *, hops: int, children: int = _FEW) -> None:
        """Adds the best classes' parents, children and properties; with two hops, their neighbours' as well."""
        focus = {node: self._classes[node] for node in self._best(2 * _FOCUS)}
        further: dict[str, float] = defaultdict(float)
        for edge in self._view.outgoing(focus, ["subclass"], _FEW):
            self._offer([edge], focus[edge.subject] * 0.5)
            further[edge.object] = max(further[edge.object], focus[edge.subject] * 0.6)
        below = defaultdict(list)
        for edge in self._view.incoming(focus, ["subclass"], children):
            below[edge.object].append(edge)
        self._declarations(focus)
        for node, score in focus.items():
            self._offer(below[node], score * 0.15, 0.9)
            self._offer(self._declared[node], score * 0.5, _SIBLING)
            for other, _ in self._links(node) if hops > 1 else ():
                further[other] = max(further[other], score * 0.5)
        chosen = sorted(further, key=lambda node: (-further[node], node))[:_FRONTIER]
        self._declarations(chosen)
        for node in chosen:
            declared = [it for it in self._declared[node] if hops > 1 or it.subject == node]
            self._offer(declared, further[node] * 0.5, _SIBLING)
        if hops > 1:
            for edge in self._view.outgoing(chosen, ["subclass"], _FEW):
                self._offer([edge], further[edge.subject] * 0.2)

    def add_tables(self) -> None:
        """Offers the largest tables last: a question may mean a column that none of its words leads to."""
        sizes = self._view.rows.sizes()
        largest = sorted(sizes, key=lambda node: (-sizes[node], node))[:_FEW]
        self._declarations(largest)
        for node in largest:
            self._offer(self._declared[node], 0.08, _SIBLING)

    def add_members(self, node: str, count: int) -> None:
        self._offer(self._view.incoming([node], ["type"], count), self._classes[node] * 0.1)

    def _offer(self, edges: Iterable[Edge], worth: float, decay: float = 1.0) -> None:
        for edge in edges:
            self.worth[edge] = max(worth, self.worth.get(edge, 0))
            worth *= decay

    def _best(self, count: int) -> list[str]:
        return sorted(self._classes, key=lambda node: (-self._classes[node], node))[:count]

    def _declarations(self, nodes: Collection[str]) -> list[Edge]:
        """Those from and to these classes; of each class, the ones that join it to another come first."""
        new: dict[str, list[Edge]] = {node: [] for node in nodes if node not in self._declared}
        for edge in self._view.outgoing(new, ["declaration"], FAN):
            new[edge.subject].append(edge)
        for edge in self._view.incoming(new, ["declaration"], FAN):
            new[edge.object].append(edge)
        for node, edges in new.items():
            self._declared[node] = sorted(set(edges), key=lambda it: (it.object.startswith(DATATYPE_PREFIX), it))
        return sorted({edge for node in nodes for edge in self._declared[node]})

    def _links(self, node: str) -> list[tuple[str, Edge]]:
        edges = [edge for edge in self._declared.get(node, ()) if not edge.object.startswith(DATATYPE_PREFIX)]
        return [(edge.object if edge.subject == node else edge.subject, edge) for edge in edges]

    def _reach(self, node: str) -> dict[str, list[Edge]]:
        """A shortest way to each class within two hops."""
        ways: dict[str, list[Edge]] = {node: []}
        for _ in range(2):
            for near, way in list(ways.items()):
                for other, edge in self._links(near):
                    ways.setdefault(other, [*way, edge])
        return ways
