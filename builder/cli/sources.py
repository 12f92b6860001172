"""Commands for source databases."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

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
from builder.cli.report import counts_line, job_lines
from builder.errors import NotFoundError

if TYPE_CHECKING:
    from builder.api.sources import SourceInfo, TableInfo

source_argument = click.argument("source_name", metavar="NAME")


def declaring_options(command: Callable[..., None]) -> Callable[..., None]:
    file = click.Path(exists=True, dir_okay=False)
    for option in (
        json_option,
        click.option("--dry-run", is_flag=True, help="Print what would be chosen, and store nothing."),
        click.option("--password-file", default="", metavar="FILE", help="The file that holds the password."),
        click.option("--password-env", default="", metavar="VARIABLE", help="The variable that holds the password."),
        click.option("--mapping", type=file, help="A TOML file that overrides what is chosen."),
    ):
        command = option(command)
    return command


@click.group()
def source() -> None:
    """Add, list, change, pause and remove source databases."""


@source.command()
@collection_argument
@source_argument
@click.argument("url")
@declaring_options
def add(name: str, source_name: str, url: str, as_json: bool, dry_run: bool, **options: Any) -> None:
    """Declare a database, by its SQLAlchemy URL. `ingest` then reads it.

    A password in the URL is moved to a file that only you can read.
    """
    from builder.api.sources import preview

    try:
        collection = open_collection(name, create=not dry_run)
    except NotFoundError:
        chosen = preview(source_name, url, **options)
    else:
        chosen = collection.sources.add(source_name, url, dry_run=dry_run, **options)
    _print_choice(name, chosen, as_json, dry_run)


@source.command()
@collection_argument
@source_argument
@click.argument("url", default="")
@declaring_options
def change(name: str, source_name: str, url: str, as_json: bool, dry_run: bool, **options: Any) -> None:
    """Reflect a source again, with a new URL, password or mapping if given."""
    chosen = open_collection(name).sources.change(source_name, url, dry_run=dry_run, **options)
    _print_choice(name, chosen, as_json, dry_run)


@source.command(name="list")
@collection_argument
@json_option
def list_sources(name: str, as_json: bool) -> None:
    """Show each source with its tables, rows, watermarks and errors."""
    found = open_collection(name).sources.all()
    if as_json:
        print_json(found)
        return
    for it in found:
        lines = [_heading(it), *map(_state_line, it.tables), *(f"  error: {error}" for error in it.errors)]
        click.echo("\n".join(map(printable, lines)))
    if not found:
        click.echo("no sources")


@source.command()
@collection_argument
@source_argument
def pause(name: str, source_name: str) -> None:
    """Stop reading a source, and keep its rows."""
    open_collection(name).sources.pause(source_name)
    click.echo(f"paused {source_name}")


@source.command()
@collection_argument
@source_argument
def resume(name: str, source_name: str) -> None:
    """Read a paused source again, from the next ingest or sweep."""
    open_collection(name).sources.pause(source_name, False)
    click.echo(f"resumed {source_name}")


@source.command()
@collection_argument
@source_argument
@detach_option
def remove(name: str, source_name: str, detach: bool) -> None:
    """Remove a source and its rows. Metrics expect it until `registry retire`."""
    collection = open_collection(name)
    collection.sources.remove(source_name, wait=not detach)
    click.echo(f"removed {source_name}\n{counts_line(collection.status())}")


@click.command()
@collection_argument
@click.option("--reset-watermark", is_flag=True, help="Read every row again, and delete those that are gone.")
@click.option("--allow-deletes", is_flag=True, help="The same, even if a table has lost most or all of its rows.")
@detach_option
def ingest(name: str, reset_watermark: bool, allow_deletes: bool, detach: bool) -> None:
    """Read what is new in the source databases. Exits with 1 if one cannot be read."""
    collection = open_collection(name)
    with progress(collection):
        job = collection.sources.ingest(reset_watermark=reset_watermark, allow_deletes=allow_deletes, wait=not detach)
    click.echo("\n".join([counts_line(collection.status()), *job_lines(job)]))
    if job.state == "cancelled":
        raise SystemExit(1)


def _print_choice(collection: str, chosen: "SourceInfo", as_json: bool, dry_run: bool) -> None:
    if as_json:
        print_json(chosen)
        return
    lines = [_heading(chosen), *(line for table in chosen.tables for line in _choice_lines(table))]
    lines += [f"  {table}: skipped, because {reason}" for table, reason in chosen.skipped.items()]
    lines.append("nothing was stored" if dry_run else f"`ontobuild ingest {collection}` reads the rows")
    click.echo("\n".join(map(printable, lines)))


def _heading(it: "SourceInfo") -> str:
    notes = [counted(len(it.tables), "table"), it.password and f"password in {it.password}", it.paused and "paused"]
    return f"{it.name}: {it.url} ({', '.join(str(note) for note in notes if note)})"


def _choice_lines(table: "TableInfo") -> Iterator[str]:
    if table.join:
        yield f"  {table.name}: edges '{table.becomes}', from {' to '.join(table.links.values())}"
        return
    yield f"  {table.name}: class {table.becomes}, as {table.template}"
    label, watermark = ", ".join(table.label) or "class and key", table.watermark_column or "none (read in full)"
    yield f"    key: {', '.join(table.key)}; label: {label}; watermark: {watermark}"
    if table.links:
        yield f"    links: {', '.join(f'{verb} -> {target}' for verb, target in table.links.items())}"
    for column, reason in table.left_out.items():
        yield f"    left out: {column} ({reason})"


def _state_line(table: "TableInfo") -> str:
    if table.as_of is None:
        return f"  {table.name}: not read yet"
    watermark = f", {table.watermark_column} up to {table.watermark}" if table.watermark else ""
    as_of = datetime.fromtimestamp(table.as_of, UTC)
    return f"  {table.name}: {counted(table.rows, 'row')}{watermark}, as of {as_of:%Y-%m-%d %H:%M:%S} UTC"
