"""Commands for operators."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from builder.cli.common import (
    collection_argument,
    counted,
    detach_option,
    json_option,
    open_builder,
    open_collection,
    print_json,
)
from builder.cli.progress import progress
from builder.cli.report import backlog_lines, counts_line, job_lines, status_lines

if TYPE_CHECKING:
    from builder import Builder


@click.command()
@collection_argument
@click.option("--rebuild", is_flag=True, help="Then derive the whole graph again, beside the live one.")
@click.option("--retry", is_flag=True, help="Also try the documents that were set aside.")
@detach_option
def build(name: str, rebuild: bool, retry: bool, detach: bool) -> None:
    """Build what is pending or was cancelled.

    Exits with 1 if it is cancelled, or if --retry leaves a document set aside.
    """
    collection = open_collection(name)
    with progress(collection):
        job = collection.build(retry=retry, wait=not detach)
        if rebuild and job.state != "cancelled":
            job = collection.rebuild(wait=not detach)
    now = collection.status()
    click.echo("\n".join([counts_line(now), *backlog_lines(now), *job_lines(job)]))
    if job.state == "cancelled" or (retry and now.uploads.failed):
        raise SystemExit(1)


@click.command()
@collection_argument
def cancel(name: str) -> None:
    """Stop the open jobs and keep what was committed."""
    stopped = open_collection(name).cancel()
    click.echo("\n".join(f"cancelled {job.kind} job {job.id}" for job in stopped) or "no job was running")


@click.command()
@detach_option
def sweep(detach: bool) -> None:
    """Do all missed, abandoned and scheduled work, as beat does every ten minutes.

    Exits with 1 if a job failed or no worker answered.
    """
    found = open_builder().sweep(wait=not detach)
    click.echo("\n".join(line for job in found for line in job_lines(job)) or "nothing to do")
    if any(job.state == "failed" for job in found):
        raise SystemExit(1)


@click.command()
@click.argument("name", metavar="[COLLECTION]", required=False)
@json_option
@click.option("--watch", is_flag=True, help="Keep it on screen, live.")
@click.option(
    "--check", is_flag=True, help="Exit with 1 for an overdue sweep, a stuck job, or a failing source or mirror."
)
def status(name: str | None, as_json: bool, watch: bool, check: bool) -> None:
    """Show counts, backlog, and the stages of the latest jobs."""
    builder = open_builder()
    if watch:
        _watch(builder, name, as_json)
        return
    now = builder.status(name)
    if as_json:
        print_json(now)
    else:
        click.echo("\n".join(status_lines(now)))
    if check and now.problems:
        raise SystemExit(1)


def _watch(builder: "Builder", name: str | None, as_json: bool) -> None:
    from rich.live import Live
    from rich.text import Text

    with suppress(KeyboardInterrupt), Live(auto_refresh=False, redirect_stdout=False) as live:
        while True:
            now = builder.status(name)
            if as_json:
                print_json(now)
            elif live.console.is_terminal:
                live.update(Text("\n".join(status_lines(now))), refresh=True)
            else:
                click.echo("\n".join(status_lines(now)))
            time.sleep(1)


@click.command()
def collections() -> None:
    """List the collections."""
    for collection in open_builder().status().collections:
        click.echo(counts_line(collection))


@click.command()
@collection_argument
@click.argument("new", metavar="[DOMAIN]", required=False)
def domain(name: str, new: str | None) -> None:
    """Show or change the name that titles the ontology and forms its IRIs."""
    collection = open_collection(name)
    if new is not None:
        collection.set_domain(new)
    click.echo(collection.status().domain)


@click.command()
@collection_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(name: str, yes: bool) -> None:
    """Delete a collection."""
    collection = open_collection(name)
    if not yes:
        held = counted(collection.status().documents, "document")
        click.confirm(f"Delete {collection.name}, with its {held} and its decisions, for good?", abort=True, err=True)
    collection.builder.delete_collection(name)
    click.echo(f"deleted {name}")


@click.command()
def migrate() -> None:
    """Create or upgrade the tables. Any other command does so too, on first use."""
    from builder.store.schema import REVISION

    open_builder()
    click.echo(f"the database is at revision {REVISION}")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("celery_options", nargs=-1, type=click.UNPROCESSED)
def worker(celery_options: tuple[str, ...]) -> None:
    """Start a Celery worker. Add --beat to run the sweep too; other options go to `celery worker`."""
    from builder.worker import start

    start(list(celery_options))
