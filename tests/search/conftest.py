import pytest

from builder import Builder
from tests.graphs import add

LIBRARY = {
    "films/harbour.md": "# Silent Harbour\n\nSilent Harbour is a 1961 drama film directed by Odile Marchetti.",
    "films/orchard.md": "# Winter Orchard\n\nWinter Orchard is a 1975 comedy film directed by Pavel Dunstan.",
    "people/marchetti.md": "# Odile Marchetti\n\nOdile Marchetti was born in Trieste. She died in 1990.",
    "people/dunstan.md": "# Pavel Dunstan\n\nPavel Dunstan was born in Leeds. He died in 2001.",
    **{
        f"people/other{number}.md": f"# {name}\n\n{name} is a film director who was born in {town}."
        for number, (name, town) in enumerate(
            [("Greta Lindqvist", "Malmo"), ("Hugo Ferrand", "Lyon"), ("Ines Cardoso", "Porto"), ("Karl Vogt", "Bonn")]
        )
    },
    "ko/nuri.txt": "누리온텍은 냉각펌프를 만든다.",
    "ko/bank.txt": "한빛은행은 서울에 본점을 둔 시중은행이다. 누리온텍은 한빛은행을 인수했다.",
    "ko/more/bank.txt": "새솔은행은 부산에 본점을 둔 지방은행이다.",
}


@pytest.fixture
def embedded():
    """On SQLite only, for what no SQL of its own takes part in."""
    with Builder() as builder:
        yield builder.collection("test")


@pytest.fixture
def library(embedded):
    add(embedded, LIBRARY)
    return embedded
