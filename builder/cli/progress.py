"""Status as text, and live progress bars."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from builder.cli.common import counted, printable
from builder.errors import BuilderError

if TYPE_CHECKING:
    from builder import Collection
    from builder.api.status import CollectionStatus, Status
    from builder.store.jobs import Job

_BAR = 24
_LOG_SECONDS = 10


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


@contextmanager
def progress(collection: "Collection") -> Iterator[None]:
    """While the block runs, shows the collection's open jobs: as bars on a terminal, else as a line now and then."""
    over = threading.Event()
    watcher = threading.Thread(target=_draw if sys.stderr.isatty() else _log, args=(collection, over), daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            over.set()
            watcher.join()
    except KeyboardInterrupt:
        workers = f"Workers go on with it until `ontobuild cancel {collection.name}`. "
        then = workers if collection.settings.broker_url else ""
        click.echo(f"\nWhat was stored is kept. {then}The same command resumes.", err=True, nl=False)
        raise


def _open_work(collection: "Collection") -> list[str]:
    with suppress(BuilderError):  # the command itself meets it too, and reports it
        status = collection.status()
        return [
            *(line for job in status.jobs if job.finished is None for line in job_lines(job)),
            *backlog_lines(status),
        ]
    return []


def _draw(collection: "Collection", over: threading.Event) -> None:
    if over.wait(0.3):
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as live:
        while not over.is_set():
            live.update(Text("\n".join(_open_work(collection))), refresh=True)
            over.wait(0.3)


def _log(collection: "Collection", over: threading.Event) -> None:
    while not over.wait(_LOG_SECONDS):
        click.echo("\n".join(_open_work(collection)), err=True)
