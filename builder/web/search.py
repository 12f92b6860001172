"""Search, at once or as a stream."""

from typing import Any

from builder.search.results import CHANNELS, Result
from builder.web.access import Readable
from builder.web.messages import Body, EventStream, event_stream
from builder.web.routing import Json, Router

router = Router(prefix="/collections/{collection}", tags=["search"])


class Search(Body):
    question: str
    evidence: int | None = None
    length: int | None = None
    folder: str = ""
    channels: tuple[str, ...] = CHANNELS
    synthesis: bool = False

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("evidence", "length", "folder", "channels")}


@router.post("/search")
def search(collection: Readable, asked: Json[Search]) -> Result:
    """Evidence for a question; with `synthesis`, also the LLM's checked answer."""
    return collection.search(asked.question, synthesis=asked.synthesis, **asked.options())


@router.post("/answer")
def answer(collection: Readable, asked: Json[Search]) -> EventStream:
    """An `evidence` event; then, with `synthesis`, `text` events as the LLM writes and the checked `answer`."""
    if not asked.synthesis:
        return event_stream([("evidence", search(collection, asked))])
    parts = collection.search.stream(asked.question, **asked.options())
    return event_stream(
        ("evidence" if isinstance(part, Result) else "text" if isinstance(part, str) else "answer", part)
        for part in parts
    )
