"""Glossaries, and the history of decisions."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.common import collection_argument, counted, json_option, open_collection, print_json, printable
from builder.cli.decide import announced, author_option
from builder.cli.report import counts_line

if TYPE_CHECKING:
    from builder.store.decisions import Decision

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@collection_argument
@click.argument("file", type=_FILE)
@author_option
def glossary(name: str, file: Path, author: str) -> None:
    """Confirm a glossary as schema, which later builds follow.

    FILE is a list with one term a line (.txt); a table with the columns term, parent, synonyms and definition
    (.csv, .tsv, .xlsx); or OWL or SKOS (.owl, .rdf, .ttl, .nt). A term without a parent gets one by inference.
    """
    collection = open_collection(name, create=True)
    confirmed = collection.decisions.glossary(file, author=author)
    for note in confirmed.notes:
        click.echo(printable(note), err=True)
    click.echo(announced(confirmed.decision) + " (unchanged)" * confirmed.unchanged)
    click.echo(counts_line(collection.status()))


@click.command()
@collection_argument
@click.option("--export", is_flag=True, help="Print the decisions as a file for --import.")
@click.option("--import", "file", type=_FILE, help="Apply the decisions in an exported file.")
@json_option
def decisions(name: str, export: bool, file: Path | None, as_json: bool) -> None:
    """List the history of decisions, newest first; or export or import them."""
    if export and file:
        raise click.UsageError("give --export or --import, not both")
    curated = open_collection(name, create=file is not None).decisions
    if export:
        curated.export(sys.stdout.buffer)
    elif file:
        click.echo(f"{counted(len(curated.load(file)), 'new decision')} imported")
    else:
        for decision in curated.history(limit=None):
            if as_json:
                print_json(decision)
            else:
                click.echo("\t".join(map(printable, _history_line(decision))))


def _history_line(decision: "Decision") -> list[str]:
    line = [str(decision.id), _when(decision.time), decision.author, decision.summary]
    if decision.undone is not None:
        return [*line, f"undone by {decision.undone_by}, {_when(decision.undone)}"]
    return [*line, "replaced by a later decision"] if decision.lifted else line


def _when(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().strftime("%Y-%m-%d %H:%M %Z")
