"""Deletes the graph that a rebuild replaced or abandoned, a little at a time."""

from sqlalchemy import Connection

from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import collections

BATCH_ROWS = 100_000


def due(connection: Connection, settings: Settings) -> list[int]:
    return list(collections.retired_graphs(connection))


def step(work: Work) -> Outcome:
    with work.stage("prune"), work.database.write() as connection:
        if (graph := collections.retired_graphs(connection).get(work.collection)) is None:
            return Outcome.DONE
        work.advance("prune", collections.shrink_graph(connection, graph, BATCH_ROWS))
    return Outcome.MORE
