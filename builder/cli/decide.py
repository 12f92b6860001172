"""`decide`, with a subcommand for each kind of decision."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Literal

import click

from builder.cli.common import collection_argument, open_collection, printable
from builder.graph.decisions import actions

if TYPE_CHECKING:
    from builder.language.evidence import Kind
    from builder.store.decisions import Decision

author_option = click.option("--author", default="", help="Who decides. By default, your user name.")


def announced(decision: "Decision") -> str:
    return printable(f"decision {decision.id}: {decision.summary}")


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
        click.echo(announced(collection.decisions.apply(make(**arguments), author=author)))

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
    click.echo(f"undid {announced(open_collection(_collection_name()).decisions.undo(id, author=author))}")
