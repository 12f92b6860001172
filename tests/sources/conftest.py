import uuid
from contextlib import closing

import pytest

from builder import Builder
from builder.sources import scanning
from tests.sources.databases import SHOP, SHOP_ROWS, Source
from tests.sources.servers import MariaDB


@pytest.fixture(autouse=True)
def own_secrets(monkeypatch, tmp_path):
    monkeypatch.setattr("builder.sources.address.user_config_path", lambda name: tmp_path / "config")


@pytest.fixture(scope="session")
def mariadb():
    with closing(MariaDB()) as server:
        yield server


@pytest.fixture
def new_source(request, tmp_path):
    def make(engine="sqlite"):
        if engine == "sqlite":
            return Source(f"sqlite:///{tmp_path}/{uuid.uuid4().hex}.db", tmp_path)
        return Source(request.getfixturevalue(engine).new_database(), tmp_path)

    return make


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def source(request, new_source):
    """An empty source database, once on each engine."""
    return new_source(request.param)


@pytest.fixture
def shop(new_source):
    return new_source().run(SHOP, SHOP_ROWS)


@pytest.fixture
def local():
    """A collection on SQLite alone, for what does not depend on our own database."""
    with Builder() as builder:
        yield builder.collection("test")


@pytest.fixture
def large(monkeypatch):
    """Makes a table of a few rows go the way of a large one."""
    monkeypatch.setattr(scanning, "PAGE_ROWS", 2)
    monkeypatch.setattr(scanning, "SMALL_ROWS", 0)
