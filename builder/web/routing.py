"""Routes that speak in the Python API's own types. FastAPI knows pydantic's; these are msgspec's."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event
from pydantic import BaseModel, ConfigDict

from builder.documents import MAX_FILE_BYTES
from builder.errors import BuilderError, InputError

T = TypeVar("T")

MAX_BODY_BYTES = 1 << 20
MAX_UPLOAD_BYTES = MAX_FILE_BYTES + (10 << 20)
"""The largest file, with room for the form around it."""
MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, le=1 << 31)]

_PLACEHOLDER = "x-type"
_described: list[object] = []


class Body(BaseModel):
    """A request's JSON. A misspelled field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid")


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


async def _raw_body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_raw_body)]


class _Decoder:
    def __init__(self, type: object) -> None:
        self.type = type

    def __call__(self, body: RawBody) -> Any:
        try:
            return msgspec.json.decode(body, type=self.type)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"bad request body: {error}") from error


def decoded(type: object) -> Any:
    """Marks a parameter as the request's JSON: `decision: Annotated[Decision, decoded(Decision)]`."""
    return Depends(_Decoder(type))


def _json_content(type: object) -> dict[str, object]:
    _described.append(type)
    return {"content": {"application/json": {"schema": {_PLACEHOLDER: len(_described) - 1}}}}


class Router(APIRouter):
    """Encodes what a route returns, and describes it in OpenAPI from the route's annotations."""

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints, status = get_type_hints(endpoint, include_extras=True), options.get("status_code") or 200
        returned = hints.pop("return")
        options["responses"] = {"4XX": {"description": "Refused", **_json_content(Problem)}}
        for marker in (marker for hint in hints.values() for marker in getattr(hint, "__metadata__", ())):
            if isinstance(decoder := getattr(marker, "dependency", None), _Decoder):
                options["openapi_extra"] = {"requestBody": {"required": True, **_json_content(decoder.type)}}
        if inspect.isclass(returned) and issubclass(returned, Response):
            options["response_class"] = returned
        elif returned is type(None):
            options["status_code"] = 204
        else:
            options["responses"][status] = _json_content(returned)
            endpoint = _encoding(endpoint, status)
        options["response_model"] = None
        super().add_api_route(path, endpoint, **options)


def _encoding(endpoint: Callable[..., Any], status: int) -> Callable[..., Response]:
    @functools.wraps(endpoint)
    def encoded(**arguments: Any) -> Response:
        value = endpoint(**arguments)
        return value if isinstance(value, Response) else json_response(value, status)

    return encoded


def with_schemas(document: dict[str, Any]) -> dict[str, Any]:
    """An OpenAPI document with the routes' types filled in. They are described together, so names cannot clash."""
    schemas, components = msgspec.json.schema_components(_described, ref_template="#/components/schemas/api.{name}")

    def filled(part: Any) -> Any:
        if not isinstance(part, dict):
            return part
        return schemas[part[_PLACEHOLDER]] if _PLACEHOLDER in part else {key: filled(it) for key, it in part.items()}

    complete: dict[str, Any] = filled(document)
    complete["components"].setdefault("schemas", {}).update({f"api.{name}": it for name, it in components.items()})
    return complete
