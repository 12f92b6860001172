"""Between a collection's nodes and the names that a query has for them."""

from collections.abc import Collection, Iterable

from builder.query.contract import in_registry
from builder.query.sparql import text
from builder.rdf import registry
from builder.rdf.triples import PREFIXES, STANDARD, Vocabulary, datatype_of
from builder.store.classes import value_types
from builder.store.elements import Node
from builder.store.view import GraphView

_DATATYPES = (PREFIXES["xsd"], PREFIXES["unit"])


class Namespace:
    """It keeps nothing of the view, so it may outlive it."""

    def __init__(self, view: GraphView) -> None:
        self._vocabulary = Vocabulary(view.collection.domain)
        self.prefixes = self._vocabulary.prefixes | registry.PREFIXES
        """Those that a query need not declare."""

    def iri(self, node: str) -> str:
        return self._vocabulary.iri(node).value

    def short(self, iri: str) -> str:
        return text.compact(iri, self.prefixes)

    def titled(self, node: Node) -> str:
        """`:r:shop:customer:1 (Ada Byrne)`"""
        return f"{self.short(self.iri(node.id))} ({node.label})"

    def iris_in(self, query: str) -> list[str]:
        return list(dict.fromkeys(text.iris(query, self.prefixes).values()))

    def ids(self, iris: Iterable[str]) -> dict[str, str]:
        """The node id of each IRI that could be a node's."""
        return {iri: node for iri in iris if (node := self._vocabulary.node_id(iri))}

    def nodes(self, view: GraphView, iris: Iterable[str]) -> dict[str, Node]:
        """The node of each IRI that has one."""
        ids = self.ids(iris)
        found = view.nodes(set(ids.values()))
        return {iri: found[node] for iri, node in ids.items() if node in found}

    def unknown(self, view: GraphView, iris: Collection[str]) -> list[str]:
        """Those that are no node, no datatype, and no term that the graph or its registry uses: `schema:name`."""
        known = STANDARD.union(self.nodes(view, iris), in_registry(view, iris))
        return [iri for iri in iris if iri not in known and not iri.startswith(_DATATYPES)]

    def datatypes(self, view: GraphView, verb: Node) -> list[str]:
        return sorted({datatype_of(value.datatype, value.unit).value for value in value_types(view, verb)})
