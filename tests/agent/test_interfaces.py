"""The same tools from the command line, over HTTP and through a real MCP client."""

import asyncio
import json
import os
import sys

import pytest
import rdflib
from fastapi.testclient import TestClient
from mcp import Client, StdioServerParameters

from builder import Builder
from builder.api.tokens import Tokens
from builder.web.app import create_app
from tests.agent.shop import confirm, declare
from tests.llm_server import LlmServer
from tests.web.conftest import serving

CITY = "SELECT ?city { [] rdfs:label ?name; :p:city ?city }"
ADA = CITY.replace("?name", '"Ada Byrne"')
ENDPOINT = "/api/collections/shop/sparql"


@pytest.fixture
def model(monkeypatch):
    with LlmServer(lambda request: "{}" if "response_format" in request else ADA) as llm:
        monkeypatch.setenv("ONTOBUILD_LLM_URL", llm.url)
        monkeypatch.setenv("ONTOBUILD_LLM_MODEL", "scripted")
        yield llm


@pytest.fixture
def plant(deployment, tmp_path):
    confirm(deployment.collection("plant"), tmp_path, ["pump", "heat pump"])


def client_of(builder, **options):
    return TestClient(create_app(builder), base_url="http://127.0.0.1:8700", **options)


def test_commands(shop, plant, cli, model, tmp_path):
    assert cli("ontology", "heat pump").stdout.startswith("class :heatpump")
    assert ":p:price xsd:decimal" in cli("ontology", "shop", "order", "--describe").stdout
    assert cli("sparql", "shop", CITY, "--text", "name=Zoë").stdout == "city\nGent\n"
    assert cli("sparql", "shop", "ASK { [] a ?c }", "--term", "c=:order").stdout == "answer\ntrue\n"
    assert "not one term" in cli("sparql", "shop", CITY, "--term", "name=1, 2", status=1).stderr
    assert "first 2 rows" in cli("sparql", "shop", CITY, "--limit", 2, "--format", "csv").stderr
    assert "read-only" in cli("sparql", "shop", "CLEAR ALL", status=1).stderr
    asked = cli("ask", "In which city is Ada Byrne?")
    assert asked.stdout == f"Cork\n\n{ADA}\n" and "slice" in asked.stderr
    (tmp_path / "q.rq").write_bytes(f"\ufeff# Ada\r\n{ADA}\r\n".encode())
    id = cli("example", "add", "shop", "Where is Ada?", "--file", tmp_path / "q.rq").stdout.strip()
    assert cli("example", "list", "shop", "--near", "Ada").stdout.startswith(f"{id}\tWhere is Ada?")
    cli("example", "remove", "shop", id)
    assert cli("example", "list", "shop").stdout == ""


@pytest.mark.parametrize(("method", "format"), [("GET", "xml"), ("POST", "json"), ("POST_FORM", "xml")])
def test_a_standard_client_reads_the_endpoint(deployment, shop, method, format):
    from rdflib.plugins.stores.sparqlconnector import SPARQLConnector

    with serving(deployment) as url:
        endpoint = SPARQLConnector(url.rstrip("/") + ENDPOINT, returnFormat=format, method=method)
        result = endpoint.query('SELECT ?city ?none (0.10 AS ?n) { [] rdfs:label "김민준"; :p:city ?city }')
        assert list(result) == [(rdflib.Literal("서울"), None, rdflib.Literal("0.1", datatype=rdflib.XSD.decimal))]
        assert endpoint.query("ASK { [] a :order }").askAnswer is True


def test_the_protocol(fixed_shop):
    client = client_of(fixed_shop.builder)

    def get(query, accept="*/*", **more):
        return client.get(ENDPOINT, params={"query": query, **more}, headers={"Accept": accept})

    assert get(ADA).json()["results"]["bindings"] == [{"city": {"type": "literal", "value": "Cork"}}]
    assert get(ADA, "application/json;q=0.2, text/csv").text == "city\r\nCork\r\n"
    assert get("DESCRIBE :order").headers["content-type"].startswith("text/turtle")
    assert [get(CITY, limit=limit).headers["x-truncated"] for limit in (1, 100)] == ["true", "false"]
    assert "Only the first 1 rows" in get(CITY, limit=1).headers["x-warnings"]
    bound = client.post(ENDPOINT, json={"query": CITY, "parameters": {"name": "Zoë"}}).json()
    assert bound["rows"] == [[{"type": "literal", "value": "Gent"}]]
    refused = [
        get(ADA, "image/png"),
        get("ASK {"),
        get(ADA, **{"default-graph-uri": "urn:x"}),
        get(ADA, timeout="nan"),
        client.post(ENDPOINT, data={"update": "DROP ALL"}),
        client.post(ENDPOINT, content=b"\xff", headers={"Content-Type": "application/sparql-query"}),
        client.post(ENDPOINT, content=ADA, headers={"Content-Type": "text/plain"}),
    ]
    assert [response.status_code for response in refused] == [406, 400, 400, 400, 400, 400, 415]


def test_routes_reach_only_what_the_token_covers(shop, plant, model):
    with Builder() as builder:
        reader, writer = (
            client_of(
                builder, headers={"Authorization": f"Bearer {Tokens(builder).create(name, among, writes=writes)}"}
            )
            for name, among, writes in (("reader", ["shop"], False), ("writer", None, True))
        )
        slices = [it.get("/api/ontology", params={"term": "heat pump"}).json() for it in (reader, writer)]
        assert [it["collection"] for it in slices] == ["shop", "plant"]
        assert [it["collection"] for it in reader.get("/api/routes", params={"question": "pump"}).json()] == ["shop"]
        assert ":p:price" in reader.get("/api/collections/shop/ontology/class", params={"iri": ":order"}).json()["text"]
        assert reader.post("/api/ask", json={"question": "heat pump"}).json()["text"] == "Cork"
        example, path = {"question": "Where?", "query": ADA}, "/api/collections/shop/examples"
        assert reader.post(path, json=example).status_code == 403
        saved = writer.post(path, json=example).json()
        assert saved["author"] == "writer" and reader.get(path).json() == [saved]
        golden = {"cases": [{"question": "Where?", "text": "Cork"}], "direct": True}
        assert reader.post("/api/collections/shop/eval", json=golden).json()["passed"]
        golden["cases"][0]["collection"] = "plant"
        assert reader.post("/api/collections/shop/eval", json=golden).status_code == 404
        assert writer.delete(f"{path}/{saved['id']}").status_code == 204
        assert "/api/collections/{collection}/ask" in writer.get("/api/openapi.json").json()["paths"]


def test_a_real_mcp_client(shop, plant, model, tmp_path):
    declare(shop, tmp_path)
    shop.add_text("kettles.txt", "Kettles boil water.")
    shop.agent.save_example("Where is Ada?", ADA)
    arguments = ["-c", "from builder.cli import main; main()", "mcp", "shop"]
    calls = [
        ("collections", {}, '[{"collection":"shop","metrics":[{"name":"total_spend"'),
        ("search_ontology", {"term": "spend"}, "metric ops:total_spend"),
        ("describe_class", {"iri": ":order"}, ":p:price xsd:decimal"),
        ("sparql", {"query": CITY, "texts": {"name": "Zoë"}}, '"rows":[["Gent"]]'),
        ("examples", {"question": "Ada"}, "Where is Ada?"),
        ("metric", {"name": "total_spend", "filters": {"customer": 1}}, '"value":"0.30","complete":true'),
        ("search", {"question": "What boils?"}, "kettles.txt"),
        ("ask", {"question": "Which city?"}, '"text":"Cork"'),
        ("eval", {"cases": [{"question": "Where is Ada?", "text": "Cork"}]}, '{"passed":true'),
    ]
    refused = [
        ("sparql", {"query": "DROP ALL"}, "read-only"),
        ("sparql", {"query": CITY, "limit": -1}, "limit is a whole number from 1"),
        ("describe_class", {"iri": ":order", "budget": 10**30}, "budget is a whole number from 50"),
        ("search", {"question": "What boils?", "evidence": -1}, "not -1"),
        ("search_ontology", {"term": "pump", "collection": "plant"}, "name one of these collections: shop"),
        ("eval", {"cases": [{"question": "?", "text": "x", "collection": "plant"}]}, "not among"),
    ]

    async def talk():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, given) for name, given, _ in calls + refused]

    tools, results = asyncio.run(talk())
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {name for name, *_ in calls}
    assert [result.is_error for result in results] == [False] * len(calls) + [True] * len(refused)
    for (_, _, expected), result in zip(calls + refused, results, strict=True):
        assert expected in result.content[0].text
    assert json.loads(results[3].content[0].text)["truncated"] is False
