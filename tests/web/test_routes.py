"""The HTTP API, as a script would use it."""

import math
import re
import signal
import socket
import subprocess
from itertools import product
from pathlib import Path
from urllib.parse import quote

import httpx2
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from builder import Builder
from builder.documents import from_text
from builder.pipeline import intake
from builder.web.app import create_app
from tests.graphs import add, export, nodes
from tests.servers import ONTOBUILD, Worker, environment, until
from tests.web.conftest import serving
from tests.web.samples import TEXTS, ended, events, upload

C = "/api/collections/c"


def walk(client, path, **query):
    """Every item of a paged list."""
    page = client.get(path, params=query).json()
    return page["items"] + (walk(client, path, **query | {"after": page["next"]}) if page["next"] else [])


def reserved(holder):
    """A port of our own on which nothing listens."""
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def gauges(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(it.name, *it.labels.values()): it.value for family in families for it in family.samples}


def test_an_upload_is_built_and_its_job_can_be_followed(live, deployment):
    receipt = upload(live, TEXTS | {"보고서/empty.txt": " ", "보고서/.DS_Store": "x"})
    with live.stream("GET", f"{C}/jobs/{receipt['job']}/events") as response:
        *_, (name, job) = events(response.iter_lines())
    assert (name, job["state"], job["stages"]["read"]["errors"]) == ("job", "done", 1)
    assert [it["id"] for it in walk(live, f"{C}/documents", limit=1)] == sorted(TEXTS)
    [failed] = walk(live, f"{C}/documents", state="failed")
    assert (failed["id"], failed["problem"][:7]) == ("보고서/empty.txt", "no text")
    assert live.get(f"{C}/export").content == export(deployment.collection("c"))
    excerpt = live.get(f"{C}/documents/text", params={"id": "pumps.md", "offset": 17, "limit": 6}).json()
    assert excerpt["text"] == "😀 Acme"


def test_an_upload_is_built_by_a_worker_when_there_is_a_broker(redis, postgres):
    settings = {"database_url": postgres.new_database(), "broker_url": redis.url}
    with (
        Builder(**settings) as builder,
        serving(builder) as url,
        httpx2.Client(base_url=url, trust_env=False) as client,
    ):
        job = upload(client, TEXTS)["job"]
        assert client.get(f"{C}/jobs/{job}").json()["state"] == "queued"
        waiting = gauges(client)
        assert waiting["ontobuild_pending_chunks", "c"] == 2
        assert waiting["ontobuild_oldest_pending_seconds", "c"] > 0
        with Worker("--pool", "solo", **settings):
            assert ended(client, job)["state"] == "done"
        assert client.get(f"{C}/node", params={"id": "heat pumps"}).json()["node"]["label"] == "heat pump"


def test_the_command_sweeps_and_stops_cleanly_with_a_stream_open(deployment):
    collection = deployment.collection("c")
    intake.submit(deployment.database, collection.id, [from_text("a", TEXTS["news.txt"])], intake.Receipt())
    env = environment(database_url=deployment.settings.database_url)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([ONTOBUILD, "serve", "--port", "0"], env=env, **pipes) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx2.stream("GET", f"{url}{C}/events", timeout=60, trust_env=False) as response:
                stream = events(response.iter_lines())
                until(lambda: next(stream)[1]["collections"][0]["documents"])
                server.send_signal(signal.SIGINT)
                assert (server.wait(30), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_a_name_that_is_taken_is_never_replaced_unnoticed(client, filled):
    assert upload(client, {"news.txt": "Other news."}, replace=False)["clashes"] == ["news.txt"]
    assert filled.show("news.txt") == TEXTS["news.txt"]
    assert list(upload(client, {"news.txt": "Other news."})["replaced"]) == ["news.txt"]
    ended(client, upload(client, [("two.txt", "The first."), ("two.txt", "The second.")])["job"])
    assert filled.show("two.txt") == "The first."
    assert "already taken" in walk(client, f"{C}/documents", state="failed")[0]["problem"]


def test_remove_rebuild_and_history(client, filled):
    ended(client, client.delete(f"{C}/documents", params={"id": "news.txt"}).json()["job"])
    assert "Jane Doe" not in nodes(filled)
    before = export(filled)
    assert ended(client, client.post(f"{C}/rebuild").json()["id"])["state"] == "done"
    assert export(filled) == before
    kinds = [job["kind"] for job in walk(client, f"{C}/jobs", limit=1)]
    assert [kind for kind in kinds if "build" in kind] == ["rebuild", "build", "build"]


def test_cancel_parks_uploads_and_build_resumes_them(client, deployment, filled):
    intake.submit(deployment.database, filled.id, [from_text("late", "A fuel cell.")], intake.Receipt())
    assert [job["state"] for job in client.post(f"{C}/cancel").json()] == ["cancelled"]
    assert gauges(client)["ontobuild_documents", "c", "cancelled"] == 1
    ended(client, client.post(f"{C}/build").json()["id"])
    assert filled.show("late") == "A fuel cell."


def test_collections(client):
    assert client.put("/api/collections/법령", json={"domain": "대한민국 법률"}).json()["domain"] == "대한민국 법률"
    client.put("/api/collections/a")
    assert [it["name"] for it in walk(client, "/api/collections", limit=1)] == ["a", "법령"]
    disposition = client.get("/api/collections/법령/export?format=turtle").headers["Content-Disposition"]
    assert disposition == "attachment; filename*=UTF-8''%EB%B2%95%EB%A0%B9.ttl"
    assert client.delete("/api/collections/법령").status_code == 204
    assert client.get("/api/collections/법령").status_code == 404


def test_a_refused_request_leaves_no_new_collection(client):
    assert client.put("/api/collections/a", json={"domain": ""}).status_code == 400
    assert client.get("/api/session").json()["collections"] == []


def test_json_needs_no_content_type(client, filled):
    assert client.post(f"{C}/search", content='{"question": "pump"}').json()["evidence"]


def test_the_server_refreshes_the_index_of_a_collection_that_was_searched(deployment, filled, monkeypatch):
    deployment.collection("unsearched")
    filled.search("pump")
    refreshed = []
    monkeypatch.setattr("builder.web.server.SWEEP_SECONDS", 0.05)
    monkeypatch.setattr(type(filled.search.index), "refresh", lambda index: refreshed.append(index))
    with serving(deployment):
        until(lambda: refreshed[1:])
    assert set(refreshed) == {filled.search.index}


def test_decisions_travel_as_a_file(client, deployment, filled):
    [pair] = walk(client, f"{C}/duplicates")
    merge = {"action": "merge", "node": pair["node"]["id"], "into": pair["into"]["id"]}
    made = client.post(f"{C}/decisions", json=merge).json()
    assert "Borealis Enerqy" not in nodes(filled)
    client.post(f"{C}/glossary", files={"files": ("terms.txt", "sump pump")})
    ended(client, upload(client, TEXTS, "d")["job"], "d")
    exported = client.get(f"{C}/decisions/export").content
    assert len(client.post("/api/collections/d/decisions/import", files={"files": ("d.jsonl", exported)}).json()) == 2
    assert export(deployment.collection("d")) == export(filled)
    client.post(f"{C}/decisions/{made['id']}/undo")
    assert "Borealis Enerqy" in nodes(filled)
    assert [bool(it["undone"]) for it in walk(client, f"{C}/decisions", limit=1)] == [False, True]


def test_an_answer_is_streamed(llm, client, filled):
    response = client.post(f"{C}/answer", json={"question": "What did Acme Robotics acquire?", "synthesis": True})
    (first, result), *pieces, (last, answer) = events(response.iter_lines())
    assert (first, last, result["evidence"][0]["document"]) == ("evidence", "answer", "pumps.md")
    assert len(pieces) > 1
    assert "".join(text for _, text in pieces) == answer["text"]


def test_sources_are_ingested_and_keep_their_address_to_themselves(client, deployment, shop):
    deployment.collection("c").sources.add("shop", shop)
    ended(client, client.post(f"{C}/ingest").json()["id"])
    client.patch(f"{C}/sources/shop", json={"paused": True})
    listed = client.get(f"{C}/sources")
    assert [(it["paused"], [table["rows"] for table in it["tables"]]) for it in listed.json()] == [(True, [2, 3])]
    assert "shop.db" not in listed.text
    assert gauges(client)["ontobuild_source_lag_seconds", "c", "shop"] > 0


def test_a_metric_says_when_it_is_partial(client, deployment, shop, tmp_path):
    collection = deployment.collection("c")
    collection.sources.add("shop", shop)
    collection.sources.ingest()
    contract = '[metrics.spend]\nrequires = "Purchase"\nsum = "total"\n[sources.kiosk]\nprovides = "Purchase"\n'
    (tmp_path / "contract.toml").write_text(contract)
    collection.registry.load(tmp_path / "contract.toml")
    assert [it["name"] for it in client.get(f"{C}/metrics").json()] == ["spend"]
    answer = client.post(f"{C}/metrics/spend/answer", json={"filters": {"customer": "Ada Park"}}).json()
    assert (answer["value"], answer["complete"], answer["missing"][0]["source"]) == ("42", False, "kiosk")
    assert {it["source"] for it in client.get(f"{C}/probes").json() if it["reason"]} == {"kiosk"}
    assert "ops:spend" in client.get(f"{C}/registry").text


def test_a_mirror_that_is_down_shows_as_lag():
    with (
        socket.socket() as closed,
        Builder(mirror_url=f"http://127.0.0.1:{reserved(closed)}/ds") as builder,
        serving(builder) as url,
        httpx2.Client(base_url=url, trust_env=False) as client,
    ):
        upload(client, TEXTS)
        until(
            lambda: client.get(f"{C}/mirror").json()["error"] and gauges(client)["ontobuild_mirror_lag_versions", "c"]
        )
        assert gauges(client)["ontobuild_mirror_lag_seconds", "c"] == math.inf


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "cause"),
    [
        ("get", "/api/collections/absent", {}, 404, "no collection is named"),
        ("put", "/api/collections/a b", {}, 400, "cannot name a collection"),
        ("put", C, {"json": {"domian": "x"}}, 400, "domian"),
        ("put", C, {"json": {"domain": ""}}, 400, "1 to 100"),
        ("post", f"{C}/documents", {"json": {"path": "a.txt"}}, 400, "multipart/form-data"),
        ("post", f"{C}/documents", {"data": {"files": "a.txt"}}, 400, "named files"),
        ("get", f"{C}/documents?limit=100000", {}, 400, "limit"),
        ("get", f"{C}/documents/text?id=%00", {}, 404, "no document"),
        ("delete", f"{C}/documents", {}, 400, "id"),
        ("get", f"{C}/jobs/{10**30}", {}, 400, "job"),
        ("get", f"{C}/jobs/99/events", {}, 404, "no job"),
        ("get", f"{C}/node?id=%00", {}, 404, "no node"),
        ("get", f"{C}/tree?root=Jane Doe", {}, 400, "not a class"),
        ("get", f"{C}/export?format=csv", {}, 400, "turtle"),
        ("post", f"{C}/decisions", {"content": "[" * 100_000}, 400, "bad request body"),
        (
            "post",
            f"{C}/decisions",
            {"json": {"action": "parent", "node": "pump", "parents": ["heat pump"]}},
            400,
            "cycle",
        ),
        ("post", f"{C}/search", {"json": {"question": "pump", "channels": ["magic"]}}, 400, "channels"),
        ("post", f"{C}/answer", {"json": {"question": "pump", "synthesis": True}}, 400, "ONTOBUILD_LLM_URL"),
        ("post", f"{C}/ingest", {}, 404, "no source"),
    ],
)
def test_a_bad_request_gets_its_cause(client, filled, method, path, options, status, cause):
    response = client.request(method, path, **options)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_no_odd_parameter_breaks_a_route(builder):
    add(builder.collection("c"), TEXTS)
    client = TestClient(create_app(builder), base_url="http://127.0.0.1")
    usual = {"collection": "c", "id": "pump", "kind": "type", "query": "ASK {}", "job": 1, "decision": 1}
    tried = 0
    for path, methods in client.get("/api/openapi.json").json()["paths"].items():
        for method, operation in methods.items() if not path.endswith("events") else ():
            parameters = operation.get("parameters", [])
            given = {it["name"]: usual.get(it["name"], "pump") for it in parameters if it.get("required")}
            for odd, value in product(parameters, ("\0", "-1", 2**31, 10**30, "nan", "%_\\'")):
                sent = given | {odd["name"]: value}
                url = path.format_map({name: quote(str(it)) for name, it in sent.items()})
                assert client.request(method, url, params=sent).status_code < 500, (method, url, sent)
                tried += 1
    assert tried > 500


def test_openapi_is_whole_and_the_manual_lists_its_routes(client):
    response = client.get("/api/openapi.json")
    document = response.json()
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) <= document["components"]["schemas"].keys()
    assert "x-type" not in response.text
    manual = (Path(__file__).parents[2] / "docs" / "http.md").read_text()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            shown = path.replace("/api/collections/{collection}", "C")
            assert operation["tags"] == ["agents"] or f"`{method.upper()} {shown}`" in manual
