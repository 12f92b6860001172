import json

import pytest

from builder import Builder
from builder.graph.decisions.actions import AddNode, Distinguish, Merge, Relate, SetParents
from builder.store.coverage import Coverage, Share
from tests.graphs import add


@pytest.fixture
def local():
    """A collection on SQLite alone, for what does not depend on the database."""
    with Builder() as builder:
        yield builder.collection("test")


def pairs(collection):
    return [{pair.node.label, pair.into.label} for pair in collection.explore.duplicates()]


def test_the_report_counts_what_needs_a_curator(collection, cli):
    add(collection, {"a": "A pump is a machine. A heat pump is near Zorvath.", "b": "And so it is."})
    report = collection.explore.quality()
    assert (report.entities, report.classes) == (1, 3)
    assert [it.label for it in report.untyped.examples] == [it.label for it in report.isolated.examples] == ["Zorvath"]
    assert collection.explore.coverage() == Coverage(edges=Share(1, 2), chunks=Share(1, 2))
    assert "untyped entities: 1 of 1 (100%)\n  Zorvath (1 mention)" in cli("quality", "test").stdout

    collection.decisions.apply(Relate("Zorvath", "owns", "pump"))
    report = collection.explore.quality(limit=0)
    assert (report.untyped.count, report.untyped.examples, report.isolated.count) == (1, [], 0)
    collection.decisions.apply(SetParents("Zorvath", ("machine",)))
    assert json.loads(cli("quality", "test", "--json").stdout)["untyped"]["count"] == 0


@pytest.mark.parametrize(
    ("first", "second", "likely"),
    [
        ("México", "Mexico", True),
        ("Harbor Prizes", "Harbor Prize", True),
        ("University of Zorvath", "Zorvath University", True),
        ("Ada B. Whitlock", "Ada Whitlock", True),
        ("Ada Zorvathi", "Ada Zorwathi", True),
        ("HERI", "Harbor Energy Research Institute", True),
        ("공정위", "공정거래위원회", True),
        ("Ada B. Whitlock", "Ada C. Whitlock", False),
        ("Borealis Model 100", "Borealis Model 200", False),
        ("North Station", "South Station", False),
        ("Harbor Bank Tower", "Harbor Tank Tower", False),
        ("The Mill", "Mill", False),
        ("우편법", "우편대체법", False),
        ("서울", "서울대", False),
        ("국방부장관", "국토부장관", False),
    ],
)
def test_likely_duplicates(local, first, second, likely):
    for name in (first, second):
        local.decisions.apply(AddNode(name, "entity"))
    assert pairs(local) == [{first, second}] * likely


@pytest.mark.parametrize("answer", [Merge, Distinguish])
def test_a_pair_leaves_the_list_once_somebody_has_decided(local, answer):
    for name in ("México", "Mexico"):
        local.decisions.apply(AddNode(name, "entity"))
    decision = local.decisions.apply(answer("México", "Mexico"))
    assert pairs(local) == []
    local.decisions.undo(decision.id)
    assert pairs(local) == [{"México", "Mexico"}]


def test_a_class_is_the_one_to_merge_into(local):
    add(local, {"a": "We met Régent. We like Régent.", "b": "They saw Régent."})
    local.decisions.apply(AddNode("regent", "class"))
    assert [(it.node.label, it.into.label) for it in local.explore.duplicates()] == [("Régent", "regent")]
