"""What agents must know of a class before they count its members, and of a property before they compare its values."""

from collections.abc import Collection

from builder.language.evidence import DATATYPE_PREFIX, Value
from builder.store import tables
from builder.store.dialect import Bulk
from builder.store.elements import Node
from builder.store.view import GraphView
from builder.walks import reached

_SAMPLED_USES = 200


def with_superclasses(view: GraphView, classes: Collection[str]) -> set[str]:
    return reached(classes, lambda level: [edge.object for edge in view.outgoing(level, ["subclass"])])


def mixed(view: GraphView, nodes: Collection[str], *, subclasses: bool) -> set[str]:
    """Those classes whose members, with those of their `subclasses` if asked, are both rows and names from text."""
    tabled = set(view.rows.sizes())
    with_rows = with_superclasses(view, tabled) if subclasses else tabled
    return {node for node in with_rows.intersection(nodes) if _holds_names(view, node, subclasses)}


def _holds_names(view: GraphView, root: str, subclasses: bool) -> bool:
    """A level at a time, since a broad class has thousands below it and mostly has a name near the top."""
    seen = level = {root}
    while level and not _has_derived_member(view, level):
        below = view.incoming(level, ["subclass"]) if subclasses else []
        level = {edge.subject for edge in below} - seen
        seen = seen | level
    return bool(level)


def _has_derived_member(view: GraphView, classes: set[str]) -> bool:
    edges = Bulk(view.connection, tables.edges, graph=view.collection.graph)
    keys = [(node, "type") for node in classes]
    # An edge that a person removed keeps its row, with no weight. Only if the first are such are all read.
    weights = edges.fetch("weight", "object kind", keys, limit=1)
    if weights and max(weights)[0] <= 0:
        weights = edges.fetch("weight", "object kind", keys)
    return any(weight > 0 for (weight,) in weights)


def value_types(view: GraphView, verb: Node) -> set[Value]:
    """The types and units of a property's values, each with no text: the declared ones, and those of its first uses."""
    ranges = [edge.object for edge in view.outgoing([verb.id], ["range"]) if edge.object.startswith(DATATYPE_PREFIX)]
    claims = Bulk(view.connection, tables.claims, graph=view.collection.graph)
    uses = claims.fetch("kind object", "predicate", verb.names, limit=_SAMPLED_USES)
    values = [Value.decode(value) for kind, value in uses if kind == "value"]
    declared = {Value(datatype.removeprefix(DATATYPE_PREFIX), "") for datatype in ranges}
    return declared | {Value(value.datatype, "", value.unit) for value in values}
