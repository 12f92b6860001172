"""Sends a collection's changes to the SPARQL server. It runs after the build has committed, so it cannot fail one."""

import time

from sqlalchemy import Connection

from builder.errors import UnavailableError
from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import collections, jobs, mirror

STEP_SECONDS = 10
QUIET_SECONDS = 600
"""After a timeout, changes leave the server alone for this long, or until a sweep has tried it."""


def due(connection: Connection, settings: Settings) -> list[int]:
    """Only the server knows whether it has been wiped, so every sweep asks it."""
    return mirror.everyone(connection) if settings.mirror_url else []


def step(work: Work) -> Outcome:
    if not work.settings.mirror_url:
        return Outcome.DONE
    from builder.rdf.mirror import Mirror
    from builder.rdf.server import MirrorError, Server

    with work.database.read() as connection:
        collection, state = collections.get(connection, work.collection), mirror.state(connection, work.collection)
        swept = (jobs.last_sweep(connection) or 0) > max(state.failed, state.synced or 0)
    if state.silent and not swept and time.time() < state.failed + QUIET_SECONDS:
        raise UnavailableError(state.error)
    deadline = time.monotonic() + STEP_SECONDS
    with work.stage("mirror"), Server(work.settings) as server:
        copy = Mirror(work.database, server, collection, state)
        try:
            copy.verify(counting=swept)
            copy.state.error, copy.state.silent = "", False
            for nodes in copy.send():
                work.advance("mirror", nodes)
                work.check()
                if time.monotonic() > deadline:
                    copy.save()
                    return Outcome.MORE
        except MirrorError as error:
            copy.state.failed, copy.state.error, copy.state.silent = time.time(), str(error), error.silent
            copy.save()
            raise
        copy.save()
    return Outcome.DONE
