"""The optional pass in which a language model reads each chunk for relations."""

from typing import TYPE_CHECKING

from msgspec import Struct

from builder.checks import check_counts
from builder.documents.text import one_line
from builder.errors import InputError
from builder.graph.writer import writing
from builder.llm import NOT_SET_UP
from builder.llm.prompt import TEMPLATE
from builder.pipeline import relations
from builder.store import jobs
from builder.store.jobs import Job
from builder.store.relations import Backlog, PassTables, Pause

if TYPE_CHECKING:
    from builder.api.collection import Collection

_LONGEST_MODEL_NAME = 200


class RelationStatus(Struct, frozen=True, kw_only=True):
    available: bool
    """Whether `ONTOBUILD_LLM_URL` is set."""
    model: str
    automatic: bool = False
    budget: int | None = None
    """The most tokens that the collection may ever spend, those spent so far included."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: int = 0
    done: int = 0
    remaining: int = 0
    failed: int = 0
    """In chunks. Those that failed are among those that remain."""
    paused: Pause = ""
    error: str = ""
    """Why one of them failed."""


class Relations:
    def __init__(self, collection: "Collection") -> None:
        self._collection, self._settings = collection, collection.settings
        self._database, self._id = collection.database, collection.id

    def status(self) -> RelationStatus:
        available = bool(self._settings.llm_url)
        with self._collection.view() as view:
            tables, chunks = PassTables(view.connection, self._id), view.collection.chunks
            if not (state := tables.get()):
                return RelationStatus(available=available, model=self._settings.llm_model, remaining=chunks)
            backlog = tables.backlog() if state.cursor is None else Backlog(chunks)
        return RelationStatus(
            available=available,
            model=state.model,
            automatic=bool(state.automatic),
            budget=state.budget or None,
            prompt_tokens=state.prompt_tokens,
            completion_tokens=state.completion_tokens,
            calls=state.calls,
            done=chunks - backlog.remaining,
            remaining=backlog.remaining,
            failed=backlog.failed,
            paused=state.paused,
            error=backlog.error,
        )

    def models(self) -> list[str]:
        """Those that the endpoint offers."""
        from builder.llm.client import Client

        with Client(self._settings) as client:
            return client.models()

    def configure(
        self, *, model: str | None = None, automatic: bool | None = None, budget: int | None = None
    ) -> RelationStatus:
        """Changes what is given. With `automatic`, every build is followed by this pass. A budget of 0 is none."""
        check_counts(budget=budget)
        with writing(self._database, self._id) as writer:
            tables = PassTables(writer.connection, self._id)
            state, chosen = tables.get(), self._model(tables, model)
            if not state or state.model != chosen:
                tables.choose(chosen, TEMPLATE)
            if automatic is not None:
                tables.change(automatic=int(automatic))
            if budget is not None:
                tables.change(budget=budget)
            if automatic or (budget is not None and state and state.paused == "budget"):
                tables.change(paused="")
        return self.status()

    def build(self, *, wait: bool = True) -> Job:
        """Reads the chunks that the model has not read, those that failed before included."""
        if not (self._settings.llm_url or self._settings.broker_url):  # a worker has settings of its own
            raise InputError(NOT_SET_UP)
        with writing(self._database, self._id) as writer:
            tables = PassTables(writer.connection, self._id)
            if not (state := tables.get()) or state.template != TEMPLATE:
                tables.choose(self._model(tables, None), TEMPLATE)
            tables.retry()
            tables.change(requested=1, paused="", streak=0)
            job = jobs.request(writer.connection, self._id, "relations")
        return self._collection.run(job, wait=wait)

    def cancel(self) -> list[Job]:
        """Stops this pass and no other job. What it has found stays, and `build` resumes."""
        with writing(self._database, self._id) as writer:
            relations.cancel(writer.connection, self._id)
            return jobs.cancel(writer.connection, self._id, "relations")

    def clear(self, *, wait: bool = True) -> None:
        """Turns the pass off and takes its relations out of the graph. The replies stay recorded, for `build`."""
        with writing(self._database, self._id) as writer:
            relations.clear(writer)
            jobs.cancel(writer.connection, self._id, "relations")
        self._collection.follow_up(wait=wait)

    def _model(self, tables: PassTables, given: str | None) -> str:
        """A collection keeps its model when `ONTOBUILD_LLM_MODEL` changes, since another means paying again."""
        model = one_line(given or (state.model if (state := tables.get()) else self._settings.llm_model))
        if not 0 < len(model) <= _LONGEST_MODEL_NAME:
            raise InputError("choose a language model by its name: give one, or set ONTOBUILD_LLM_MODEL")
        return model
