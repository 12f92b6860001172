"""The sweep, and cancel."""

from builder.pipeline import kinds
from builder.pipeline.steps import request_due
from builder.settings import Settings
from builder.store import collections, jobs
from builder.store.database import Database
from builder.store.jobs import Job


def sweep(database: Database, settings: Settings) -> list[int]:
    """Opens a job for all work that has none, and returns every open job, abandoned ones included."""
    database.end_stalled_writes()
    request_due(database, settings, kinds.KINDS)
    with database.write() as connection:
        jobs.record_sweep(connection)
        return [job.id for job in jobs.every_open(connection)]


def cancel(database: Database, collection: int) -> list[Job]:
    """Ends the collection's open jobs between two batches, and parks their work where the sweep leaves it."""
    with database.write() as connection:
        collections.lease(connection, collection)
        for kind in kinds.KINDS:
            if park := getattr(kinds.module(kind), "cancel", None):
                park(connection, collection)
        return jobs.cancel(connection, collection)
