"""Search, answers, and the embedding model."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from builder.documents import clean
from builder.embedding import embed
from builder.errors import InputError
from builder.graph.writer import writing
from builder.pipeline import reembed
from builder.search import engine
from builder.search.index.follower import Follower
from builder.search.index.reloader import Reloader
from builder.search.results import CHANNELS, Answer, Options, Result
from builder.search.scope import Scope
from builder.settings import pinned_model
from builder.store import jobs
from builder.store.jobs import Job

if TYPE_CHECKING:
    from builder.api.collection import Collection


class Search:
    """`collection.search(question)`. It keeps the collection's index warm, and is safe to share between threads."""

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        folder = collection.search_cache
        self.index = Follower(collection.view, folder, Reloader(collection.database, collection.id, folder))

    def __call__(
        self,
        question: str,
        *,
        evidence: int | None = None,
        length: int | None = None,
        folder: str = "",
        channels: Sequence[str] = CHANNELS,
        synthesis: bool = False,
    ) -> Result:
        """The evidence for a question; `Options` explains the keywords. With `synthesis`, the LLM's answer too."""
        listed = tuple(channels.lower().replace(" ", "").split(",") if isinstance(channels, str) else channels)
        options = Options(evidence=evidence, length=length, folder=folder, channels=listed)
        if not synthesis:
            return self._search(question, options)
        result, *_, answer = self._answered(lambda: self._search(question, options))
        assert isinstance(result, Result) and isinstance(answer, Answer)
        result.answer = answer
        return result

    def stream(self, question: str, **options: Any) -> Iterator[Result | str | Answer]:
        """The result, then the LLM's answer in pieces, then that answer whole and checked.

        It takes a search's keywords. A bad one or a missing LLM raises here, before anything is yielded.
        """
        return self._answered(lambda: self(question, synthesis=False, **options))

    def models(self) -> tuple[str, str]:
        """The embedding model in use, and the one that a change is moving to. Either may be empty."""
        with self._collection.view() as view:
            return view.collection.model, view.collection.next_model

    def set_model(self, model: str, *, wait: bool = True) -> Job:
        """Embeds every chunk with another model, or drops the vectors for `none`. The old ones serve until it ends."""
        if not model.strip():
            raise InputError("name a model: a hub name, a folder, or `none`")
        if model := pinned_model(model):
            embed(model, [])  # A name that cannot be loaded is refused now, not retried by every sweep.
        with writing(self._collection.database, self._collection.id) as writer:
            reembed.start(writer, model)
            job = jobs.request(writer.connection, self._collection.id, "reembed")
        return self._collection.run(job, wait=wait)

    def _search(self, question: str, options: Options) -> Result:
        start, text = time.perf_counter(), engine.checked(question)
        with self.index.snapshot() as (view, index):
            result = engine.search(Scope(view, index, options.folder), text, options)
        result.question = clean(question)
        result.ms = round((time.perf_counter() - start) * 1000, 2)
        return result

    def _answered(self, search: Callable[[], Result]) -> Iterator[Result | str | Answer]:
        from builder.llm.client import Client
        from builder.search.synthesis import synthesise

        def items(llm: Client, result: Result) -> Iterator[Result | str | Answer]:
            with llm:
                yield result
                yield from synthesise(llm, result)

        return items(Client(self._collection.settings), search())
