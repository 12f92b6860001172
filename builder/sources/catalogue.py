"""Puts a source's plans in force, and takes old ones out."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection

from builder.graph.writer import Writer
from builder.store import registry, sources
from builder.store.documents import unit_id
from builder.store.graph import Unit
from builder.store.plans import Plan
from builder.store.registry import Provision
from builder.store.sources import SourceTable


def adopt(writer: Writer, source: str, plans: Sequence[Plan]) -> None:
    """A table whose plan has changed is read anew, and its old rows stay until they have been replaced."""
    connection, collection = writer.connection, writer.collection.id
    current = [it for it in sources.tables(connection, collection).values() if it.source == source and not it.retired]
    for table in current:
        if table.plan not in plans:
            table.retired = True
            sources.save_table(connection, table)
    kept = {table.plan for table in current}
    added = [sources.add_table(connection, collection, source, plan) for plan in plans if plan not in kept]
    writer.apply({_unit(table): Unit("database", table.name, table.plan.evidence()) for table in added})
    registry.expect(connection, collection, _provisions(source, plans), replacing=True)


def reset(connection: Connection, table: SourceTable, *, allow_deletes: bool = False) -> None:
    """Makes the table's next read a complete pass, from its start."""
    table.progress = replace(table.progress, reset=True, allow_deletes=allow_deletes, scan=None)
    sources.save_table(connection, table)


def drop(writer: Writer, table: SourceTable) -> None:
    """For a retired table with no rows left."""
    sources.drop_table(writer.connection, table.id)
    writer.apply({_unit(table): None})


def _provisions(source: str, plans: Sequence[Plan]) -> Iterator[Provision]:
    for plan in sorted(plans, key=lambda plan: plan.master):  # of two tables of one class, the last counts
        if not plan.join:
            keys = tuple(verb.name for place in plan.key.cells if (verb := plan.columns[place].property))
            yield Provision(source, plan.concept, plan.master, plan.key.text, keys)


def _unit(table: SourceTable) -> int:
    return unit_id("database", str(table.id))
