"""Routes for agents, and the standard SPARQL endpoint."""

import json
import re
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request, Response
from msgspec import Struct, field

from builder.api.agent import Route, route, routes
from builder.errors import InputError
from builder.query.ask.answers import Answer
from builder.query.golden.cases import Case
from builder.query.golden.run import Report
from builder.query.ontology.slices import BUDGET, Slice
from builder.query.sparql.results import ROWS, SECONDS, Table, Term
from builder.store.examples import Example
from builder.web.access import AllReadable, Caller, Readable, Writable
from builder.web.routing import RawBody, Router, decoded, json_response

router = Router(tags=["agents"])

_ONE = "/collections/{collection}"


class Question(Struct, forbid_unknown_fields=True):
    question: str


class BoundQuery(Struct, forbid_unknown_fields=True):
    query: str
    parameters: dict[str, str | int | float | bool | Term] = field(default_factory=dict)
    limit: int = ROWS
    timeout: float = SECONDS


class NewExample(Struct, forbid_unknown_fields=True):
    question: str
    query: str


class Golden(Struct, forbid_unknown_fields=True):
    cases: list[Case]
    direct: bool = False


@router.get("/routes")
def route_question(question: str, collections: AllReadable) -> list[Route]:
    """The collections that the caller may read, best first for this question."""
    return routes(collections, question)


@router.get("/ontology")
def search_any_ontology(term: str, collections: AllReadable, budget: int = BUDGET, hops: int = 2) -> Slice:
    """A slice from the collection that fits best."""
    return route(collections, term).agent.search_ontology(term, budget=budget, hops=hops)


@router.get(_ONE + "/ontology")
def search_ontology(term: str, collection: Readable, budget: int = BUDGET, hops: int = 2) -> Slice:
    """The part of the ontology that a term or question needs, within a budget of tokens."""
    return collection.agent.search_ontology(term, budget=budget, hops=hops)


@router.get(_ONE + "/ontology/class")
def describe_class(iri: str, collection: Readable, budget: int = BUDGET) -> Slice:
    """One class's neighbourhood."""
    return collection.agent.describe_class(iri, budget=budget)


@router.get(_ONE + "/sparql")
def sparql_get(
    query: str, request: Request, collection: Readable, limit: int = ROWS, timeout: float = SECONDS
) -> Response:
    """The SPARQL 1.1 Protocol's query operation. `X-Truncated: true` says that the row limit cut the result."""
    _refuse_extras(set(request.query_params))
    return _negotiated(collection.agent.sparql(query, limit=limit, timeout=timeout), request)


@router.post(_ONE + "/sparql")
def sparql_post(
    request: Request, body: RawBody, collection: Readable, limit: int = ROWS, timeout: float = SECONDS
) -> Response:
    """Takes `application/sparql-query`, a form, or JSON: `{query, parameters, limit, timeout}`."""
    sent = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if sent == "application/json":
        bound: BoundQuery = decoded(BoundQuery).dependency(body)
        return json_response(
            collection.agent.sparql(bound.query, bound.parameters, limit=bound.limit, timeout=bound.timeout)
        )
    fields = _fields(sent, body)
    _refuse_extras({*fields, *request.query_params})
    return _negotiated(collection.agent.sparql(fields.get("query", ""), limit=limit, timeout=timeout), request)


@router.get(_ONE + "/examples")
def list_examples(collection: Readable, near: str = "") -> list[Example]:
    """Verified examples: all, or the few that are nearest to a question."""
    return collection.agent.examples(near)


@router.post(_ONE + "/examples", status_code=201)
def save_example(collection: Writable, caller: Caller, new: Annotated[NewExample, decoded(NewExample)]) -> Example:
    return collection.agent.save_example(new.question, new.query, author=caller.name)


@router.delete(_ONE + "/examples/{id}")
def remove_example(collection: Writable, id: str) -> None:
    collection.agent.remove_example(id)


@router.post("/ask")
def ask_any(collections: AllReadable, asked: Annotated[Question, decoded(Question)]) -> Answer:
    """Asks the collection that fits best."""
    return route(collections, asked.question).agent.ask(asked.question)


@router.post(_ONE + "/ask")
def ask(collection: Readable, asked: Annotated[Question, decoded(Question)]) -> Answer:
    """Answers through a metric or SPARQL, with the language model. Look at `status` and `complete`."""
    return collection.agent.ask(asked.question)


@router.post(_ONE + "/eval")
def evaluate(collection: Readable, golden: Annotated[Golden, decoded(Golden)]) -> Report:
    """Runs golden questions."""
    return collection.agent.eval(golden.cases, direct=golden.direct)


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
    if names & {
        "default-graph-uri",
        "named-graph-uri",
    }:  # The protocol lets a service refuse them, but not ignore them.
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
