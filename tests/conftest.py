import os
from contextlib import closing

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from builder import Builder
from builder.cli import main
from tests.servers import Postgres, Redis

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=10, help="how many faults the soak test injects")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """No test sees the developer's settings or data."""
    for name in [name for name in os.environ if name.startswith("ONTOBUILD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ONTOBUILD_DATABASE_URL", f"sqlite:///{tmp_path}/ontobuild.db")
    monkeypatch.setenv("ONTOBUILD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ONTOBUILD_EMBEDDING_MODEL", "none")


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def redis():
    with closing(Redis()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, monkeypatch, own_settings):
    """Runs the test once on each database, which `Builder()` and `cli` then use."""
    if request.param == "postgresql":
        monkeypatch.setenv("ONTOBUILD_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return os.environ["ONTOBUILD_DATABASE_URL"]


@pytest.fixture
def builder(database_url):
    with Builder() as opened:
        yield opened


@pytest.fixture
def collection(builder):
    return builder.collection("test")


@pytest.fixture
def cli():
    """Runs `ontobuild` in this process, checks its exit status and returns the result."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
