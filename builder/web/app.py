"""The application: routes, errors, and the console's files."""

from collections.abc import Collection
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from builder import Builder
from builder.errors import BuilderError, InputError, NotFoundError
from builder.web import (
    agent,
    collections,
    decisions,
    documents,
    graph,
    jobs,
    monitoring,
    registry,
    relations,
    search,
    sources,
    sparql,
)
from builder.web.access import authenticate
from builder.web.guard import Guard, host_name
from builder.web.messages import MAX_BODY_BYTES, Problem, json_response
from builder.web.routing import with_schemas

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})

_CONSOLE = Path(__file__).with_name("console")
_ROUTES = (collections, documents, jobs, graph, search, decisions, relations, sources, registry, agent, sparql)


def create_app(builder: Builder, *, loopback: str | None = "127.0.0.1", allowed_hosts: Collection[str] = ()) -> FastAPI:
    """`loopback` is the address that the server is bound to, or None if other machines can reach it."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    public = {host_name(host) for host in allowed_hosts} - {""}
    app.state.builder, app.state.private = builder, bool(loopback) and not public
    app.state.closing = lambda: False  # tells event streams, which never end by themselves
    hosts = LOOPBACK | public | {loopback or "localhost"} if loopback or public else None
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)  # upload routes raise it
    app.add_middleware(Guard, hosts=hosts, public=public)
    for module in _ROUTES:
        app.include_router(module.router, prefix="/api", dependencies=[Depends(authenticate)])
    app.include_router(monitoring.router)
    for error in (BuilderError, HTTPException, RequestValidationError):
        app.add_exception_handler(error, _explain)

    @cache
    def described() -> dict[str, Any]:
        document = get_openapi(title="ontology-builder", version=version("ontology-builder"), routes=app.routes)
        return with_schemas(document)

    @app.get("/api/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return json_response(described())

    @app.get("/", include_in_schema=False)
    def console() -> Response:
        return FileResponse(_CONSOLE / "index.html")

    app.mount("/console", StaticFiles(directory=_CONSOLE))
    return app


def _explain(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = json_response(Problem(error.detail), error.status_code)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        status = 400
        message = "; ".join(f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors()[:5])
    else:
        status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 503
        message = str(error)
    return json_response(Problem(message.encode(errors="replace").decode()), status)
