"""The class tree, as text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from builder.cli.common import collection_argument, counted, json_option, open_collection, print_json, printable

if TYPE_CHECKING:
    from builder.explore.outline import Branch


@click.command()
@collection_argument
@click.argument("root", metavar="[CLASS]", default="")
@click.option("--depth", type=click.IntRange(1), default=2, show_default=True, help="How many levels to print.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="How many classes under each.")
@json_option
def tree(name: str, root: str, depth: int, limit: int, as_json: bool) -> None:
    """Print the class tree, largest classes first.

    A class's entities include those of the classes below it.
    """
    top = open_collection(name).explore.tree(root, depth=depth, limit=limit)
    if as_json:
        print_json(top)
    else:
        click.echo("\n".join([_line(top, top.label or name), *_below(top, "")]))


def _line(branch: "Branch", label: str) -> str:
    noun = ("subclass", "subclasses") if branch.id else ("class", "classes")
    sizes = [counted(branch.members, "entity", "entities")] * bool(branch.members)
    sizes += [counted(branch.subclasses, *noun)] * bool(branch.subclasses)
    return printable(label) + (click.style(f"  ({', '.join(sizes)})", dim=True) if sizes else "")


def _below(branch: "Branch", indent: str) -> Iterator[str]:
    left_out = branch.width - len(branch.children) if branch.children else 0
    for child in branch.children:
        last = child is branch.children[-1] and not left_out
        yield f"{indent}{'└── ' if last else '├── '}{_line(child, child.label)}"
        yield from _below(child, indent + ("    " if last else "│   "))
    if left_out:
        yield f"{indent}└── … {left_out:,} more"
