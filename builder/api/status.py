"""What operators watch: counts, backlog, jobs and their stages, and what is overdue."""

import time
from typing import TYPE_CHECKING

from msgspec import Struct
from sqlalchemy import Connection

from builder.api.health import Health, health
from builder.pipeline.work import SWEEP_SECONDS
from builder.settings import Settings
from builder.store import collections, folders, jobs, uploads
from builder.store.collections import CollectionRecord
from builder.store.folders import Folder
from builder.store.graph import Counts
from builder.store.jobs import Job, Stage
from builder.store.uploads import Backlog
from builder.store.view import GraphView

if TYPE_CHECKING:
    from builder.api.builder import Builder

OVERDUE_SECONDS = 2.5 * SWEEP_SECONDS
STUCK_SECONDS = 300


class CollectionStatus(Struct):
    name: str
    domain: str
    embedding_model: str | None
    version: int
    documents: int
    chunks: int
    counts: Counts
    uploads: Backlog
    remaining_chunks: int
    """An estimate from the chunks a document so far: pending documents have not been read yet."""
    seconds_left: float | None
    health: Health
    """Of its sources and its mirror."""
    folders: list[Folder]
    """Those that the sweep watches."""
    jobs: list[Job]
    """The newest of each kind."""


class Status(Struct):
    collections: list[CollectionStatus]
    last_sweep: float | None
    problems: list[str]
    """An overdue sweep, stuck jobs, failing sources or a failing mirror: what `status --check` fails on."""


def read_status(builder: "Builder", only: int | None) -> Status:
    with builder.database.read() as connection:
        records = collections.every(connection) if only is None else [collections.get(connection, only)]
        described = [_describe(connection, record, builder.settings) for record in records]
        last_sweep = jobs.last_sweep(connection)
    now = time.time()
    problems = [
        f"{it.name}: {job.kind} job {job.id} is stuck: no worker has touched it for {silence / 60:.0f} minutes"
        for it in described
        for job in it.jobs
        if job.finished is None and (silence := now - max(job.heartbeat, job.created)) > STUCK_SECONDS
    ]
    problems += [f"{it.name}: {problem}" for it in described for problem in it.health.problems()]
    if last_sweep is None and builder.settings.broker_url:
        problems.append("no sweep has run yet: start Celery beat, or run `ontobuild sweep` from cron")
    elif last_sweep is not None and now - last_sweep > OVERDUE_SECONDS:
        problems.append(f"the sweep is overdue: the last ran {(now - last_sweep) / 60:.0f} minutes ago")
    return Status(described, last_sweep, problems)


def _describe(connection: Connection, record: CollectionRecord, settings: Settings) -> CollectionStatus:
    backlog, latest = uploads.backlog(connection, record.id), jobs.latest(connection, record.id)
    remaining = round(backlog.pending * (record.chunks / record.documents if record.documents else 1))
    build = next((job for job in latest if job.kind == "build" and job.finished is None), None)
    return CollectionStatus(
        record.name,
        record.domain,
        record.model or None,
        record.version,
        record.documents,
        record.chunks,
        GraphView(connection, record).counts(),
        backlog,
        remaining,
        _forecast(build, record, backlog.pending) if build else None,
        health(connection, record, settings),
        folders.watched(connection, record.id),
        latest,
    )


def _forecast(build: Job, record: CollectionRecord, pending: int) -> float | None:
    """Fills in an open build's totals, which move with every upload, and returns the seconds left."""
    names = ["read", *(["embed"] if record.model else []), "analyse", "derive"]
    build.stages = {name: build.stages.get(name, Stage()) for name in names}
    read, built = build.stages["read"].done, build.stages["derive"].done
    unread = max(0, built + pending - read)
    chunks = max(stage.done for name, stage in build.stages.items() if name in ("embed", "analyse"))
    for name, stage in build.stages.items():
        total = (
            built + pending if name in ("read", "derive") else chunks + round(unread * (chunks / read if read else 1))
        )
        stage.total = max(total, stage.done)
    return pending * (time.time() - build.started) / built if built and build.started else None
