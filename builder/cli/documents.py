"""Commands that put documents in and take the graph out."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.common import (
    collection_argument,
    counted,
    detach_option,
    json_option,
    open_collection,
    print_json,
    printable,
)
from builder.cli.progress import progress
from builder.cli.report import counts_line

if TYPE_CHECKING:
    from builder import Collection
    from builder.api.collection import DocumentState
    from builder.pipeline.intake import Receipt
    from builder.rdf.export import Format

_LISTED = 20


@click.command()
@collection_argument
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--domain", help="The name that titles the ontology and forms its IRIs.")
@click.option("--sync", is_flag=True, help="Also remove the documents that have left these folders.")
@click.option("--watch", is_flag=True, help="Sync now, and in every sweep from now on.")
@detach_option
def add(name: str, paths: tuple[Path, ...], domain: str | None, sync: bool, watch: bool, detach: bool) -> None:
    """Add or replace documents, and build.

    PATHS are files and folders; a .jsonl file holds one {id, title, text} a line. After an interruption, run it
    again. Exits with 1 if a document was set aside; the others are built.
    """
    if (sync or watch) and (files := [path for path in paths if not path.is_dir()]):
        raise click.UsageError(f"{files[0]} is not a folder, and only folders can be synced or watched")
    collection = open_collection(name, create=True, domain=domain)
    if domain:
        collection.set_domain(domain)
    with progress(collection):
        if sync or watch:
            receipts = [collection.sync(path, watch=watch, wait=not detach) for path in paths]
        else:
            receipts = [collection.add(*paths, wait=not detach)]
    _report(collection, receipts, detach)


@click.command()
@collection_argument
@click.argument("folder", type=click.Path(path_type=Path))
def unwatch(name: str, folder: Path) -> None:
    """Stop watching a folder. Its documents stay."""
    open_collection(name).unwatch(folder)


@click.command()
@collection_argument
@click.argument("ids", nargs=-1, required=True)
@detach_option
def remove(name: str, ids: tuple[str, ...], detach: bool) -> None:
    """Remove documents, and build."""
    collection = open_collection(name)
    with progress(collection):
        receipt = collection.remove(*ids, wait=not detach)
    _report(collection, [receipt], detach)


def _report(collection: "Collection", receipts: list["Receipt"], detached: bool) -> None:
    for receipt in receipts:
        for note in _notes(receipt):
            click.echo(printable(note), err=True)
        click.echo(_summary(collection, receipt, detached))
    if not detached:
        click.echo(counts_line(collection.status()))
    if any(receipt.failed or receipt.warning for receipt in receipts):
        raise SystemExit(1)


def _notes(receipt: "Receipt") -> Iterator[str]:
    elsewhere = [(document, origin) for document, origin in receipt.replaced.items() if origin]
    for document, origin in elsewhere[:_LISTED]:
        yield f"{document} replaces a document of the same name that came from {origin}"
    if len(elsewhere) > _LISTED:
        yield f"and {len(elsewhere) - _LISTED:,} more replace documents that came from other files"
    yield from (f"{document}: {reason}" for document, reason in (receipt.failed | receipt.incomplete).items())
    yield from filter(None, [receipt.warning])


def _summary(collection: "Collection", receipt: "Receipt", detached: bool) -> str:
    job = collection.job(receipt.job) if receipt.job else None
    if job and job.state == "cancelled":
        raise click.ClickException(f"the build was cancelled; `ontobuild build {collection.name}` resumes it")
    tallies = {
        "added": len(receipt.queued) - len(receipt.replaced) - len(receipt.failed),
        "replaced": len(receipt.replaced),
        "removed": len(receipt.removed),
        "unchanged": receipt.unchanged,
        "failed": len(receipt.failed),
    }
    summary = ", ".join(f"{number:,} {what}" for what, number in tallies.items() if number) or "no documents found"
    if job and detached:
        taker = "" if collection.settings.broker_url else ", for `ontobuild sweep`"
        return f"{summary}; queued as job {job.id}{taker}"
    analysed = job.stages.get("analyse") if job else None
    return summary + (f"; {counted(analysed.done, 'chunk')} analysed" if analysed and receipt.queued else "")


@click.command()
@collection_argument
@click.argument("id")
def show(name: str, id: str) -> None:
    """Print a document's stored text."""
    click.echo(open_collection(name).show(id))


@click.command()
@collection_argument
@click.option(
    "--state", type=click.Choice(["live", "pending", "cancelled", "failed"]), default="live", show_default=True
)
@click.option("--matching", default="", metavar="TEXT", help="Only those whose id or title holds this text.")
@json_option
def documents(name: str, state: "DocumentState", matching: str, as_json: bool) -> None:
    """List documents: id, chunks, and the title or what went wrong."""
    for document in open_collection(name).documents(state, matching=matching):
        if as_json:
            print_json(document)
        else:
            click.echo(f"{printable(document.id)}\t{document.chunks}\t{printable(document.problem or document.title)}")


@click.command()
@collection_argument
@click.option("--format", type=click.Choice(["jsonl", "owl", "turtle", "ntriples"]), default="jsonl", show_default=True)
def export(name: str, format: "Format") -> None:
    """Print the graph. `owl` holds class and property definitions only."""
    open_collection(name).export(format, sys.stdout.buffer)
