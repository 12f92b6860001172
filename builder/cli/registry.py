"""Commands for the contract and its metrics."""

import re
import sys
from typing import TYPE_CHECKING

import click

from builder.cli.common import collection_argument, json_option, open_collection, print_json, printable

if TYPE_CHECKING:
    from builder.api.registry import Registry, RegistryFormat

_FILTER = re.compile(r"(?:--)?([^=<>!]+(?:[!<>]?=|[<>]))(.*)", re.DOTALL)


@click.group()
def registry() -> None:
    """Declare metrics and expected sources, and check the sources against them."""


@registry.command()
@collection_argument
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
def load(name: str, file: str) -> None:
    """Make a TOML file the contract."""
    contract = open_collection(name, create=True).registry
    contract.load(file)
    _print(contract)


@registry.command()
@collection_argument
@json_option
def show(name: str, as_json: bool) -> None:
    """List the metrics, and what is expected of each source."""
    contract = open_collection(name).registry
    if as_json:
        print_json({"metrics": contract.metrics(), "expected": contract.expected()})
    else:
        _print(contract)


@registry.command()
@collection_argument
@click.option(
    "--format", type=click.Choice(["turtle", "ntriples", "trig", "nquads"]), default="turtle", show_default=True
)
def export(name: str, format: "RegistryFormat") -> None:
    """Print the registry's triples."""
    open_collection(name).registry.export(format, sys.stdout.buffer)


@registry.command()
@collection_argument
@json_option
def probe(name: str, as_json: bool) -> None:
    """Ask every expected source whether it keeps the contract. Exits with 1 if one does not."""
    found = open_collection(name).registry.probe()
    if as_json:
        print_json(found)
    else:
        lines = [f"{it.source}, {it.concept}: {f'{it.reason}: {it.detail}' if it.reason else 'ok'}" for it in found]
        click.echo("\n".join(map(printable, lines)) or "no source is expected")
    if any(it.reason for it in found):
        raise SystemExit(1)


@registry.command()
@collection_argument
@click.argument("source")
def retire(name: str, source: str) -> None:
    """Stop expecting a removed source, or the classes that a source no longer gives."""
    classes = open_collection(name).registry.retire(source)
    click.echo(printable(f"{source} is no longer expected to give {', '.join(classes)}"))


@click.command(context_settings={"ignore_unknown_options": True})
@collection_argument
@click.argument("metric_name", metavar="NAME")
@click.argument("filters", nargs=-1, type=click.UNPROCESSED)
@click.option("--summary", is_flag=True, help="Print only the sentence.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def metric(name: str, metric_name: str, filters: tuple[str, ...], summary: bool) -> None:
    """Compute a declared metric, as JSON that says whether it is complete.

    Filters: customer="Kim Minji", customer=42, state=CA, "ordered>=2024-01-01"; or --state CA.
    """
    answer = open_collection(name).registry.metric(metric_name, _parse(filters))
    if summary:
        click.echo(printable(answer.summary))
    else:
        print_json(answer)


def _parse(words: tuple[str, ...]) -> dict[str, str]:
    found, rest = dict[str, str](), iter(words)
    for word in rest:
        if word.startswith("--") and not _FILTER.fullmatch(word) and (value := next(rest, None)) is not None:
            word = f"{word}={value}"
        if not (match := _FILTER.fullmatch(word)):
            raise click.UsageError(f"{word!r} is not a filter such as state=CA; quote a value that has a space")
        if match[1] in found:
            raise click.UsageError(f"the filter {match[1]} is given twice")
        found[match[1]] = match[2]
    return found


def _print(contract: "Registry") -> None:
    lines = [f"metric {it.name}: {it.label}; requires {', '.join(it.requires)}" for it in contract.metrics()]
    for it in contract.expected():
        notes = [it.master and "master", it.template and f"keyed {it.template}", not it.connected and "not connected"]
        lines.append(", ".join([f"source {it.source}: {it.concept}", *(str(note) for note in notes if note)]))
    click.echo("\n".join(map(printable, lines)) or "the registry is empty")
