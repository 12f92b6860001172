import pytest

from builder import Builder


@pytest.fixture
def local():
    """A collection on SQLite alone, for what does not depend on the database."""
    with Builder() as builder:
        yield builder.collection("test")
