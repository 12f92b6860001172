"""Commands for agents and those who test them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from builder.cli.common import collection_argument, json_option, open_builder, open_collection, print_json, printable
from builder.query.limits import BUDGET, MAX_QUERY_LENGTH, ROWS, SECONDS

if TYPE_CHECKING:
    from builder import Collection
    from builder.query.golden.run import Tally

_QUERY_BYTES = 4 * MAX_QUERY_LENGTH
_MEDIA_TYPES = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "turtle": "text/turtle",
    "ntriples": "application/n-triples",
}


def _among(arguments: tuple[str, ...], what: str) -> tuple[list["Collection"], str]:
    """Reads `[COLLECTION] WHAT`."""
    if len(arguments) > 2:
        raise click.UsageError(f"put the {what} in quotes")
    return [open_collection(arguments[0])] if arguments[1:] else open_builder().collections(), arguments[-1]


def _routed(arguments: tuple[str, ...], what: str) -> tuple["Collection", str]:
    from builder.api.agent import route

    among, text = _among(arguments, what)
    collection = route(among, text)
    if len(among) > 1:
        click.echo(f"in the collection {collection.name}", err=True)
    return collection, text


def _echo_lines(text: str, *, indent: str = "", err: bool = False) -> None:
    for line in text.split("\n"):
        click.echo(indent + printable(line), err=err)


def _query(query: str | None, file: BinaryIO | None) -> str:
    from builder.documents.decoding import decode

    if (query is None) == (file is None):
        raise click.UsageError("give either a QUERY or --file")
    if file is None:
        return query or ""
    if len(content := file.read(_QUERY_BYTES + 1)) > _QUERY_BYTES:
        raise click.ClickException(f"a query has at most {MAX_QUERY_LENGTH:,} characters")
    return decode(content)


def _pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("write it as NAME=VALUE")
    return dict(pair.split("=", 1) for pair in given)


file_option = click.option("--file", type=click.File("rb"), help="Read the query from here; - is stdin.")


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[COLLECTION] TERM")
@click.option("--describe", is_flag=True, help="TERM is one class, by IRI or label: print its neighbourhood.")
@click.option("--budget", default=BUDGET, show_default=True, help="The most tokens to print.")
@click.option("--hops", type=click.IntRange(1, 2), default=2, show_default=True)
@json_option
def ontology(arguments: tuple[str, ...], describe: bool, budget: int, hops: int, as_json: bool) -> None:
    """Print the part of the ontology that a term or question needs.

    Without COLLECTION, the one that fits best is chosen.
    """
    collection, term = _routed(arguments, "term")
    if describe:
        found = collection.agent.describe_class(term, budget=budget)
    else:
        found = collection.agent.search_ontology(term, budget=budget, hops=hops)
    if as_json:
        print_json(found)
    elif found.text:
        _echo_lines(found.text)
        click.echo(f"{len(found.terms)} terms in {found.tokens} tokens{', cut to the budget' * found.cut}", err=True)
    else:
        click.echo("no term matches", err=True)


@click.command()
@collection_argument
@click.argument("query", required=False)
@file_option
@click.option("--text", "texts", multiple=True, callback=_pairs, metavar="NAME=TEXT", help="Put a string for ?NAME.")
@click.option(
    "--term", "terms", multiple=True, callback=_pairs, metavar="NAME=TERM", help="Put :name, <iri> or 12.5 for ?NAME."
)
@click.option("--limit", default=ROWS, show_default=True, help="The most rows to return.")
@click.option("--timeout", default=SECONDS, show_default=True, help="Seconds after which the query is stopped.")
@click.option("--format", type=click.Choice(list(_MEDIA_TYPES)), help="A standard format, in place of plain columns.")
@json_option
def sparql(
    name: str,
    query: str | None,
    file: BinaryIO | None,
    texts: dict[str, str],
    terms: dict[str, str],
    limit: int,
    timeout: float,
    format: str | None,
    as_json: bool,
) -> None:
    """Run a read-only SPARQL query over the graph and the registry.

    The prefixes :, rdf:, rdfs:, owl:, xsd:, skos:, schema:, unit:, ops: and prov: need no declaration.
    """
    from builder.query.sparql.text import parse_term, shown

    agent = open_collection(name).agent
    prefixes = agent.prefixes()
    parameters = texts | {variable: parse_term(term, prefixes) for variable, term in terms.items()}
    table = agent.sparql(_query(query, file), parameters, limit=limit, timeout=timeout)
    if as_json:
        print_json(table)
    elif format:
        sys.stdout.buffer.write(table.serialise(_MEDIA_TYPES[format]))
    else:
        lines = ["\t".join(printable(shown(term, prefixes)) for term in row) for row in table.rows]
        click.echo("\n".join(["\t".join(table.variables), *lines]))
    for warning in table.warnings:
        click.echo(warning, err=True)


@click.group()
def example() -> None:
    """Keep questions with a checked query, for `ask` and for agents."""


@example.command("add")
@collection_argument
@click.argument("question")
@click.argument("query", required=False)
@file_option
@click.option("--author", default="", help="Who checked it. By default, your user name.")
def add_example(name: str, question: str, query: str | None, file: BinaryIO | None, author: str) -> None:
    """Save a question's query, in place of any earlier one, and print its id."""
    click.echo(open_collection(name).agent.save_example(question, _query(query, file), author=author).id)


@example.command("list")
@collection_argument
@click.option("--near", default="", metavar="QUESTION", help="Only the few that are nearest to this.")
@json_option
def list_examples(name: str, near: str, as_json: bool) -> None:
    """List examples: id, question and author, then the query."""
    for it in open_collection(name).agent.examples(near):
        if as_json:
            print_json(it)
        else:
            click.echo("\t".join(map(printable, (it.id, it.question, it.author))))
            _echo_lines(it.query, indent="    ")


@example.command("remove")
@collection_argument
@click.argument("id")
def remove_example(name: str, id: str) -> None:
    """Remove an example."""
    open_collection(name).agent.remove_example(id)


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[COLLECTION] QUESTION")
@json_option
def ask(arguments: tuple[str, ...], as_json: bool) -> None:
    """Answer a question through a metric or SPARQL, with a language model.

    The steps go to stderr. Exits with 1 unless there is an answer and it is complete.
    """
    collection, question = _routed(arguments, "question")
    answer = collection.agent.ask(question)
    if as_json:
        print_json(answer)
    else:
        for step in answer.steps:
            click.echo(printable(f"{step.name:<8}{' '.join(step.detail.split())}"), err=True)
        _echo_lines(answer.text + (f"\n\n{answer.query}" if answer.query else ""))
    if answer.status != "answered" or not answer.complete:
        raise SystemExit(1)


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[COLLECTION] FILE")
@click.option("--direct", is_flag=True, help="Use no language model: run each case's metric, query or example.")
@json_option
def eval(arguments: tuple[str, ...], direct: bool, as_json: bool) -> None:
    """Run golden questions from a TOML or JSONL file. Exits with 1 if any fails."""
    from builder.api.agent import evaluate

    among, file = _among(arguments, "file's name")
    report = evaluate(among, Path(file), direct=direct)
    if as_json:
        print_json(report)
    else:
        for it in report.outcomes:
            if not it.passed:
                click.echo(f"FAILED {printable(f'{it.id}: {it.question}')}\n    {printable(it.problem)}")
        click.echo(f"{'kind':<16}{'passed':>9}  precision  recall    F1  median ms   p95 ms   tokens")
        click.echo("\n".join(map(_tally_line, [*report.kinds, report.total])))
    if not report.passed:
        raise SystemExit(1)


def _tally_line(it: "Tally") -> str:
    scores = f"{it.score.precision:11.2f}{it.score.recall:8.2f}{it.score.f1:6.2f}" if it.score else " " * 25
    passed, cost = f"{it.passed}/{it.cases}", f"{it.median_ms:11,.0f}{it.p95_ms:9,.0f}{it.tokens:9,}"
    return f"{printable(it.kind):<16}{passed:>9}{scores}{cost}"


@click.command()
@click.argument("names", nargs=-1, metavar="[COLLECTION]...")
def mcp(names: tuple[str, ...]) -> None:
    """Serve the tools to an MCP client, on stdin and stdout.

    The client can read the collections that are named here, or else all. It can change nothing.
    """
    from builder.agent.server import create_server

    create_server(open_builder(), names).run()
