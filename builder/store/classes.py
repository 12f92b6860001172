"""What agents must know of a class before they count its members."""

from collections.abc import Collection

from builder.store import tables
from builder.store.dialect import Bulk
from builder.store.view import GraphView


def mixed(view: GraphView, nodes: Collection[str]) -> set[str]:
    """Those classes whose members are both database rows and names found in text."""
    keys = [(node, "type") for node in view.rows.sizes() if node in nodes]
    edges = Bulk(view.connection, tables.edges, graph=view.collection.graph)
    return {node for (node,) in edges.fetch("object", "object kind", keys, limit=1)}
