"""Routes that speak in the Python API's own types. FastAPI knows pydantic's; these are msgspec's."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_args

import msgspec
from fastapi import APIRouter, Depends, Request, Response

from builder.errors import InputError
from builder.web.messages import Problem, json_response

T = TypeVar("T")

_JSON = object()
Json = Annotated[T, _JSON]
"""Marks a route's parameter as the request's body: `asked: Json[Question]`. No body at all counts as `{}`."""

_PLACEHOLDER = "x-type"
_described: list[object] = []


async def _raw_body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_raw_body)]


def decode(body: bytes, type: type[T]) -> T:
    try:
        return msgspec.json.decode(body or b"{}", type=type)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"bad request body: {error}") from error


class Router(APIRouter):
    """Decodes what a route takes, encodes what it returns, and describes both in OpenAPI from its annotations."""

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        signature, status = inspect.signature(endpoint), options.get("status_code") or 200
        returned, parameters = signature.return_annotation, dict(signature.parameters)
        options["response_model"] = None
        options["responses"] = {
            "4XX": {"description": "Refused", **_json_content(Problem)},
            503: {"description": "A database, a model or the LLM is out of reach", **_json_content(Problem)},
        }
        for name, parameter in signature.parameters.items():
            if _JSON in (parts := get_args(parameter.annotation)):
                parameters[name] = parameter.replace(annotation=Annotated[Any, _decoding(parts[0])])
                options["openapi_extra"] = {"requestBody": _json_content(parts[0])}
        if returned is None:
            options["status_code"] = 204
        elif inspect.isclass(returned) and issubclass(returned, Response):
            options["response_class"] = Response  # or FastAPI would describe the reply as one string
            options["responses"][status] = {"content": {returned.media_type or "*/*": {}}}
        else:
            options["responses"][status] = _json_content(returned)

        @functools.wraps(endpoint)
        def encoding(**arguments: Any) -> Response | None:
            value = endpoint(**arguments)
            return value if returned is None or isinstance(value, Response) else json_response(value, status)

        encoding.__signature__ = signature.replace(parameters=[*parameters.values()])  # type: ignore[attr-defined]
        super().add_api_route(path, encoding, **options)


def _decoding(type: type[T]) -> Any:
    def decoded(body: RawBody) -> T:
        return decode(body, type)

    return Depends(decoded)


def _json_content(type: object) -> dict[str, object]:
    _described.append(type)
    return {"content": {"application/json": {"schema": {_PLACEHOLDER: len(_described) - 1}}}}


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
