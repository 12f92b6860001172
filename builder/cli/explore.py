"""The class tree and the quality report, as text."""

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


@click.command()
@collection_argument
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="Examples of each finding.")
@json_option
def quality(name: str, limit: int, as_json: bool) -> None:
    """Report untyped entities, isolated nodes, likely duplicates and evidence coverage."""
    import msgspec

    explore = open_collection(name).explore
    coverage, report = explore.coverage(), explore.quality(limit=limit)
    if as_json:
        print_json(msgspec.to_builtins(report) | msgspec.to_builtins(coverage))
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
    click.echo(f"edges that quote a sentence: {_share(coverage.edges.covered, coverage.edges.total)}")
    click.echo(f"chunks that name a node: {_share(coverage.chunks.covered, coverage.chunks.total)}")


def _share(part: int, total: int) -> str:
    return f"{part:,} of {total:,}" + (f" ({part / total:.0%})" if total else "")
