"""The members of one class within a scope, and the ways in which a question can narrow and sort them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from builder.language.evidence import DATATYPE_PREFIX, Value
from builder.search.facts import stated_in
from builder.search.index.entries import Label
from builder.search.scope import Scope
from builder.store.elements import Edge
from builder.store.plans import is_row
from builder.store.search import named_members, stated_texts


class Members:
    """Most questions that mention a class get no listing, so the members are read only when nothing else will do."""

    def __init__(self, scope: Scope, root: Label) -> None:
        self._scope, self._view = scope, scope.view
        # A head that is no class of its own has no edges, only the names that end with it.
        tops = [root] if root.names else scope.described(self._view.tables.wishing_for([root.node])).values()
        self._roots = sorted(it.node for it in tops if it.kind == "class")
        self.classes = list(
            dict.fromkeys([root.node, *(it for top in self._roots for it in self._view.subclasses(top))])
        )
        self._headed = {it.node for it in tops if it.kind == "entity"}
        sizes = self._view.rows.sizes() if scope.is_whole else Counter()
        self.rows = sum(sizes[it] for it in self.classes)
        """How many members are database rows."""

    @cached_property
    def names(self) -> set[str]:
        """The members that are names found in text."""
        return self._mentioned(named_members(self._view, self.classes) | self._headed)

    def may_have_value_in(self, text: str) -> bool:
        texts = None if self.rows else stated_texts(self._view)
        return texts is None or any(it.casefold() in text for it in texts)

    def first_rows(self, limit: int) -> list[str]:
        tables = self._view.rows.tables_of(set(self.classes)) if self.rows else []
        return [row for table in tables for row in self._view.rows.stored.ids([table], limit=limit)][:limit]

    @cached_property
    def properties(self) -> dict[str, set[str]]:
        """The datatypes of each property that members have values for."""
        found = defaultdict(set)
        for edge in self._view.outgoing(self.classes, ["declaration"]) if self.rows else ():
            if edge.object.startswith(DATATYPE_PREFIX):
                found[edge.predicate].add(edge.object.removeprefix(DATATYPE_PREFIX))
        for edge in self._stated_values:
            found[edge.predicate].add(edge.value.datatype)
        return found

    def values(self, verb: str, datatypes: Collection[str]) -> list[tuple[str, Value]]:
        stated = ((edge.subject, edge.value) for edge in self._stated_values if edge.predicate == verb)
        found = (it for top in self._roots for it in self._view.values(top, verb)) if self.rows else stated
        return [pair for pair in found if pair[1].datatype in datatypes]

    def linked_to(self, labels: list[Label]) -> set[str]:
        """Members one relation from any of these nodes; or else rows two foreign keys away: an artist's tracks."""
        nodes = {label.node for label in labels}
        edges = self._in_scope([*self._view.outgoing(nodes, ["relation"]), *self._view.incoming(nodes, ["relation"])])
        if near := self._among({end for edge in edges for end in (edge.subject, edge.object)} - nodes):
            return near
        between = {edge.subject for edge in edges if is_row(edge.subject)} - nodes if self.rows else set()
        return self._among({edge.subject for edge in self._view.incoming(between, ["relation"])})

    @cached_property
    def _stated_values(self) -> list[Edge]:
        return self._in_scope(self._view.outgoing(self.names, ["value"]))

    def _among(self, nodes: set[str]) -> set[str]:
        classes = set(self.classes)
        types = self._view.outgoing([node for node in nodes if self.rows or not is_row(node)], ["type"])
        return self._mentioned((nodes & self._headed) | {edge.subject for edge in types if edge.object in classes})

    def _mentioned(self, nodes: set[str]) -> set[str]:
        return nodes if self._scope.is_whole else self._scope.mentioned(self._scope.described(nodes).values())

    def _in_scope(self, edges: list[Edge]) -> list[Edge]:
        if self._scope.is_whole:
            return edges
        labels = self._scope.described({part for edge in edges for part in (edge.subject, edge.predicate, edge.object)})
        sources = stated_in(self._scope, edges, labels)
        return [edge for edge in edges if sources[edge]]
