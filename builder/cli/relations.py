"""The command for the optional LLM pass."""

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
    from builder.api.relations import RelationStatus

model_option = click.option("--model", help="By default the one chosen before, or ONTOBUILD_LLM_MODEL.")
budget_option = click.option(
    "--budget", type=int, metavar="TOKENS", help="The most that the collection may spend in all; 0 for no limit."
)


@click.group()
def relations() -> None:
    """Have a language model read the chunks for more relations.

    It is off until you ask, and sends each chunk's text to ONTOBUILD_LLM_URL.
    """


@relations.command()
@collection_argument
@model_option
@budget_option
@detach_option
def build(name: str, model: str | None, budget: int | None, detach: bool) -> None:
    """Read the chunks not yet done. Exits with 1 if some remain."""
    collection = open_collection(name)
    if model or budget is not None:
        collection.relations.configure(model=model, budget=budget)
    with progress(collection):
        job = collection.relations.build(wait=not detach)
    if detach:
        click.echo(f"queued as job {job.id}")
        return
    _print(name, state := collection.relations.status())
    click.echo(counts_line(collection.status()))
    if state.remaining:
        raise SystemExit(1)


@relations.command()
@collection_argument
@model_option
@budget_option
@click.option("--automatic/--manual", default=None, help="Whether every build is followed by this pass.")
def configure(name: str, model: str | None, budget: int | None, automatic: bool | None) -> None:
    """Choose the model, the budget and whether new documents are read unasked."""
    _print(name, open_collection(name).relations.configure(model=model, automatic=automatic, budget=budget))


@relations.command()
@collection_argument
@json_option
def status(name: str, as_json: bool) -> None:
    """Show the chunks done and the tokens spent."""
    state = open_collection(name).relations.status()
    if as_json:
        print_json(state)
    else:
        _print(name, state)


@relations.command()
@collection_argument
def models(name: str) -> None:
    """List the models that the endpoint offers."""
    for model in open_collection(name).relations.models():
        click.echo(printable(model))


@relations.command()
@collection_argument
def cancel(name: str) -> None:
    """Stop this pass and keep what it has found."""
    click.echo(f"{counted(len(open_collection(name).relations.cancel()), 'job')} cancelled")


@relations.command()
@collection_argument
def clear(name: str) -> None:
    """Take the model's relations out of the graph. Its replies stay recorded."""
    collection = open_collection(name)
    collection.relations.clear()
    click.echo(counts_line(collection.status()))


def _print(name: str, state: "RelationStatus") -> None:
    mode, done = "automatic" if state.automatic else "manual", counted(state.done, "chunk")
    click.echo(printable(f"{state.model or 'no model'}, {mode}: {done} done, {state.remaining:,} left"))
    spent = f"{state.prompt_tokens:,} prompt and {state.completion_tokens:,} completion tokens"
    click.echo(f"{spent} in {counted(state.calls, 'call')}" + (f"; budget {state.budget:,}" if state.budget else ""))
    if state.failed:
        click.echo(printable(f"{counted(state.failed, 'chunk')} failed: {state.error}"))
    if state.paused == "budget":
        click.echo(f"the next call could pass the budget; `ontobuild relations build {name} --budget N` goes on")
    elif state.paused:
        click.echo(f"cancelled; `ontobuild relations build {name}` resumes")
