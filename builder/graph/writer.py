"""A collection's one writer: a transaction that holds the lease and ends with a new version."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import Connection

from builder.graph.derive import derive
from builder.store import changes, collections
from builder.store.collections import CollectionRecord
from builder.store.database import Database
from builder.store.graph import GraphTables, Unit
from builder.store.row_writer import RowWriter
from builder.store.view import GraphView


class Writer:
    def __init__(self, connection: Connection, collection: CollectionRecord) -> None:
        self.connection, self.collection = connection, collection
        self.change = changes.Change()
        """What followers will be told. Add to it whatever is changed by other means than `apply`."""

    def apply(self, units: Mapping[int, Unit | None]) -> None:
        """Derives from changed evidence, in the live graph and in the one that a rebuild is writing."""
        view = GraphView(self.connection, self.collection)
        in_use = view.rows.names_in_use()
        before = view.lookup(in_use)
        change = derive(view.tables, units, watched=set(before.values()))
        # Rows are not derived, so nothing lists them when their class or a property is merged or hidden.
        self.change.everything |= view.lookup(in_use) != before
        self.change.nodes |= change.nodes
        self.change.chunks |= change.chunks
        self.change.tallied |= change.tallied
        self.change.moved |= change.moved
        if self.collection.shadow is not None:
            derive(GraphTables(self.connection, self.collection.shadow), units)


@contextmanager
def writing(database: Database, collection: int) -> Iterator[Writer]:
    with database.write() as connection:
        writer = Writer(connection, collections.lease(connection, collection))
        yield writer
        if writer.change:
            # Read again: a rebuild may have switched graphs.
            RowWriter(GraphView(connection, collections.get(connection, collection)), writer.change).follow_graph()
            version = writer.collection.version + 1
            changes.record(connection, collection, version, writer.change)
            collections.change(connection, collection, version=version)
