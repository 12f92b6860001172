"""HTTP routes, on a server of their own. One that starts a job is timed until the job has ended.

A rebuild is the exception: the command times the same job, so here it is only started, and then cancelled.
"""

import json
import re
import time
from contextlib import closing
from functools import partial
from typing import NamedTuple

import httpx2
from fastapi.testclient import TestClient

from benchmarks.harness import seconds
from benchmarks.interfaces.deployment import Cases, Deployment, Times
from builder import Builder
from builder.web.app import create_app

_C = "/api/collections/c"


class Request(NamedTuple):
    line: str
    """The method and the path, in which `C` stands for the collection's."""
    json: str = ""
    file: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    @property
    def target(self) -> list[str]:
        return self.line.replace(" C", f" {_C}", 1).split(" ", 1)


CASES = Cases(
    reads=[
        Request("GET /health"),
        Request("GET /metrics"),
        Request("GET /api/openapi.json"),
        Request("GET /api/session"),
        Request("GET /api/collections"),
        Request("GET C"),
        Request("GET C/events"),
        Request("GET C/documents"),
        Request("GET C/documents/text?id=$document"),
        Request("GET C/jobs"),
        Request("GET C/jobs/$job"),
        Request("GET C/jobs/$job/events"),
        Request("GET C/tree"),
        Request("GET C/nodes?q=uni"),
        Request("GET C/node?id=$largest"),
        Request("GET C/node?id=$busiest"),
        Request("GET C/node?id=order"),
        Request("GET C/node/ties?id=$largest&kind=type&outgoing=false"),
        Request("GET C/node/sources?id=$busiest"),
        Request("GET C/node/documents?id=$busiest"),
        Request("GET C/node/neighbours?id=$largest"),
        Request("POST C/graph", '{"limit": 150}'),
        Request("POST C/graph", '{"limit": 1000}'),
        Request("POST C/search", '{"question": "$question"}'),
        Request("POST C/search", '{"question": "$korean"}'),
        Request("POST C/search", '{"question": "orders with a price over 99"}'),
        Request("POST C/answer", '{"question": "$question", "synthesis": true}'),
        Request("GET C/decisions"),
        Request("GET C/decisions/export"),
        Request("GET C/quality"),
        Request("GET C/duplicates"),
        Request("GET C/coverage"),
        Request("GET C/relations"),
        Request("GET C/relations/models"),
        Request("GET C/sources"),
        Request("GET C/probes"),
        Request("GET C/mirror"),
        Request("GET C/registry"),
        Request("GET C/metrics"),
        Request("POST C/metrics/spend/answer", "{}"),
        Request("POST C/metrics/spend/answer", '{"filters": {"customer": "Buyer 3"}}'),
        Request("GET C/ontology?term=$customers"),
        Request("GET C/ontology/class?iri=$largest"),
        Request("GET /api/ontology?term=$customers"),
        Request("GET /api/routes?question=$customers"),
        Request("GET C/sparql?query=$count"),
        Request("POST C/sparql", '{"query": "SELECT * { ?s ?p ?o }"}'),
        Request("POST C/ask", '{"question": "$customers"}'),
        Request("POST /api/ask", '{"question": "$customers"}'),
        Request("POST C/eval", '{"cases": $cases, "direct": true}'),
    ],
    writes=[
        Request("POST C/documents", file="inbox/note.md"),
        Request("POST C/ingest"),
        Request("POST C/search", '{"question": "Who founded $new Traders?"}'),
        Request("GET C/ontology?term=$new Traders"),
        Request("GET C/sparql?query=ASK { ?s ?p ?o }"),
        Request("POST C/decisions", '{"action": "merge", "node": "$new Energy", "into": "$busiest"}'),
        Request("GET C/tree?depth=2"),
        Request("POST C/graph", '{"limit": 50}'),
        Request("GET C/duplicates?limit=12"),
        Request("POST C/decisions/$decision/undo"),
        Request("POST C/decisions/import", file="decisions.jsonl"),
        Request("POST C/glossary", file="more.csv"),
        Request("POST C/examples", '{"question": "How many customers has $new?", "query": "$count"}'),
        Request("GET C/examples?near=$customers"),
        Request("DELETE C/examples/$example"),
        Request("DELETE C/documents?id=note.md"),
        Request("POST C/build"),
        Request("PATCH C/sources/shop", '{"paused": false}'),
        Request("PATCH C/relations", '{"budget": $budget}'),
        Request("POST C/relations/build"),
        Request("PUT /api/collections/$new"),
    ],
    once=[
        Request("GET C/export?format=ntriples"),
        Request("POST C/rebuild"),
        Request("POST C/cancel"),
        Request("DELETE C"),
    ],
)


def uncovered(builder: Builder) -> list[str]:
    with TestClient(create_app(builder), base_url="http://127.0.0.1") as client:
        paths = client.get("/api/openapi.json").json()["paths"]
    covered = [" ".join(case.target).partition("?")[0] for case in CASES]
    offered = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    return [it for it in offered if not any(re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", it), case) for case in covered)]


def measure(deployment: Deployment) -> Times:
    with deployment.serving() as client:
        # Under another author's name, the glossary's decision is a new one in each round.
        decision = client.get(f"{_C}/decisions/export").json() | {"author": "$new"}
        (deployment.folder / "decisions.jsonl").write_text(json.dumps(decision))
        return deployment.time(CASES, partial(_call, deployment, client))


def _call(deployment: Deployment, client: httpx2.Client, case: Request) -> float:
    method, path = map(deployment.fill, case.target)
    if case.file:
        file = deployment.folder / case.file
        request = client.build_request(method, path, files={"files": (file.name, deployment.fill(file.read_text()))})
    else:
        headers = {"Content-Type": "application/json"}
        request = client.build_request(method, path, content=deployment.fill(case.json), headers=headers)
    return seconds(partial(_send, client, request))


def _send(client: httpx2.Client, request: httpx2.Request) -> None:
    with closing(client.send(request, stream=True)) as response:
        endless = request.url.path == f"{_C}/events"
        body = next(response.iter_bytes()) if endless else response.read()
    if response.is_error or b"event: error" in body[-1000:]:
        raise RuntimeError(f"{request.method} {request.url} answered {response.status_code}: {body.decode()}")
    if response.status_code == httpx2.codes.ACCEPTED and request.url.path != f"{_C}/rebuild":
        _wait(client, response.json().get("job") or response.json()["id"])


def _wait(client: httpx2.Client, id: int) -> None:
    """Asks ever less often, so that asking takes little from a long job."""
    pause = 0.005
    while not (job := client.get(f"{_C}/jobs/{id}").json())["finished"]:
        time.sleep(pause := min(1.1 * pause, 0.25))
    if job["state"] != "done":
        raise RuntimeError(f"a job did not succeed: {job}")
