import threading
from contextlib import contextmanager

import httpx
import pytest
from fastapi.testclient import TestClient

from builder import Builder
from builder.web.app import create_app
from builder.web.server import Server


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
    with serving(deployment) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as opened:
        yield opened
