"""The registry as RDF."""

from pyoxigraph import NamedNode, Triple

from builder.rdf.triples import graph_name, parsed
from builder.store import registry
from builder.store.collections import CollectionRecord
from builder.store.view import GraphView

PREFIXES = {"ops": "tag:c360:ops:", "prov": "http://www.w3.org/ns/prov#"}


def registry_graph(collection: CollectionRecord) -> NamedNode:
    return graph_name(collection.name, "registry")


def registry_triples(view: GraphView) -> list[Triple]:
    """As the last sync stored them."""
    return list(parsed(registry.triples(view.connection, view.collection.id)))
