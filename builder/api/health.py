"""The state of a collection's sources and mirror, as last recorded. Nothing here reaches out to them."""

from msgspec import Struct
from sqlalchemy import Connection

from builder.settings import Settings
from builder.store import mirror, sources
from builder.store.collections import CollectionRecord


class MirrorLag(Struct):
    url: str
    behind: int
    """In versions of the collection."""
    synced: float | None
    """When it was last known to equal the graph."""
    error: str


class Health(Struct):
    source_errors: list[str]
    mirror: MirrorLag | None

    def problems(self) -> list[str]:
        lag = self.mirror
        failing = [f"the mirror is failing (versions behind: {lag.behind:,}): {lag.error}"] if lag and lag.error else []
        return [f"source {error}" for error in self.source_errors] + failing


def health(connection: Connection, collection: CollectionRecord, settings: Settings) -> Health:
    failing = [it for it in sources.tables(connection, collection.id).values() if it.progress.fault and not it.retired]
    known = sources.every(connection, collection.id) if failing else {}
    errors = sources.errors(table for table in failing if not known[table.source].paused)
    return Health(errors, mirror_lag(connection, collection, settings))


def mirror_lag(connection: Connection, collection: CollectionRecord, settings: Settings) -> MirrorLag | None:
    if not settings.mirror_url:
        return None
    state = mirror.state(connection, collection.id)
    return MirrorLag(mirror.address(settings), collection.version - (state.version or 0), state.synced, state.error)
