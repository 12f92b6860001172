import pytest

from builder import Builder
from tests.agent.shop import declare, open_shop


@pytest.fixture
def deployment():
    """A Builder on SQLite alone, for what adds no SQL of its own."""
    with Builder() as opened:
        yield opened


@pytest.fixture
def shop(deployment, tmp_path):
    return open_shop(deployment, tmp_path)


@pytest.fixture(scope="session")
def fixed_shop(tmp_path_factory):
    """With its contract, for tests that change nothing."""
    folder = tmp_path_factory.mktemp("shop")
    offline = dict.fromkeys(("broker_url", "mirror_url", "llm_url"), "")
    with Builder(database_url=f"sqlite:///{folder}/b.db", cache=str(folder), embedding_model="none", **offline) as it:
        collection = open_shop(it, folder)
        declare(collection, folder)
        yield collection
