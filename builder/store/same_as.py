"""Links an entity of the text to a row: the only one of its name, if the text gives it the row's class or one below.

The links are stored, so that followers can be told when one moves, and so that they can be counted.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import filterfalse

from sqlalchemy import select

from builder.store import sources, tables
from builder.store.changes import Change
from builder.store.dialect import Bulk
from builder.store.plans import is_row
from builder.store.rows import LINK, RowLink, row_links, source_rows
from builder.store.view import HIERARCHY, GraphView
from builder.walks import reached

_SLOT = -1
"""No foreign key has it."""


def affected(view: GraphView, change: Change) -> set[str]:
    """The nodes whose link a change of the derived graph may have moved."""
    if change.everything:
        return _all_candidates(view)
    edges = Bulk(view.connection, tables.edges, graph=view.collection.graph)

    def below(level: set[str]) -> list[str]:
        places = [(node, kind) for node in level for kind in HIERARCHY]
        return [child for (child,) in edges.fetch("subject", "object kind", places)]

    # What lies below a class may have come under a row's class with it, or left one.
    return reached(change.moved, below).union(filterfalse(is_row, change.nodes))


def update(view: GraphView, nodes: Collection[str]) -> set[str]:
    """Stores the links of these nodes as they should be now, and returns the nodes whose link changed."""
    stored = view.rows.stored
    old, new = set(stored.links.fetch(LINK, "node", nodes)), _links(view, nodes)
    stored.links.delete(LINK, old - new)
    stored.links.insert(LINK, sorted(new - old))
    for link in old ^ new:
        stored.tables[link[1]].tally.same_as += 1 if link in new else -1
    for owner in {link[1] for link in old ^ new}:
        sources.save_table(view.connection, stored.tables[owner])
    return {link[0] for link in old ^ new}


def _all_candidates(view: GraphView) -> set[str]:
    """Those that have a link, and those that a row is named like. It reads every row."""
    links, rows, names = row_links.c, source_rows.c, tables.names.c
    linked = select(links.node).where(links.collection == view.collection.id, links.slot == _SLOT)
    borne = select(rows.name).where(rows.collection == view.collection.id, rows.name.is_not(None))
    named = select(names.node).where(names.graph == view.collection.graph, names.id.in_(borne))
    return set(view.connection.scalars(linked.union(named)))


def _links(view: GraphView, nodes: Collection[str]) -> set[RowLink]:
    stored = view.rows.stored
    entities = [node for node in view.nodes(nodes).values() if node.kind == "entity"]
    named = stored.named({name for node in entities for name in node.names}, 2)
    bearers = {node.id: [row for name in node.names for row in named.get(name, ())] for node in entities}
    entity_of = {rows[0]: node for node, rows in bearers.items() if len(rows) == 1}
    classes = _classes(view, entity_of.values())
    return {
        (entity_of[row.id], row.table.id, _SLOT, row.id)
        for row in stored.fetch(entity_of)
        if view.rows.node_of.get(row.table.plan.concept.name) in classes[entity_of[row.id]]
    }


def _classes(view: GraphView, entities: Collection[str]) -> dict[str, set[str]]:
    """Each entity's types, and all that lies above them."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    pairs = {(entity, entity) for entity in entities}
    while pairs:
        parents = defaultdict(list)
        for edge in view.outgoing({node for _, node in pairs}, HIERARCHY):
            parents[edge.subject].append(edge.object)
        pairs = {(entity, parent) for entity, node in pairs for parent in parents[node]}
        pairs = {(entity, parent) for entity, parent in pairs if parent not in found[entity]}
        for entity, parent in pairs:
            found[entity].add(parent)
    return found
