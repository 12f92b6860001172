"""Live progress, while a command waits."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from builder.cli.report import backlog_lines, job_lines
from builder.errors import BuilderError

if TYPE_CHECKING:
    from builder import Collection

_LOG_SECONDS = 10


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
