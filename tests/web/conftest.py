import sqlite3
import threading
from contextlib import closing, contextmanager

import httpx2
import pytest
from fastapi.testclient import TestClient

from builder import Builder
from builder.documents import unpack
from builder.web.app import create_app
from builder.web.server import Server
from tests.llm_server import LlmServer
from tests.web.samples import TEXTS


@pytest.fixture
def deployment():
    """A Builder on SQLite alone: the routes add no SQL of their own."""
    with Builder() as opened:
        yield opened


@pytest.fixture
def client(deployment):
    """Calls the application in this process, as a local caller with no token."""
    with TestClient(create_app(deployment), base_url="http://127.0.0.1:8700") as opened:
        yield opened


@contextmanager
def serving(builder):
    server = Server(builder, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()


@pytest.fixture
def live(deployment):
    """A client of a real server, for streams and browsers."""
    with serving(deployment) as url, httpx2.Client(base_url=url, timeout=60, trust_env=False) as opened:
        yield opened


@pytest.fixture
def filled(deployment):
    """The collection `c`, with the sample documents built."""
    collection = deployment.collection("c")
    collection.upload(unpack((name, text.encode()) for name, text in TEXTS.items()))
    return collection


@pytest.fixture
def shop(tmp_path):
    """The URL of a small source database."""
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("""
            CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
            CREATE TABLE purchase (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, total INTEGER);
            INSERT INTO customer VALUES (1, 'Ada Park'), (2, 'Ben Cho');
            INSERT INTO purchase VALUES (1, 1, 30), (2, 1, 12), (3, 2, 5);
        """)
    return f"sqlite:///{tmp_path}/shop.db"


@pytest.fixture
def llm(monkeypatch):
    """Ask for it before `deployment`, which reads the settings."""
    with LlmServer(lambda request: "Acme Robotics acquired Borealis Energy [S1].") as server:
        monkeypatch.setenv("ONTOBUILD_LLM_URL", server.url)
        monkeypatch.setenv("ONTOBUILD_LLM_MODEL", "scripted")
        yield server
