"""Stores and removes rows, and with them their links and their tables' tallies."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from operator import countOf, itemgetter

from builder.language.keys import name_key
from builder.store import same_as, sources
from builder.store.changes import Change
from builder.store.plans import Cells, Plan
from builder.store.rows import LINK, Row, RowLink, by_table
from builder.store.sources import SourceTable
from builder.store.view import GraphView


class RowWriter:
    """For the holder of the lease. The nodes that come to read differently are added to `change`."""

    def __init__(self, view: GraphView, change: Change) -> None:
        self._view, self._change, self.stored = view, change, view.rows.stored

    def put(self, table: SourceTable, rows: Mapping[str, Cells]) -> int:
        """Stores those that are new or differ, and returns how many."""
        packed, old = self.stored.differing(table, rows)
        if packed:
            self._replace(old, table, {key: rows[key] for key in packed}, packed)
        return len(packed)

    def remove(self, table: SourceTable, ids: Collection[str]) -> None:
        self._replace([row for row in self.stored.fetch(ids) if row.table is table], table, {}, {})

    def follow_graph(self) -> None:
        """Brings what rows take from the derived graph up to date with the change."""
        if not any(table.tally.rows for table in self.stored.tables.values()):
            return
        for table in self.stored.tables.values() if self._change.everything else ():
            table.tally.repeated_values = table.tally.repeated_links = 0
            for page in self.stored.scan(table) if self._view.rows.can_repeat(table) else ():
                self._count_repeats(table, page, 1)
            sources.save_table(self.stored.connection, table)
        self._change.nodes |= same_as.update(self._view, same_as.affected(self._view, self._change))

    def _replace(self, old: list[Row], table: SourceTable, new: dict[str, Cells], packed: dict[str, bytes]) -> None:
        stored, plan = self.stored, table.plan
        gone = [link for owner, its in by_table(old) for link in _account(owner, {it.id: it.cells for it in its}, -1)]
        come = _account(table, new, 1)
        # A parent that comes or goes takes its children's edges with it.
        waiting = list(self._links_to(table, new.keys() ^ {row.id for row in old}).difference(gone))
        changed = {row.id for row in old if not row.table.plan.join}.union(() if plan.join else new)
        changed.update(self._subjects(gone + waiting + (come if plan.join else [])))
        names = {key: _name(plan, cells) for key, cells in new.items()} if plan.label else {}

        touched = self._count(gone + waiting, changed, -1)
        stored.links.delete(LINK, gone)
        stored.records.delete("id", [row.id for row in old])
        stored.records.insert("id owner name cells", [(it, table.id, names.get(it), packed[it]) for it in sorted(new)])
        stored.links.insert(LINK, sorted(come, key=itemgetter(0)))
        touched |= self._count(come + waiting, changed, 1)
        for owner in touched.union([table.id], (row.table.id for row in old)):
            sources.save_table(stored.connection, stored.tables[owner])

        self._change.nodes |= changed
        if self._view.tables.counts().entities:
            borne = {*names.values(), *(_name(row.table.plan, row.cells) for row in old if row.table.plan.label)}
            self._change.nodes |= same_as.update(self._view, set(self._view.lookup([*filter(None, borne)]).values()))

    def _links_to(self, table: SourceTable, nodes: set[str]) -> set[RowLink]:
        """A join table's edge comes under its first slot, whichever end is among the nodes."""
        tables = self.stored.tables
        pointing = (link.template for it in tables.values() if it.tally.rows for link in it.plan.links)
        if not any(template.covers(table.plan.key.prefix) for template in pointing):
            return set()
        return {
            (other, owner, 0, node) if slot and tables[owner].plan.join else (node, owner, slot, other)
            for node, owner, slot, other in self.stored.links.fetch(LINK, "node", nodes)
        }

    def _count(self, links: list[RowLink], subjects: set[str], sign: int) -> set[int]:
        """Moves the tallies of the links that have both ends, and of the subjects' repeats. Returns whose they are."""
        tables = self.stored.tables
        joins = {key for key, table in tables.items() if table.plan.join}
        present = self.stored.existing({link[0] for link in links} | {link[3] for link in links if link[1] in joins})
        for node, owner, slot, other in links:
            if node in present and (owner not in joins or (slot == 0 and other in present)):
                tables[owner].tally.links[slot] += sign
        repeating = list(filter(self._view.rows.can_repeat, tables.values()))
        for table in repeating:
            rows = self.stored.fetch([key for key in subjects if key.startswith(table.plan.key.prefix)])
            self._count_repeats(table, [row for row in rows if row.table is table], sign)
        return {link[1] for link in links}.union(table.id for table in repeating)

    def _count_repeats(self, table: SourceTable, rows: list[Row], sign: int) -> None:
        edges = self._view.rows.stated(rows, ("value", "relation"))
        repeats = Counter(edge[1] for edge in edges) - Counter(edge[1] for edge in set(edges))
        table.tally.repeated_values += sign * repeats["value"]
        table.tally.repeated_links += sign * repeats["relation"]

    def _subjects(self, links: list[RowLink]) -> Iterator[str]:
        for node, owner, slot, other in links:
            yield node if slot == 0 and self.stored.tables[owner].plan.join else other


def _name(plan: Plan, cells: Cells) -> str | None:
    return name_key(plan.spelled(cells), True) or None


def _account(table: SourceTable, rows: dict[str, Cells], sign: int) -> list[RowLink]:
    """Moves the table's tally of rows and values, and returns the links that the rows hold."""
    plan, cells, owner = table.plan, list(rows.values()), table.id
    table.tally.rows += sign * len(cells)
    for place, column in enumerate(zip(*cells, strict=True)):
        table.tally.values[place] += sign * (len(column) - countOf(column, None))
    targets = [link.template.ids(cells, plan.columns) for link in plan.links]
    return [
        (node, owner, slot, other)
        for slot, nodes in enumerate(targets)
        for node, other in zip(nodes, targets[1 - slot] if plan.join else rows, strict=True)
        if node and other
    ]
