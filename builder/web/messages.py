"""The shapes that requests and replies share: bodies, pages, problems, downloads and event streams."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import quote

import msgspec
from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event

from builder.documents import MAX_FILE_BYTES
from builder.errors import BuilderError

T = TypeVar("T")

MAX_BODY_BYTES = 1 << 20
MAX_UPLOAD_BYTES = MAX_FILE_BYTES + (10 << 20)
"""The largest file, with room for the form around it."""
MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, le=1 << 31)]


class Body(msgspec.Struct, forbid_unknown_fields=True):
    """A request's JSON. A misspelled field is an error, not a silent default."""


class Page(msgspec.Struct, Generic[T]):
    items: list[T]
    next: str | None
    """Pass it as `after` for the next page. Null on the last."""


class Problem(msgspec.Struct):
    error: str


def page(items: list[T], limit: int, cursor: Callable[[T], object]) -> Page[T]:
    """A page of `items`, which were read with one more than `limit` to learn whether any follow."""
    return Page(items[:limit], str(cursor(items[limit - 1])) if len(items) > limit else None)


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}


def event(name: str, value: object) -> bytes:
    return format_sse_event(data_str=msgspec.json.encode(value).decode(), event=name)


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, content: Any, status_code: int = 200) -> None:
        super().__init__(content, status_code, {"X-Accel-Buffering": "no"})


def event_stream(events: Iterable[tuple[str, object]]) -> EventStream:
    """Server-sent events. A failure after the first one ends the stream with an `error` event."""

    def encoded() -> Iterator[bytes]:
        try:
            yield from (event(name, value) for name, value in events)
        except BuilderError as error:
            yield event("error", Problem(str(error)))

    return EventStream(encoded())
