"""Status as text."""

import time
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING

from builder.cli.common import counted, printable

if TYPE_CHECKING:
    from builder.api.status import CollectionStatus, Status
    from builder.store.jobs import Job

_BAR = 24


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def counts_line(status: "CollectionStatus") -> str:
    counts = status.counts
    return (
        f"{status.name}: {counted(status.documents, 'document')}, {counted(status.chunks, 'chunk')}, "
        f"{counted(counts.classes, 'class', 'classes')}, {counted(counts.entities, 'entity', 'entities')}, "
        f"{counted(counts.relations, 'relation')}, {counted(counts.triples, 'triple')}"
    )


def job_lines(job: "Job") -> Iterator[str]:
    took = f" in {job.finished - job.started:.1f} s" if job.finished and job.started else ""
    yield f"  {job.kind} job {job.id}: {job.state}{took}{': ' + printable(job.error) if job.error else ''}"
    for name, stage in job.stages.items():
        filled = _BAR * stage.done // stage.total if stage.total else _BAR * (job.state == "done")
        errors = f"  {stage.errors:,} failed" if stage.errors else ""
        figures = f"{stage.done:,}/{stage.total:,}"
        yield f"    {name:<9}{'█' * filled}{'░' * (_BAR - filled)} {figures:>17} {stage.seconds:7.1f} s{errors}"


def backlog_lines(status: "CollectionStatus") -> Iterator[str]:
    backlog = status.uploads
    if backlog.pending:
        left = f", {duration(status.seconds_left)} left" if status.seconds_left is not None else ""
        chunks = counted(status.remaining_chunks, "chunk")
        yield f"  pending: {counted(backlog.pending, 'document')}, about {chunks}{left}"
    if backlog.cancelled:
        yield f"  cancelled: {counted(backlog.cancelled, 'document')}; `ontobuild build {status.name}` resumes"
    if backlog.failed:
        yield f"  failed: {counted(backlog.failed, 'document')}; see `ontobuild documents {status.name} --state failed`"


def status_lines(status: "Status") -> Iterator[str]:
    for collection in status.collections:
        yield counts_line(collection)
        yield from backlog_lines(collection)
        if lag := collection.health.mirror:
            yield f"  mirror {lag.url}: {counted(lag.behind, 'version') + ' behind' if lag.behind else 'current'}"
        for folder in collection.folders:
            yield printable(f"  watching {folder.path}{': ' + folder.error if folder.error else ''}")
        for job in collection.jobs:
            yield from job_lines(job)
    yield f"last sweep: {duration(time.time() - status.last_sweep) + ' ago' if status.last_sweep else 'never'}"
    yield from (f"PROBLEM: {printable(problem)}" for problem in status.problems)
