"""The optional LLM pass. A step asks about a few chunks with no lease, and commits each reply as it comes."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import Connection

from builder.batches import batched
from builder.errors import UnavailableError
from builder.graph.writer import Writer, writing
from builder.llm import prompt
from builder.llm.grounding import offered_names
from builder.llm.vocabulary import Predicates
from builder.pipeline.amend import amend_again
from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import collections, relations
from builder.store.documents import Documents
from builder.store.relations import Pass, PassTables, Reader
from builder.store.view import GraphView

if TYPE_CHECKING:
    from builder.llm.calls import Result

BATCH_CHUNKS = 64
FAILURES_IN_A_ROW = 8
"""After so many, the fault is not the chunks', and going on would only spend tokens."""
_OFFERED_NAMES = 60
_AMENDED_AT_ONCE = 500


def due(connection: Connection, settings: Settings) -> list[int]:
    return relations.due(connection) if settings.llm_url else []


def cancel(connection: Connection, collection: int) -> None:
    if collection in relations.due(connection):
        PassTables(connection, collection).change(requested=0, paused="cancelled")


def clear(writer: Writer) -> None:
    """Turns the pass off, and takes what it found out of the graph."""
    tables = PassTables(writer.connection, writer.collection.id)
    if state := tables.get():
        tables.choose(*state.reader)
        tables.change(automatic=0, requested=0, paused="")
        _amend(writer, tables.deactivate())


def step(work: Work) -> Outcome:
    with writing(work.database, work.collection) as writer:
        tables = PassTables(writer.connection, work.collection)
        if not (state := tables.get()) or not state.is_wanted:
            return Outcome.DONE
        if state.cursor is not None:
            texts = tables.texts_after(state.cursor)
            tables.catch_up(state.reader, texts)
            tables.change(cursor=max(texts, default=None))
            return Outcome.MORE
        if not (batch := tables.next_unread(BATCH_CHUNKS)):
            tables.change(requested=0)
            return Outcome.DONE
        if recorded := tables.recorded(_reader(state), batch):
            work.advance("relations", _apply(writer, state, recorded))
            return Outcome.MORE
    with work.stage("relations"):
        _ask(work, state, _questions(work, batch))
    return Outcome.MORE


def _reader(state: Pass) -> Reader:
    """After an upgrade new chunks get the new prompt, and old ones are asked again only when somebody says so."""
    return Reader(state.model, prompt.TEMPLATE)


def _questions(work: Work, batch: dict[int, int]) -> dict[int, str]:
    questions = {}
    with work.database.read() as connection:
        view = GraphView(connection, collections.get(connection, work.collection))
        chunks, units = view.documents.chunks(batch.values()), view.tables.units(batch.values())
        predicates = Predicates(view)
        for digest, chunk in batch.items():
            if chunk in chunks:
                text = chunks[chunk].text
                names = {it.spelling: it.name for it in offered_names(units[chunk].evidence, text)[:_OFFERED_NAMES]}
                questions[digest] = prompt.question(text, list(names), predicates.for_chunk(text, names.values()))
        stage = work.job.stages.get("relations")
        backlog = PassTables(connection, work.collection).backlog()
        work.advance("relations", total=(stage.done if stage else 0) + backlog.remaining - backlog.failed)
    return questions


def _ask(work: Work, state: Pass, questions: dict[int, str]) -> None:
    from builder.llm import calls
    from builder.llm.client import Client

    tokens = state.budget - state.prompt_tokens - state.completion_tokens if state.budget else math.inf
    if questions and calls.most_tokens(next(iter(questions.values()))) > tokens:
        with writing(work.database, work.collection) as writer:
            if (tables := PassTables(writer.connection, work.collection)).get() == state:
                tables.change(paused="budget")
        return
    now, error = state, ""

    def go_on() -> bool:
        work.check()
        return not error and now.is_wanted and (now.reader, now.budget) == (state.reader, state.budget)

    with Client(work.settings, state.model) as client:
        for result in calls.ask(client, questions, tokens, work.settings.llm_timeout, go_on):
            now = _commit(work, state, result)
            if now.streak >= FAILURES_IN_A_ROW:
                error = f"{now.streak} chunks in a row failed; the last because {result.error}"
    if error:
        with writing(work.database, work.collection) as writer:
            PassTables(writer.connection, work.collection).change(requested=0)
        raise UnavailableError(error)


def _commit(work: Work, asked: Pass, result: "Result") -> Pass:
    """Returns the pass as it is now. Somebody may have changed it since the question was put."""
    with writing(work.database, work.collection) as writer:
        tables = PassTables(writer.connection, work.collection)
        now = tables.get() or asked
        if result.reply:
            tables.spend(result.reply.prompt_tokens, result.reply.completion_tokens)
        if result.error:
            tables.fail(result.key, result.error)
            work.advance("relations", 1, errors=1)
        else:
            tables.record(_reader(asked), result.key, msgspec.msgpack.encode(result.claims))
            if now.reader == asked.reader and now.cursor is None:
                work.advance("relations", _apply(writer, now, [result.key]))
        tables.change(streak=(streak := now.streak + 1 if result.error else 0))
    return msgspec.structs.replace(now, streak=streak)


def _apply(writer: Writer, state: Pass, digests: Collection[int]) -> int:
    amended = PassTables(writer.connection, state.collection).activate(_reader(state), digests)
    _amend(writer, amended)
    return len(amended)


def _amend(writer: Writer, chunks: list[int]) -> None:
    stored = Documents(writer.connection, writer.collection.id)
    for page in map(stored.chunks, batched(chunks, _AMENDED_AT_ONCE)):
        writer.apply(amend_again(writer, {chunk.document for chunk in page.values()}, page))
