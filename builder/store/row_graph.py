"""Rows read as entities, with the type, value and relation edges that their tables' plans give them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from msgspec import Struct

from builder.store.cells import encoded
from builder.store.graph import Counts, EdgeKey
from builder.store.plans import is_row
from builder.store.rows import Row, Rows, by_table
from builder.store.sources import SourceTable

ROW_EDGES = ("type", "value", "relation")


class EdgeColumn(Struct):
    """One edge for each of some rows. An object is empty where its row has none."""

    kind: str
    predicate: str
    objects: list[str]


class RowGraph:
    """An edge shows once both of its ends are there, and while no decision hides its class or property."""

    def __init__(self, rows: Rows, lookup: Callable[[Collection[str]], dict[str, str]]) -> None:
        self.stored, self._lookup = rows, lookup
        self._last: tuple[set[str], list[Row]] = (set(), [])

    @cached_property
    def node_of(self) -> dict[str, str]:
        """For each class and property name in use, the node that it stands for."""
        return self._lookup({it.name for table in self.stored.tables.values() for it in table.plan.mentions()})

    def names_in_use(self) -> set[str]:
        """Of the classes and properties of the tables that have rows."""
        return {it.name for table in self.stored.tables.values() if table.tally.rows for it in table.plan.mentions()}

    def entities(self, ids: Collection[str]) -> list[Row]:
        # Callers ask for a page's nodes, then for its edges, then for its sources.
        if (wanted := set(filter(is_row, ids))) and wanted != self._last[0]:
            self._last = wanted, [row for row in self.stored.fetch(wanted) if not row.table.plan.join]
        return self._last[1] if wanted else []

    def tables_of(self, classes: Collection[str]) -> list[SourceTable]:
        return [it for it in self._entity_tables() if self.node_of.get(it.plan.concept.name) in classes]

    def sizes(self) -> Counter[str]:
        """The number of rows of each class."""
        found = Counter[str]()
        for table in self._entity_tables():
            if node := self.node_of.get(table.plan.concept.name):
                found[node] += table.tally.rows
        return found

    def counts(self) -> Counts:
        counts = Counts(relations=sum(table.tally.links[slot] for table, slot, _ in self._relations()))
        for table in self._entity_tables():
            tally = table.tally
            values = sum(tally.values[place] for place, _ in self.properties(table)) - tally.repeated_values
            counts.entities += tally.rows
            counts.relations -= tally.repeated_links
            counts.triples += 2 * tally.rows + values + tally.same_as  # each row has a kind and a label
        counts.triples += self.sizes().total() + counts.relations
        return counts

    def can_repeat(self, table: SourceTable) -> bool:
        """Whether two columns, links or join tables give this table's rows one property."""
        verbs = [verb for _, verb in self.properties(table)]
        for it, _, verb in self._relations():
            if it.plan.links[0].template.covers(table.plan.key.prefix) if it.plan.join else it is table:
                verbs.append(verb)
        return not table.plan.join and len(set(verbs)) < len(verbs)

    def pages(self, start: str) -> Iterator[list[str]]:
        """Every entity's id after `start`, in order."""
        tables = sorted(self._entity_tables(), key=lambda table: table.plan.key.prefix)
        while tables:
            # A retired table may share its range with its successor.
            group = [table for table in tables if table.plan.key.covers(tables[0].plan.key.prefix)]
            tables, after = tables[len(group) :], start
            while page := self.stored.ids(group, after):
                yield page
                after = page[-1]

    def properties(self, table: SourceTable) -> list[tuple[int, str]]:
        """The position and the property of each column that shows."""
        columns = enumerate(table.plan.columns)
        return [(at, verb) for at, it in columns if it.property and (verb := self.node_of.get(it.property.name))]

    def outgoing(self, ids: Collection[str], kinds: Collection[str], limit: int | None) -> set[EdgeKey]:
        return set(self.stated(self.entities(ids), kinds, limit))

    def stated(self, rows: list[Row], kinds: Collection[str], limit: int | None = None) -> list[EdgeKey]:
        """The edges that start at these rows, each as often as a column, link or join table gives it."""
        found = [
            (row.id, column.kind, column.predicate, target)
            for table, its in by_table(rows)
            for column in self.columns(table, its, kinds)
            for row, target in zip(its, column.objects, strict=True)
            if target
        ]
        return found + (self.joined_edges(rows, limit) if "relation" in kinds else [])

    def columns(self, table: SourceTable, rows: list[Row], kinds: Collection[str]) -> Iterator[EdgeColumn]:
        """The edges that rows of one table hold themselves."""
        plan, cells = table.plan, [row.cells for row in rows]
        for link in plan.links if "relation" in kinds else ():
            if verb := self.node_of.get(link.property.name):
                targets = link.template.ids(cells, plan.columns)
                present = self.stored.existing(set(targets))
                yield EdgeColumn("relation", verb, [it if it in present else "" for it in targets])
        if "type" in kinds and (node := self.node_of.get(plan.concept.name)):
            yield EdgeColumn("type", "", [node] * len(rows))
        for place, verb in self.properties(table) if "value" in kinds else ():
            datatype = plan.columns[place].datatype
            yield EdgeColumn("value", verb, [encoded(it[place], datatype) for it in cells])

    def joined_edges(self, rows: list[Row], limit: int | None = None) -> list[EdgeKey]:
        """The edges that join tables give these rows, where the other end has arrived."""
        edges = [edge for edge, _ in self.joined([row.id for row in rows], limit)]
        present = self.stored.existing({edge[3] for edge in edges})
        return [edge for edge in edges if edge[3] in present]

    def incoming(self, ids: Collection[str], kinds: Collection[str], limit: int | None) -> set[EdgeKey]:
        found: set[EdgeKey] = set()
        for table in self.tables_of(set(ids)) if "type" in kinds else ():
            node = self.node_of[table.plan.concept.name]
            found.update((key, "type", "", node) for key in self.stored.ids([table], limit=limit))
        if "relation" in kinds and (targets := self.stored.existing(set(filter(is_row, ids)))):
            verbs = {(table.id, slot + table.plan.join): verb for table, slot, verb in self._relations()}
            links = self.stored.links_at(self._places(targets, verbs), limit)
            joined = {other for _, owner, _, other in links if self.stored.tables[owner].plan.join}
            absent = joined - self.stored.existing(joined)
            found.update((it[3], "relation", verbs[it[1], it[2]], it[0]) for it in links if it[3] not in absent)
        return found

    def joined(self, ids: Collection[str], limit: int | None = None) -> list[tuple[EdgeKey, SourceTable]]:
        """The edges that join tables give these rows."""
        if not ids:
            return []
        verbs = {(table.id, 0): verb for table, _, verb in self._relations() if table.plan.join}
        links = self.stored.links_at(self._places(ids, verbs), limit)
        return [((node, "relation", verbs[at, 0], other), self.stored.tables[at]) for node, at, _, other in links]

    def _places(self, ids: Collection[str], slots: Collection[tuple[int, int]]) -> list[tuple[str, int, int]]:
        prefixes = [(owner, slot, self.stored.tables[owner].plan.links[slot].template.prefix) for owner, slot in slots]
        return [(key, owner, slot) for owner, slot, prefix in prefixes for key in ids if key.startswith(prefix)]

    def _relations(self) -> Iterator[tuple[SourceTable, int, str]]:
        for table in self.stored.tables.values():
            plan = table.plan
            for slot, name in enumerate([plan.concept] if plan.join else [link.property for link in plan.links]):
                if verb := self.node_of.get(name.name):
                    yield table, slot, verb

    def _entity_tables(self) -> list[SourceTable]:
        return [table for table in self.stored.tables.values() if table.tally.rows and not table.plan.join]
