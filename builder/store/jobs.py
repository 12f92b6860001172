"""Jobs and their stages. A collection has at most one open job of a kind, so a burst of requests coalesces."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, delete, func, select, update
from sqlalchemy.exc import IntegrityError

from builder.errors import NotFoundError
from builder.store.dialect import upsert
from builder.store.graph import Counts
from builder.store.tables import OPEN, jobs, sweeps

State = Literal["queued", "running", "done", "failed", "cancelled"]

KEPT_JOBS = 200
"""Of each kind, in each collection."""


class Stage(Struct):
    done: int = 0
    total: int = 0
    seconds: float = 0.0
    errors: int = 0


class Job(Struct):
    """Times are seconds since the epoch."""

    id: int
    collection: int
    kind: str
    state: State
    requests: int
    created: float
    started: float | None
    finished: float | None
    heartbeat: float
    error: str
    stages: dict[str, Stage]
    counts: Counts | None
    """The size of the graph when the job ended."""


_COLUMNS = [jobs.c[name] for name in Job.__struct_fields__]
_stages = msgspec.json.Decoder(dict[str, Stage]).decode
_counts = msgspec.json.Decoder(Counts | None).decode


def _job(row: Sequence[Any]) -> Job:
    *plain, stages, counts = row
    fields: list[Any] = [*plain, _stages(stages), _counts(counts)]
    return Job(*fields)


def _still_open(job: int) -> ColumnElement[bool]:
    return (jobs.c.id == job) & jobs.c.finished.is_(None)


def request(connection: Connection, collection: int, kind: str) -> int:
    """The open job of this kind, new or joined. Call it last in a transaction: it locks the job's row."""
    new = upsert(connection, jobs).values(collection=collection, kind=kind, created=time.time())
    joined = new.on_conflict_do_update(
        index_elements=["collection", "kind"], index_where=OPEN, set_={"requests": jobs.c.requests + 1}
    )
    try:
        return int(connection.execute(joined.returning(jobs.c.id)).scalar_one())
    except IntegrityError as error:  # the foreign key
        raise NotFoundError("the collection has been deleted") from error


def get(connection: Connection, job: int) -> Job:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.id == job)).first()
    if row is None:
        raise NotFoundError(f"no job {job}")
    return _job(row)


def history(connection: Connection, collection: int, before: int | None, limit: int) -> list[Job]:
    query = select(*_COLUMNS).where(jobs.c.collection == collection).order_by(jobs.c.id.desc()).limit(limit)
    return [_job(row) for row in connection.execute(query.where(jobs.c.id < before) if before else query)]


def latest(connection: Connection, collection: int) -> list[Job]:
    """The newest job of each kind."""
    newest = select(func.max(jobs.c.id)).where(jobs.c.collection == collection).group_by(jobs.c.kind)
    return [_job(row) for row in connection.execute(select(*_COLUMNS).where(jobs.c.id.in_(newest)).order_by(jobs.c.id))]


def every_open(connection: Connection) -> list[Job]:
    return sorted((_job(row) for row in connection.execute(select(*_COLUMNS).where(OPEN))), key=lambda job: job.id)


def mark_woken(connection: Connection, job: int, quiet: float) -> str | None:
    """The job's kind, unless it has ended or a message sent in the last `quiet` seconds has yet to be taken."""
    now = time.time()
    due = update(jobs).where(_still_open(job), jobs.c.woken <= now - quiet).values(woken=now)
    kind: str | None = connection.scalar(due.returning(jobs.c.kind))
    return kind


def mark_taken(connection: Connection, job: int) -> None:
    connection.execute(update(jobs).where(_still_open(job)).values(woken=0))


def begin_step(connection: Connection, job: int, holder: str, stale_after: float) -> Job | None:
    """Takes the job, unless another holder is alive. Steps that may run side by side pass an empty holder."""
    now = time.time()
    mark_taken(connection, job)
    free = _still_open(job) & ((jobs.c.holder == "") | (jobs.c.heartbeat < now - stale_after))
    values = {"state": "running", "started": func.coalesce(jobs.c.started, now), "heartbeat": now, "holder": holder}
    row = connection.execute(update(jobs).where(free).values(values).returning(*_COLUMNS)).first()
    return _job(row) if row else None


def report(connection: Connection, job: int, holder: str, progress: Mapping[str, Stage]) -> bool:
    """Adds progress, renews the heartbeat, and says whether the job is still open and this holder's."""
    query = select(jobs.c.stages, jobs.c.finished, jobs.c.holder).where(jobs.c.id == job)
    row = connection.execute(query.with_for_update(key_share=True)).first()
    if row is None or row.holder != holder:
        return False
    stages = _stages(row.stages)
    for name, more in progress.items():
        was = stages.get(name, Stage())
        done = was.done + more.done
        stages[name] = Stage(
            done, max(more.total or was.total, done), was.seconds + more.seconds, was.errors + more.errors
        )
    values = {"stages": msgspec.json.encode(stages).decode(), "heartbeat": time.time()}
    connection.execute(update(jobs).where(jobs.c.id == job).values(values))
    return row.finished is None


def end_step(connection: Connection, job: int, holder: str) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job, jobs.c.holder == holder).values(holder=""))


def finish(connection: Connection, job: Job, counts: Counts, error: str) -> bool:
    """Ends the job. One that succeeded stays open if it was asked for again since `job` was read."""
    ending = _still_open(job.id) if error else _still_open(job.id) & (jobs.c.requests == job.requests)
    values = {"state": "failed" if error else "done", "finished": time.time(), "error": error}
    if not connection.execute(
        update(jobs).where(ending).values(**values, counts=msgspec.json.encode(counts).decode())
    ).rowcount:
        return False
    kin = (jobs.c.collection == job.collection) & (jobs.c.kind == job.kind)
    oldest_kept = select(jobs.c.id).where(kin).order_by(jobs.c.id.desc()).offset(KEPT_JOBS - 1).limit(1)
    connection.execute(delete(jobs).where(kin, jobs.c.id < oldest_kept.scalar_subquery()))
    return True


def cancel(connection: Connection, collection: int, kind: str | None = None) -> list[Job]:
    ended = update(jobs).where(jobs.c.collection == collection, OPEN).values(state="cancelled", finished=time.time())
    ended = ended.where(jobs.c.kind == kind) if kind else ended
    return [_job(row) for row in connection.execute(ended.returning(*_COLUMNS))]


def record_sweep(connection: Connection) -> None:
    now = time.time()
    connection.execute(
        upsert(connection, sweeps).values(id=1, at=now).on_conflict_do_update(index_elements=["id"], set_={"at": now})
    )


def last_sweep(connection: Connection) -> float | None:
    at: float | None = connection.scalar(select(sweeps.c.at))
    return at
