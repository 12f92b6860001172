"""Runs one step of a job and records how it ended. Celery tasks and the embedded runner both come through here."""

import logging
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress

from builder.errors import BuilderError, NotFoundError
from builder.pipeline import kinds
from builder.pipeline.work import SILENCE_SECONDS, Outcome, StoppedError, Work
from builder.settings import Settings
from builder.store import collections, jobs
from builder.store.database import Database
from builder.store.view import GraphView

log = logging.getLogger(__name__)


def run_step(
    database: Database, settings: Settings, job_id: int, share: Callable[[], object]
) -> tuple[Outcome, list[int]]:
    """The outcome, and the jobs that follow from it. A step's failure goes on the job; the sweep tries again."""
    try:
        with database.write() as connection:
            found = jobs.get(connection, job_id)
            holder = "" if found.kind in kinds.SHARED else uuid.uuid4().hex
            job = jobs.begin_step(connection, job_id, holder, SILENCE_SECONDS)
        if job is None:
            return Outcome.DONE if found.finished else Outcome.BUSY, []
        work = Work(database, settings, job, holder, share)
        try:
            outcome, error = _attempt(work)
        except BaseException:  # interrupted: let the next run start at once
            with database.write() as connection:
                jobs.end_step(connection, job_id, holder)
            raise
        return _conclude(work, holder, outcome, error)
    except NotFoundError:  # the collection was deleted meanwhile
        return Outcome.DONE, []


def _attempt(work: Work) -> tuple[Outcome, str]:
    try:
        with work.beating():
            return kinds.module(work.job.kind).step(work), ""
    except StoppedError:
        return Outcome.MORE, ""  # the next step finds the job ended, or taken
    except BuilderError as error:
        return Outcome.DONE, str(error)
    except Exception as error:
        log.exception("job %s failed", work.job.id)
        return Outcome.DONE, f"{type(error).__name__}: {error}"


def _conclude(work: Work, holder: str, outcome: Outcome, error: str) -> tuple[Outcome, list[int]]:
    with work.database.write() as connection:
        work.report(connection)
        jobs.end_step(connection, work.job.id, holder)
        if outcome is not Outcome.DONE:
            return outcome, []
        counts = GraphView(connection, collections.get(connection, work.collection)).counts()
        if not jobs.finish(connection, work.job, counts, error):
            return Outcome.MORE, []
    # A registry sync that keeps failing must not keep starting the mirror, which would start it again.
    following = () if error and work.job.kind == "registry" else kinds.KINDS[work.job.kind]
    return outcome, request_due(work.database, work.settings, following, work.collection)


def request_due(database: Database, settings: Settings, wanted: Iterable[str], only: int | None = None) -> list[int]:
    """Opens a job of each wanted kind for the collections that have such work."""
    with database.read() as connection:
        due = [(it, kind) for kind in wanted for it in sorted(kinds.module(kind).due(connection, settings))]
    opened: dict[tuple[int, str], int] = {}
    for collection, kind in due:
        follows_mirror = kind == "registry" and (collection, "mirror") in opened
        if only in (None, collection) and not follows_mirror:
            # A transaction each: one that held several jobs' rows could deadlock with a cancel or another sweep.
            with suppress(NotFoundError), database.write() as connection:
                opened[collection, kind] = jobs.request(connection, collection, kind)
    return list(opened.values())
