"""Commands that search, and choose the embedding model."""

from collections.abc import Iterable
from pathlib import Path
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
from builder.cli.report import job_lines
from builder.search.results import CHANNELS, Answer, Passage, Result

if TYPE_CHECKING:
    from builder import Collection

_SHOWN_LENGTH = 500


@click.command()
@collection_argument
@click.argument("question", required=False)
@click.option(
    "--questions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help='A file of one {"question": ...} a line. Prints one JSON result a line.',
)
@click.option("--evidence", type=int, metavar="N", help="Return N passages.  [default: as the scores suggest]")
@click.option(
    "--length", type=int, metavar="N", help=f"Characters a passage.  [default: {_SHOWN_LENGTH}; in JSON, all]"
)
@click.option("--folder", default="", help="Use only the documents under this folder.")
@click.option("--channels", default=",".join(CHANNELS), show_default=True, help="The channels to use.")
@click.option("--synthesis", is_flag=True, help="Also have the LLM write an answer, with checked citations.")
@json_option
def search(
    name: str,
    question: str | None,
    questions: Path | None,
    synthesis: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the passages, facts and class members that answer a question."""
    if (question is None) == (questions is None):
        raise click.UsageError("give either a QUESTION or --questions FILE")
    collection = open_collection(name)
    if question is not None and not as_json:
        _converse(collection, question, synthesis, options)
        return
    from builder.search.questions import read_questions

    for asked in read_questions(questions) if questions else [question or ""]:
        print_json(collection.search(asked, synthesis=synthesis, **options))


@click.command()
@collection_argument
@click.argument("new", metavar="[MODEL]", required=False)
@detach_option
def model(name: str, new: str | None, detach: bool) -> None:
    """Show or change the embedding model: a hub name, a folder, or `none`.

    Search uses the old vectors until every chunk has a new one.
    """
    collection = open_collection(name)
    if new is not None:
        with progress(collection):
            job = collection.search.set_model(new, wait=not detach)
        click.echo("\n".join(job_lines(job)), err=True)
    now, coming = collection.search.models()
    click.echo((now or "none") + (f" (changing to {coming})" if coming else ""))


def _converse(collection: "Collection", question: str, synthesis: bool, options: dict[str, Any]) -> None:
    if not synthesis:
        length = options.pop("length")
        result = collection.search(question, length=_SHOWN_LENGTH if length is None else length, **options)
        click.echo("\n".join(_result_lines(result)))
        return
    for item in collection.search.stream(question, **options):
        if isinstance(item, Result):
            result = item
        elif isinstance(item, str):
            click.echo("\n".join(map(printable, item.split("\n"))), nl=False)
        else:
            click.echo("\n".join(["\n", *_citation_lines(result, item)]))


def _result_lines(result: Result) -> Iterable[str]:
    for listing in result.listings:
        yield printable(str(listing))
        yield from (printable(f"  {member}") for member in listing.members)
        yield from (printable(f"  {kind.label} (subclass)") for kind in listing.subclasses)
        yield ""
    for fact in result.facts:
        yield printable(f"{fact}  [{', '.join(fact.sources)}]" if fact.sources else str(fact))
    if result.facts:
        yield ""
    for number, passage in enumerate(result.evidence, 1):
        yield f"{number}. {_place(passage)}  score {passage.score:.3g}"
        yield printable(f"   via {'; '.join(passage.path)}")
        yield from (printable(f"   {line}") for line in passage.text.split("\n") if line)
        yield ""
    if not (result.listings or result.facts or result.evidence):
        yield "nothing found"
    if result.pending or result.failed:
        yield f"not included: {counted(result.pending, 'pending document')}, {result.failed:,} failed"
    if result.reindexing:
        yield "the index is being renewed: every document was searched, but the order may change"


def _citation_lines(result: Result, answer: Answer) -> Iterable[str]:
    for citation in answer.citations:
        if citation.kind == "passage":
            cited = _place(result.evidence[citation.index])
        else:
            cited = str((result.facts if citation.kind == "fact" else result.listings)[citation.index])
        yield printable(f"[{citation.marker}] {cited}")
    if not answer.sufficient:
        yield "the evidence is not enough to answer"
    yield from (printable(f"warning: {warning}") for warning in answer.warnings)


def _place(passage: Passage) -> str:
    page = "" if passage.page is None else f"page {passage.page}"
    parts = (passage.document, passage.heading or passage.title, page, f"characters {passage.start}-{passage.end}")
    return printable(", ".join(filter(None, parts)))
