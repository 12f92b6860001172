"""The standard SPARQL endpoint."""

import json
import re
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request, Response
from msgspec import field

from builder.errors import InputError
from builder.query.limits import ROWS, SECONDS
from builder.query.sparql.results import Table, Term
from builder.web.access import Readable
from builder.web.messages import Body, json_response
from builder.web.routing import RawBody, Router, decode

router = Router(prefix="/collections/{collection}", tags=["agents"])


class BoundQuery(Body):
    query: str
    parameters: dict[str, str | int | float | bool | Term] = field(default_factory=dict)
    limit: int = ROWS
    timeout: float = SECONDS


@router.get("/sparql")
def sparql_get(
    query: str, request: Request, collection: Readable, limit: int = ROWS, timeout: float = SECONDS
) -> Response:
    """The SPARQL 1.1 Protocol's query operation. `X-Truncated: true` says that the row limit cut the result."""
    _refuse_extras(set(request.query_params))
    return _negotiated(collection.agent.sparql(query, limit=limit, timeout=timeout), request)


@router.post("/sparql")
def sparql_post(
    request: Request, body: RawBody, collection: Readable, limit: int = ROWS, timeout: float = SECONDS
) -> Response:
    """Takes `application/sparql-query`, a form, or JSON: `{query, parameters, limit, timeout}`."""
    sent = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if sent == "application/json":
        bound = decode(body, BoundQuery)
        return json_response(
            collection.agent.sparql(bound.query, bound.parameters, limit=bound.limit, timeout=bound.timeout)
        )
    fields = _fields(sent, body)
    _refuse_extras({*fields, *request.query_params})
    return _negotiated(collection.agent.sparql(fields.get("query", ""), limit=limit, timeout=timeout), request)


def _fields(media_type: str, body: bytes) -> dict[str, str]:
    try:
        match media_type:
            case "application/sparql-query":
                return {"query": body.decode()}
            case "application/sparql-update":
                return {"update": ""}
            case "application/x-www-form-urlencoded":
                return dict(parse_qsl(body.decode(), errors="strict"))
    except UnicodeError as error:
        raise InputError("the query is not UTF-8") from error
    raise HTTPException(415, "send application/sparql-query, a form, or application/json")


def _refuse_extras(names: set[str]) -> None:
    if "update" in names:
        raise InputError("updates are not allowed: the store is read-only")
    # The protocol lets a service refuse these, but not ignore them.
    if names & {"default-graph-uri", "named-graph-uri"}:
        raise InputError("the dataset is the collection: use FROM or GRAPH in the query itself")


def _negotiated(table: Table, request: Request) -> Response:
    wanted = _preferences(request.headers.get("accept") or "*/*")

    def preference(offered: str) -> float:
        suffix = offered.rpartition("+")[2]
        ranges = (offered, f"application/{suffix}", f"{offered.partition('/')[0]}/*", "*/*")
        return next((wanted[it] for it in ranges if it in wanted), 0)

    if not preference(chosen := max(table.media_types, key=preference)):
        raise HTTPException(406, f"this query's result can be sent as {', '.join(table.media_types)}")
    headers = {"X-Truncated": str(table.truncated).lower(), "X-Version": str(table.version), "Vary": "Accept"}
    if table.warnings:  # ASCII, and short enough for any proxy
        headers["X-Warnings"] = json.dumps([it[:200] for it in table.warnings[:3]])
    return Response(table.serialise(chosen), media_type=chosen, headers=headers)


def _preferences(accept: str) -> dict[str, float]:
    wanted = {}
    for part in accept.lower().replace(" ", "").split(","):
        quality = re.search(r";q=([01](?:\.\d*)?)", part)
        wanted[part.partition(";")[0]] = float(quality[1]) if quality else 1.0
    return wanted
