"""Tokens, hosts, origins and size limits."""

import re

import pytest
from fastapi.testclient import TestClient

from builder import InputError, NotFoundError
from builder.api.tokens import Tokens
from builder.web.app import create_app
from builder.web.server import Server
from tests.web.samples import bearer, events, upload

OPEN = {"/health"}
READING_POSTS = {"search", "answer", "graph", "sparql", "ask", "eval", "ontology"}


def routes(client):
    """Every route that the server describes, aimed at the collection `c`."""
    paths = client.get("/api/openapi.json").json()["paths"]
    found = [(method, path) for path, methods in paths.items() for method in methods if path not in OPEN]
    assert len(found) > 40
    return [(method, re.sub(r"\{\w+\}", "1", path.replace("{collection}", "c"))) for method, path in found]


def statuses(client, chosen, headers):
    return {route: client.request(*route, headers=headers).status_code for route in chosen}


@pytest.fixture
def tokens(deployment):
    return Tokens(deployment)


def test_no_route_answers_without_a_live_token(client, filled, tokens):
    secret = tokens.create("gone", None, writes=True)
    tokens.revoke("gone")
    every = routes(client)
    for headers in ({}, bearer(secret), bearer("guess"), {"Authorization": "Basic YTpi"}):
        assert statuses(client, every, headers) == dict.fromkeys(every, 401)
    assert client.get("/health").json() == {"status": "ok"}


def test_no_route_gives_another_collection(client, deployment, filled, tokens):
    deployment.collection("mine")
    headers = bearer(tokens.create("ana", ["mine"], writes=True))
    scoped = [route for route in routes(client) if "/collections/c" in route[1]]
    assert statuses(client, scoped, headers) == dict.fromkeys(scoped, 403)
    assert client.get("/api/collections/absent", headers=headers).status_code == 403
    assert [it["name"] for it in client.get("/api/collections", headers=headers).json()["items"]] == ["mine"]
    assert set(re.findall(r'collection="(\w+)"', client.get("/metrics", headers=headers).text)) == {"mine"}


def test_a_read_only_token_changes_nothing(client, filled, tokens):
    headers = bearer(tokens.create("reader", ["c"]))
    changing = [it for it in routes(client) if it[0] != "get" and it[1].rpartition("/")[2] not in READING_POSTS]
    assert statuses(client, changing, headers) == dict.fromkeys(changing, 403)
    assert client.post("/api/collections/c/search", json={"question": "pump"}, headers=headers).json()["evidence"]


def test_a_decision_is_by_the_tokens_holder(client, filled, tokens):
    headers = bearer(tokens.create("김민지", ["c"], writes=True))
    made = client.post("/api/collections/c/decisions", json={"action": "hide", "node": "water"}, headers=headers)
    assert made.json()["author"] == "김민지"


def test_revoking_ends_an_open_stream(live, filled, tokens):
    with live.stream("GET", "/api/collections/c/events", headers=bearer(tokens.create("ana", ["c"]))) as response:
        stream = events(response.iter_lines())
        assert next(stream)[0] == "status"
        tokens.revoke("ana")
        assert list(stream)[-1] == ("error", {"error": "the token is unknown or has been revoked"})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8700", "Origin": "http://localhost:8700", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8700"}, 200),
        ({"Host": "rebound.example:8700"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"X-Forwarded-For": "203.0.113.9"}, 401),
    ],
)
def test_a_private_server_checks_who_asks(client, headers, status):
    assert client.get("/api/collections", headers=headers).status_code == status


def test_a_link_from_another_site_opens_the_console(client):
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("options", [{"loopback": None}, {"allowed_hosts": ["https://Graph.example:8443/"]}])
def test_a_server_that_others_reach_needs_a_token_from_the_start(deployment, tokens, options):
    client = TestClient(create_app(deployment, **options), base_url="https://graph.example:8443")
    assert client.get("/api/collections").status_code == 401
    headers = bearer(tokens.create("ana", None))
    assert client.get("/api/collections", headers=headers | {"Origin": "https://graph.example:8443"}).status_code == 200
    assert client.get("/api/collections", headers=headers | {"Origin": "https://other.example"}).status_code == 403


def test_a_port_in_use_is_explained(deployment, live):
    with pytest.raises(InputError, match="choose another --host or --port"):
        Server(deployment, "127.0.0.1", live.base_url.port)


def test_an_oversized_body_is_refused(client, filled):
    response = client.post("/api/collections/c/search", json={"question": "x" * 2_000_000})
    assert (response.status_code, "1 MB" in response.json()["error"]) == (413, True)
    assert upload(client, {"large.txt": " " * 2_000_000})["queued"] == ["large.txt"]
    claimed = {"Content-Length": str(1 << 30), "Content-Type": "multipart/form-data; boundary=b"}
    assert client.post("/api/collections/c/documents", content=b"--b--", headers=claimed).status_code == 413


def test_a_file_name_is_never_opened_as_a_path(client, filled, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("classified word")
    for route in ("documents", "glossary"):
        client.post(f"/api/collections/c/{route}", files={"files": (str(secret), b"harmless term")})
    filled.build()
    assert client.get("/api/collections/c/nodes", params={"q": "harmless"}).json()
    assert not client.get("/api/collections/c/nodes", params={"q": "classified"}).json()
    assert client.get("/console/%2e%2e/app.py").status_code == 404


def test_tokens_on_both_databases(builder):
    tokens = Tokens(builder)
    secret = tokens.create("ana", ["b", "a"], writes=True)
    assert (tokens.check(secret).collections, tokens.check(secret + "x")) == (("a", "b"), None)
    with pytest.raises(InputError, match="already named"):
        tokens.create("ana", None)
    tokens.revoke("ana")
    with pytest.raises(NotFoundError):
        tokens.revoke("ana")
    assert tokens.check(tokens.create("ana", None)).covers("any")
    assert tokens.check(secret) is None


def test_token_commands(cli, deployment, tmp_path):
    assert "or pass --all" in cli("token", "create", "ana", status=2).output
    secret = cli("token", "create", "ana", "c", "d").stdout.strip()
    assert cli("token", "list").stdout.startswith("ana\tread-only\tc, d\t")
    assert all(secret.encode() not in file.read_bytes() for file in tmp_path.glob("ontobuild.db*") if file.is_file())
    cli("token", "revoke", "ana")
    assert Tokens(deployment).check(secret) is None


def test_a_token_is_only_for_names_that_a_collection_can_have(cli, deployment):
    assert "cannot name a collection" in cli("token", "create", "ana", "reports,laws", status=1).stderr
    tokens = Tokens(deployment)
    assert not tokens.any_issued()
    assert tokens.check(tokens.create("ana", "laws")).collections == ("laws",)
