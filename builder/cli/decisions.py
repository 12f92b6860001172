"""Commands that curate the graph."""

import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from builder.cli.common import collection_argument, counted, json_option, open_collection, print_json, printable
from builder.cli.progress import counts_line
from builder.graph.decisions import actions

if TYPE_CHECKING:
    from builder.language.evidence import Kind
    from builder.store.decisions import Decision

author_option = click.option("--author", default="", help="Who decides. By default, your user name.")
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
    click.echo(_announced(confirmed.decision) + " (unchanged)" * confirmed.unchanged)
    click.echo(counts_line(collection.status()))


@click.group()
@collection_argument
def decide(name: str) -> None:
    """Correct the graph. A decision applies at once, lasts, and can be undone.

    A node is given by its id or by any spelling of its name.
    """


def _collection_name() -> str:
    parent = click.get_current_context().parent
    return str(parent.params["name"]) if parent else ""


def _action(make: Callable[..., actions.Action]) -> click.Command:
    """Makes a subcommand of `decide` from a function that turns its arguments into an action."""

    @wraps(make)
    def run(author: str, **arguments: object) -> None:
        collection = open_collection(_collection_name(), create=make.__name__ == "add")
        click.echo(_announced(collection.decisions.apply(make(**arguments), author=author)))

    return decide.command()(author_option(run))


@_action
@click.argument("node")
@click.argument("label")
def rename(node: str, label: str) -> actions.Action:
    """Give a node a new label."""
    return actions.Rename(node, label)


@_action
@click.argument("node")
@click.argument("into")
def merge(node: str, into: str) -> actions.Action:
    """Make two nodes one. INTO keeps its id and label."""
    return actions.Merge(node, into)


@_action
@click.argument("name")
def separate(name: str) -> actions.Action:
    """Make a merged name a node of its own again."""
    return actions.Separate(name)


@_action
@click.argument("node")
@click.argument("other")
def distinguish(node: str, other: str) -> actions.Action:
    """Say that two likely duplicates are not the same."""
    return actions.Distinguish(node, other)


@_action
@click.argument("node")
@click.argument("qualifier")
@click.argument("documents", nargs=-1, required=True)
def split(node: str, qualifier: str, documents: tuple[str, ...]) -> actions.Action:
    """Say that in DOCUMENTS the name means a namesake."""
    return actions.Split(node, qualifier, documents)


@_action
@click.argument("node")
def hide(node: str) -> actions.Action:
    """Remove a node and its edges."""
    return actions.Hide(node)


@_action
@click.argument("kind", type=click.Choice(["class", "entity", "property"]))
@click.argument("name")
def add(kind: "Kind", name: str) -> actions.Action:
    """Add a node, or bring a hidden one back."""
    return actions.AddNode(name, kind)


@_action
@click.argument("node")
@click.argument("kind", type=click.Choice(["class", "entity"]))
def kind(node: str, kind: Literal["class", "entity"]) -> actions.Action:
    """Make a node a class or an entity."""
    return actions.SetKind(node, kind)


@_action
@click.argument("node")
@click.argument("parents", nargs=-1, required=True)
def parent(node: str, parents: tuple[str, ...]) -> actions.Action:
    """Set a class's superclasses, or an entity's types."""
    return actions.SetParents(node, parents)


@_action
@click.argument("node")
@click.argument("parent")
def unparent(node: str, parent: str) -> actions.Action:
    """Remove one parent."""
    return actions.RemoveParent(node, parent)


@_action
@click.argument("subject")
@click.argument("predicate")
@click.argument("object")
def relate(subject: str, predicate: str, object: str) -> actions.Action:
    """Add a relation."""
    return actions.Relate(subject, predicate, object)


@_action
@click.argument("subject")
@click.argument("predicate")
@click.argument("object")
def unrelate(subject: str, predicate: str, object: str) -> actions.Action:
    """Remove a relation."""
    return actions.Unrelate(subject, predicate, object)


@_action
@click.argument("node")
@click.argument("text")
def define(node: str, text: str) -> actions.Action:
    """Set a node's definition."""
    return actions.Define(node, text)


@_action
@click.argument("property")
@click.option("--domain", multiple=True, metavar="CLASS", help="Repeat it for several.")
@click.option("--range", multiple=True, metavar="CLASS", help="Or a datatype such as xsd:decimal.")
def constrain(property: str, domain: tuple[str, ...], range: tuple[str, ...]) -> actions.Action:
    """Set a property's domain, range or both."""
    return actions.Constrain(property, domain, range)


@decide.command()
@click.argument("id", type=int)
@author_option
def undo(id: int, author: str) -> None:
    """Undo a decision. `ontobuild decisions` lists their ids."""
    click.echo(f"undid {_announced(open_collection(_collection_name()).decisions.undo(id, author=author))}")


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


@click.command()
@collection_argument
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="Examples of each finding.")
@json_option
def quality(name: str, limit: int, as_json: bool) -> None:
    """Report untyped entities, isolated nodes, likely duplicates and evidence coverage."""
    report = open_collection(name).decisions.quality(limit=limit)
    if as_json:
        print_json(report)
        return
    findings = [
        ("untyped entities", report.untyped, report.entities),
        ("isolated nodes", report.isolated, report.entities + report.classes),
    ]
    for title, finding, total in findings:
        click.echo(f"{title}: {_share(finding.count, total)}")
        for node in finding.examples:
            click.echo(printable(f"  {node.label} ({counted(node.mentions, 'mention')})"))
    click.echo(f"likely duplicates: {counted(report.duplicates, 'pair')}")
    for pair in report.likely_duplicates:
        click.echo(printable(f"  {pair.node.label} / {pair.into.label}: {pair.reason}"))
    click.echo(f"edges that quote a sentence: {_share(report.edges.covered, report.edges.total)}")
    click.echo(f"chunks that name a node: {_share(report.chunks.covered, report.chunks.total)}")


def _share(part: int, total: int) -> str:
    return f"{part:,} of {total:,}" + (f" ({part / total:.0%})" if total else "")


def _announced(decision: "Decision") -> str:
    return printable(f"decision {decision.id}: {decision.summary}")


def _history_line(decision: "Decision") -> list[str]:
    line = [str(decision.id), _when(decision.time), decision.author, decision.summary]
    if decision.undone is not None:
        return [*line, f"undone by {decision.undone_by}, {_when(decision.undone)}"]
    return [*line, "replaced by a later decision"] if decision.lifted else line


def _when(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().strftime("%Y-%m-%d %H:%M %Z")
