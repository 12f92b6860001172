import sqlite3
from contextlib import closing

import pytest

from builder import Builder, InputError, NotFoundError
from builder.api.explore import MOST
from builder.graph.decisions.actions import AddNode, Merge, Relate, Rename, SetParents, Unrelate
from tests.graphs import add

PARENTS = {
    "pump": ["machine"],
    "heat pump": ["pump", "heater"],
    "heater": ["machine"],
    "Zephyr": ["heat pump", "heater"],
    "Gale": ["pump"],
    "Jane": ["person"],
}


@pytest.fixture
def diamond(collection):
    """A class that is reached two ways, and an entity that is in two classes of one family."""
    for name in PARENTS:
        collection.decisions.apply(AddNode(name, "entity" if name[0].isupper() else "class"))
    for name, parents in PARENTS.items():
        collection.decisions.apply(SetParents(name, tuple(parents)))
    return collection


def sizes(branch):
    return [(it.label, it.members, it.subclasses) for it in branch.children]


def labels(found):
    return [it.label for it in found]


def test_the_tree_counts_each_member_once_and_follows_changes(diamond, cli):
    explore = diamond.explore
    assert sizes(explore.tree()) == [("machine", 2, 3), ("person", 1, 0)]
    assert sizes(explore.tree("Machines", limit=1, offset=1)) == [("heater", 1, 1)]
    assert cli("tree", "test", "--limit", "1").stdout.splitlines() == [
        "test  (3 entities, 5 classes)",
        "├── machine  (2 entities, 3 subclasses)",
        "│   ├── pump  (2 entities, 1 subclass)",
        "│   └── … 1 more",
        "└── … 1 more",
    ]
    diamond.decisions.apply(SetParents("Gale", ("person",)))
    assert sizes(explore.tree()) == [("machine", 1, 3), ("person", 2, 0)]


def test_find_ignores_case_and_spacing_and_knows_old_names(diamond):
    diamond.decisions.apply(Rename("Gale", "100% Storm"))
    find = diamond.explore.find
    assert labels(find("PUMP")) == ["pump", "heat pump"]
    assert labels(find("heatpumps")) == ["heat pump"]
    assert labels(find("gal")) == labels(find("%")) == ["100% Storm"]
    assert find("pump", kinds=["entity"]) == find("_") == find(" \0") == []


def test_the_picture_keeps_what_is_asked_for_whatever_the_cap(diamond):
    explore = diamond.explore
    best = explore.graph(limit=3)
    assert (labels(best.nodes), len(best.edges), best.total) == (["heater", "heat pump", "pump"], 2, 8)
    kept = explore.graph(limit=1, keep=["Jane", "no such name", "gale"])
    assert (labels(kept.nodes), kept.kept) == (["Jane", "Gale"], ["jane", "gale"])
    assert labels(explore.graph(limit=9, keep=["Jane"], near=True).nodes) == ["Jane", "person"]
    assert len(explore.graph(limit=9).nodes) == 8
    around = explore.neighbours("pump", limit=2)
    assert [(it.label, it.group) for it in around.nodes] == [(it, "machine") for it in ("pump", "machine", "heat pump")]


def test_a_card_quotes_its_evidence_where_it_stands(collection):
    rows = "".join(f"| Model {number} | {'filler ' * 12}|\n" for number in range(60))
    table = f"| Product | Note |\n| --- | --- |\n{rows}| Borealis Energy | last |"
    add(collection, {"a": "😀 News.\n\nAcme Robotics acquired Borealis Energy.", "b": table})
    card = collection.explore.card("borealis energy")
    [tie] = next(it.items for it in card.ties if it.kind == "relation")
    assert (tie.outgoing, tie.other.label, tie.reasons[0].origin) == (False, "Acme Robotics", "rule")
    quotes = [reason.quote for reason in (*tie.reasons, *card.sources)]
    assert [it.text for it in quotes] == ["Acme Robotics acquired Borealis Energy.", *["Borealis Energy"] * 2]
    assert all(collection.show(it.document)[it.start : it.end] == it.text for it in quotes)
    assert collection.explore.documents("Borealis Energy") == ["a", "b"]
    assert collection.explore.documents("Borealis Energy", after="a") == ["b"]


def test_a_source_marks_the_name_and_not_a_word_that_holds_it(collection):
    text = "Indiana and Hindia are far. India is a country."
    collection.add_text("a", text)
    assert collection.explore.sources("India")[0].quote.start == text.index("India is")


def test_a_card_pages_its_edges_and_leaves_out_removed_ones(diamond):
    for target in ("Gale", "Zephyr", "heater", "machine"):
        diamond.decisions.apply(Relate("Jane", "likes", target))
    diamond.decisions.apply(Unrelate("Jane", "likes", "Gale"))
    [group] = [it for it in diamond.explore.card("Jane", limit=2).ties if it.kind == "relation"]
    rest = diamond.explore.ties("Jane", "relation", outgoing=True, offset=2, limit=1)
    assert (group.total, [it.other.label for it in (*group.items, *rest)]) == (3, ["heater", "machine", "Zephyr"])
    assert rest[0].reasons[0].origin == "person"
    diamond.decisions.apply(Merge("Gale", "Zephyr"))
    assert (diamond.explore.card("Gale").node.label, diamond.explore.card("Zephyr").merged) == ("Zephyr", ["Gale"])


def test_database_rows_are_browsed_like_any_entity(collection, tmp_path):
    with closing(sqlite3.connect(tmp_path / "band.db")) as database:
        database.executescript("""
            CREATE TABLE artist (id INTEGER PRIMARY KEY, name TEXT);
            CREATE TABLE album (id INTEGER PRIMARY KEY, title TEXT, artist_id INTEGER REFERENCES artist);
            INSERT INTO artist VALUES (1, 'The Blue Notes');
            INSERT INTO album VALUES (1, 'Live', 1), (2, 'Live', 1);
        """)
    collection.sources.add("band", f"sqlite:///{tmp_path}/band.db")
    collection.sources.ingest()
    explore = collection.explore
    assert [it.members for it in explore.tree().children] == [2, 1]
    [artist] = explore.find("notes")
    totals = {(it.kind, it.outgoing): it.total for it in explore.card(artist.id).ties}
    assert (artist.table, totals["relation", False], totals["type", True]) == ("band.artist", 2, 1)
    assert {(it.kind, it.outgoing): it.total for it in explore.card("album").ties}["type", False] == 2
    assert labels(explore.neighbours("the blue notes").nodes)[2:] == ["Live", "Live"]
    with pytest.raises(InputError, match="several database rows"):
        explore.card("Live")
    with pytest.raises(NotFoundError):
        explore.card("r:band:album:9")

    with closing(sqlite3.connect(tmp_path / "band.db")) as database, database:
        database.execute("INSERT INTO album VALUES (3, 'Encore', 1)")
    collection.sources.ingest()
    assert [it.members for it in explore.tree().children] == [3, 1]
    assert explore.neighbours(artist.id).nodes[0].connections == 4


@pytest.mark.parametrize(
    "call",
    [
        lambda it: it.tree(depth=-1),
        lambda it: it.tree(depth=5000),
        lambda it: it.find("pump", limit=-1),
        lambda it: it.find("pump", kinds=["thing"]),
        lambda it: it.card("pump", limit=10**30),
        lambda it: it.ties("pump", "sibling", outgoing=True),
        lambda it: it.ties("pump", "type", outgoing=True, offset=-1),
        lambda it: it.sources("pump", limit=2.5),
        lambda it: it.graph(limit=-1),
        lambda it: it.neighbours("pump", limit="9"),
        lambda it: it.quality(limit=-1),
        lambda it: it.duplicates(offset=-1),
    ],
)
def test_a_bad_limit_or_kind_is_refused(call):
    with Builder() as builder, pytest.raises(InputError, match=r"whole number|is one of"):
        call(builder.collection("test").explore)


@pytest.mark.parametrize("count", [0, MOST])
def test_the_least_and_the_largest_limits_work(diamond, count):
    explore = diamond.explore
    assert len(explore.tree(depth=min(count, 100), limit=count).children) == min(count, 2)
    assert len(explore.find("pump", kinds="class", limit=count)) == min(count, 2)
    assert [len(it.items) for it in explore.card("pump", limit=count).ties] == [min(count, 1)] * 3
    assert explore.ties("pump", "type", outgoing=False, offset=count, limit=count) == []
    assert explore.sources("pump", offset=count, limit=count) == explore.documents("pump", limit=count) == []
    assert len(explore.graph(limit=count, keep="Jane").nodes) == min(count + 1, 8)
    assert len(explore.neighbours("pump", limit=count).nodes) == min(count + 1, 4)
