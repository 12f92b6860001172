"""From the project's root: `python -m benchmarks.interfaces SMALL.jsonl LARGE.jsonl`; see `--help`."""

import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.interfaces import commands, inputs, pages, routes, tools
from benchmarks.interfaces.deployment import MAX_CALLS, Deployment, Times
from builder import Builder
from tests.llm_server import LlmServer

PARTS = {"commands": commands.measure, "routes": routes.measure, "tools": tools.measure, "pages": pages.measure}
_CORPUS = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


def uncovered(llm_url: str) -> list[str]:
    """The commands, routes and tools that have no case."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Builder(database_url=f"sqlite:///{folder}/empty.db", llm_url=llm_url) as builder,
    ):
        return [*commands.uncovered(), *routes.uncovered(builder), *tools.uncovered(builder)]


def print_table(title: str, small: Times, large: Times) -> None:
    click.echo(f"\n| {title}, ms | Small, first | Small, warm | Large, first | Large, warm | Large / small |")
    click.echo("|---|--:|--:|--:|--:|--:|")
    for label in small:
        ratio = _settled(large[label]) / _settled(small[label])
        click.echo(f"| `{label}` | {_cells(small[label])} | {_cells(large[label])} | {ratio:.1f} |")


def _settled(times: list[float]) -> float:
    return median(times[1:] or times)


def _cells(times: list[float]) -> str:
    return f"{1000 * times[0]:,.0f} | " + (f"{1000 * _settled(times):,.0f}" if times[1:] else "")


def _measured(part: str, deployment: Deployment) -> Times:
    with deployment.restored():
        return PARTS[part](deployment)


@click.command()
@click.argument("small", type=_CORPUS)
@click.argument("large", type=_CORPUS)
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="Only this; may be repeated.")
@click.option("--keep", type=click.Path(resolve_path=True), help="Keep the collections in this folder, or reuse them.")
@click.option("--calls", type=click.IntRange(1, MAX_CALLS), default=3, show_default=True, help="Calls of each case.")
def main(small: Path, large: Path, parts: tuple[str, ...], keep: str | None, calls: int) -> None:
    """Builds a collection on SQLite from each corpus, with a generated shop, and times everything on both.

    "First" is a case's first call and "warm" the median of the others. Each part starts a new server, on a new copy of
    the collection and its indexes; making those is in the first table. The language model is a mock that answers at
    once. Kept collections are good until the analyser or an index changes.
    Vectors are off unless ONTOBUILD_EMBEDDING_MODEL names a model.
    """
    with tempfile.TemporaryDirectory() as scratch, LlmServer(inputs.reply) as llm:
        if missing := uncovered(llm.url):
            raise click.ClickException(f"these have no case: {', '.join(missing)}")
        folder = Path(keep or scratch)
        both = [
            Deployment(small, folder / "small", llm.url, calls),
            Deployment(large, folder / "large", llm.url, calls),
        ]
        if not all(it.is_built for it in both):
            print_table("Building", *map(commands.build, both))
        for part in parts or PARTS:
            print_table(part.title(), *(_measured(part, it) for it in both))


if __name__ == "__main__":
    main()
