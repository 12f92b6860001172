import io
import json
import sqlite3

import pytest
from sqlalchemy import event

from builder import InputError, NotFoundError
from builder.graph.decisions import effects
from builder.graph.decisions.actions import (
    AddNode,
    Constrain,
    Define,
    Distinguish,
    Hide,
    Merge,
    Relate,
    RemoveParent,
    Rename,
    Separate,
    SetKind,
    SetParents,
    Split,
    Unrelate,
)
from tests.graphs import add, edges, export, fresh, nodes
from tests.texts import corpus

TEXTS = {
    "a": "Northwind Thermal makes heat pumps. A pump is a machine.",
    "b": "Borealis Systems is based in Bristol.",
    "c": "The Harbor Energy Institute (HEI) is a research institute in Bristol. A valve is a device.",
}
BASED = ("Borealis Systems", "based in", "Bristol")


@pytest.fixture
def graph(local):
    add(local, TEXTS)
    return local


def parents(collection, label):
    return {parent for child, parent in edges(collection) if child == label}


def exported(collection):
    collection.decisions.export(out := io.BytesIO())
    return out.getvalue()


def is_based(collection, company="Borealis Systems"):
    return (company, "Bristol") in edges(collection, "relation")


EFFECTS = [
    (Rename("heat pumps", "thermal pump"), lambda c: nodes(c)["thermal pump"]["node"] == "heatpump"),
    (Merge("Borealis Systems", "northwindthermal"), lambda c: is_based(c, "Northwind Thermal")),
    (Separate("HEI"), lambda c: {"HEI", "Harbor Energy Institute"} <= nodes(c).keys()),
    (Split("Bristol", "Tennessee", ("b",)), lambda c: nodes(c)["Bristol (Tennessee)"]["sources"] == ["b"]),
    (Hide("pump"), lambda c: "pump" not in nodes(c) and "pump" not in parents(c, "heat pump")),
    (AddNode("sump pump", "class"), lambda c: parents(c, "sump pump") == {"pump"}),
    (SetKind("valve", "entity"), lambda c: ("valve", "device") in edges(c, "type")),
    (SetParents("heat pump", ("device", "heater")), lambda c: parents(c, "heat pump") == {"device", "heater"}),
    (RemoveParent("heat pump", "pump"), lambda c: not parents(c, "heat pump")),
    (Relate("HEI", "audits", "Bristol"), lambda c: nodes(c)["audits"]["kind"] == "property"),
    (Unrelate(*BASED), lambda c: not is_based(c)),
    (Define("pump", "Moves\n fluid."), lambda c: nodes(c)["pump"]["comment"] == "Moves fluid."),
    (Constrain("makes", ("maker",), ("device",)), lambda c: ("maker", "device") in edges(c, "declaration")),
    (Constrain("makes", range=("xsd:decimal",)), lambda c: nodes(c)["makes"]["range"] == ["xsd:decimal"]),
]


@pytest.mark.parametrize(("action", "holds"), EFFECTS, ids=[type(action).__name__ for action, _ in EFFECTS])
def test_a_decision_applies_at_once_lasts_travels_and_is_undone(graph, action, holds):
    before = export(graph)
    decision = graph.decisions.apply(action)
    assert holds(graph)
    assert (after := export(graph)) != before

    graph.remove(*TEXTS)
    add(graph, TEXTS)
    assert export(graph) == after
    graph.rebuild()
    assert export(graph) == after
    other = graph.builder.collection("other")
    other.decisions.load(exported(graph))
    add(other, TEXTS)
    assert export(other) == after

    graph.decisions.undo(decision.id)
    assert export(graph) == before


def test_a_merge_holds_through_a_new_document_and_a_rebuild_and_undo_parts_the_evidence(collection):
    add(collection, TEXTS)
    merge = collection.decisions.apply(Merge("Borealis Systems", "Northwind Thermal"))
    add(collection, later := {"d": "Borealis Systems makes valves."})
    for _ in range(2):
        assert "Borealis Systems" not in nodes(collection)
        assert nodes(collection)["Northwind Thermal"]["sources"] == ["a", "b", "d"]
        collection.rebuild()
    collection.decisions.undo(merge.id)
    assert nodes(collection)["Borealis Systems"]["sources"] == ["b", "d"]
    assert export(collection) == export(fresh(collection.builder, TEXTS | later))


def test_a_hidden_node_stays_hidden_and_leaves_no_orphan_rows(collection):
    add(collection, TEXTS)
    hide = collection.decisions.apply(Hide("Bristol"))
    add(collection, {"d": "Northwind Thermal is based in Bristol."})
    assert b"ristol" not in export(collection)
    collection.remove(*TEXTS, "d")
    collection.decisions.undo(hide.id)
    with collection.database.read() as connection:
        for table in ("evidence", "names", "links", "claims", "wishes", "edges"):
            assert connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() == 0, table


def test_hiding_covers_an_abbreviation_but_not_a_full_name_that_comes_later(graph):
    add(graph, {"d": "HEI tests valves. ZRI tests pumps."})
    for name in ("HEI", "ZRI"):
        graph.decisions.apply(Hide(name))
    add(graph, {"c": "The Zorvath Research Institute (ZRI) is in Bristol."})
    assert "Zorvath Research Institute" in nodes(graph)
    assert not {"HEI", "ZRI"} & nodes(graph).keys()


def test_setting_again_replaces_and_undo_works_in_any_order(graph):
    first, second, third = (graph.decisions.apply(SetParents("valve", (it,))) for it in ("tap", "gate", "port"))
    for undone, left in ((second, "port"), (third, "tap"), (first, "device")):
        graph.decisions.undo(undone.id)
        assert parents(graph, "valve") == {left}

    graph.decisions.apply(Constrain("makes", ("maker",), ("device",)))
    later = graph.decisions.apply(Constrain("makes", range=("machine",)))
    assert [nodes(graph)["makes"][part] for part in ("domain", "range")] == [["maker"], ["machine"]]
    graph.decisions.undo(later.id)
    assert nodes(graph)["makes"]["range"] == ["device"]


@pytest.mark.parametrize(
    ("removal", "addition"), [(Unrelate(*BASED), Relate(*BASED)), (Hide("Bristol"), AddNode("Bristol", "entity"))]
)
def test_the_last_of_removing_and_adding_wins(graph, removal, addition):
    made = []
    for action in (removal, addition, removal, addition):
        made.append(graph.decisions.apply(action))
        assert is_based(graph) == (action is addition)
    for undone, present in ((1, True), (3, False), (0, False), (2, True)):
        graph.decisions.undo(made[undone].id)
        assert is_based(graph) == present


def test_a_relation_removed_under_one_name_can_be_added_under_another(graph):
    graph.decisions.apply(Unrelate(*BASED))
    graph.decisions.apply(Merge("Borealis Systems", "Northwind Thermal"))
    assert not is_based(graph, "Northwind Thermal")
    graph.decisions.apply(Relate("Northwind Thermal", *BASED[1:]))
    assert is_based(graph, "Northwind Thermal")


def test_a_new_label_names_the_node_in_later_documents_and_gives_way_in_a_merge(graph):
    graph.decisions.apply(Rename("Borealis Systems", "Aurora Systems"))
    add(graph, {"d": "Aurora Systems makes valves."})
    assert nodes(graph)["Aurora Systems"]["sources"] == ["b", "d"]
    graph.decisions.apply(Merge("Aurora Systems", "Northwind Thermal"))
    assert nodes(graph)["Northwind Thermal"]["sources"] == ["a", "b", "d"]


def test_a_namesake_takes_its_relations_and_further_decisions(graph):
    graph.decisions.apply(Split("Bristol", "Tennessee", ("b",)))
    graph.decisions.apply(Define("Bristol (Tennessee)", "A twin city."))
    add(graph, {"b": "Borealis Systems is based in Bristol. It makes valves."})
    assert ("Borealis Systems", "Bristol (Tennessee)") in edges(graph, "relation")
    assert nodes(graph)["Bristol (Tennessee)"]["comment"] == "A twin city."
    assert nodes(graph)["Bristol"]["sources"] == ["c"]


def test_korean_names_are_found_however_they_are_spaced(local):
    add(local, {"a": "누리온텍은 냉각펌프를 만든다.", "b": "한빛은행은 서울에 본점을 둔 시중은행이다."})
    local.decisions.apply(SetParents("냉각 펌프", ("산업 기계",)))
    local.decisions.apply(Merge("(주)누리온 텍", "한빛 은행"))
    assert parents(local, "냉각펌프") == {"산업 기계"}
    assert nodes(local)["한빛은행"]["sources"] == ["a", "b"]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (
            SetParents("machine", ("heat pump",)),
            "cycle.*: (heat pump → pump → machine → heat pump|machine → heat pump)",
        ),
        (SetParents("machine", ("vacuum pump",)), "cycle.*vacuum pump → pump"),
        (SetParents("pump", ("pumps",)), "cycle.*pump → pump"),
        (Merge("machine", "heat pump"), "cycle.*heat pump"),
        (Merge("pump", "pumps"), "one node already"),
        (Merge("makes", "pump"), "no property is named 'pump'"),
        (Rename("nobody", "x"), "no node is named 'nobody'"),
        (Rename("pump", "valves"), "'valve' is another node"),
        (Rename("pump", " ?! "), "no letter or digit"),
        (Rename("pump", "가" * 3000), "at most 160 characters"),
        (Define("pump", "x" * 5000), "at most 4,000"),
        (Separate("pump"), "no other name is merged"),
        (Distinguish("HEI", "Harbor Energy Institute"), "one node"),
        (Split("Bristol", "band", ("a",)), "'a' does not name 'Bristol'"),
        (Split("Bristol", "band", ("z",)), "no document 'z'"),
        (Split("Bristol", "", ("b",)), "give a qualifier"),
        (AddNode("Pumps", "class"), "exists already"),
        (SetKind("pump", "property"), "bad kind decision"),
        (SetParents("pump", "device"), "bad parent decision"),
        (SetParents("pump", ("Bristol",)), "is an entity"),
        (RemoveParent("pump", "device"), "not a parent"),
        (Relate("pump", "feeds", "pumps"), "both ends"),
        (Unrelate("Bristol", "based in", "pump"), "there is no relation"),
        (Constrain("makes"), "give a domain"),
        (Constrain("makes", range=("xsd:money",)), "xsd:decimal"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(graph, action, message):
    before = export(graph)
    with pytest.raises(InputError, match=message):
        graph.decisions.apply(action)
    assert (export(graph), graph.decisions.history()) == (before, [])


def test_neither_an_undo_nor_a_change_of_kind_may_close_a_cycle(graph):
    graph.decisions.apply(SetParents("valve", ("machine",)))
    moved = graph.decisions.apply(SetParents("valve", ("device",)))
    graph.decisions.apply(SetParents("machine", ("valve",)))
    with pytest.raises(InputError, match=r"cycle.*machine → valve"):
        graph.decisions.undo(moved.id)
    graph.decisions.apply(SetKind("pump", "entity"))
    graph.decisions.apply(SetParents("pump", ("heat pump",)))
    with pytest.raises(InputError, match=r"cycle.*pump → heat pump"):
        graph.decisions.apply(SetKind("pump", "class"))


def test_the_history_keeps_who_and_when(collection):
    first = collection.decisions.apply(AddNode("pu\0mp\ud800", "class"), author="kim\0")
    second = collection.decisions.apply(Hide("pump"), author="lee")
    undone = collection.decisions.undo(second.id, author="park")
    assert collection.decisions.history() == [undone, first]
    assert collection.decisions.history(before=second.id) == [first]
    assert (first.author, first.summary, undone.author, undone.undone_by) == (
        "kim",
        "add the class pump",
        "lee",
        "park",
    )
    assert first.time <= undone.time <= undone.undone
    with pytest.raises(InputError, match="undone already, by park"):
        collection.decisions.undo(second.id)
    with pytest.raises(NotFoundError):
        collection.decisions.undo(10**30)


def test_a_rebuild_reads_the_spellings_again(graph, monkeypatch):
    graph.decisions.apply(AddNode("colour", "class"))
    name_key = effects.language.name_key
    monkeypatch.setattr(effects.language, "name_key", lambda it, proper: name_key(it, proper).replace("our", "or"))
    graph.rebuild()
    assert nodes(graph)["colour"]["node"] == "color"


def test_an_import_keeps_authors_follows_what_is_there_and_can_be_repeated(graph):
    graph.decisions.apply(Unrelate(*BASED), author="kim")
    graph.decisions.apply(Relate(*BASED), author="lee")
    other = fresh(graph.builder, TEXTS)
    other.decisions.apply(Hide("valve"))
    as_notepad_saves_it = exported(graph).decode().replace("\n", "\r\n").encode("utf-8-sig")
    assert [(it.id, it.author) for it in other.decisions.load(as_notepad_saves_it)] == [(2, "kim"), (3, "lee")]
    assert other.decisions.load(exported(graph)) == []
    assert is_based(other)
    assert "valve" not in nodes(other)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("}}", "}"),
        ('"hide","s', '"melt","s'),
        ('"hide","s', '"merge","s'),
        (':"pump"', ':"p\\u0000"'),
        ("class", "set"),
    ],
)
def test_a_damaged_file_is_refused_whole(graph, old, new):
    graph.decisions.apply(Hide("valve"))
    graph.decisions.apply(Hide("pump"))
    good, bad = exported(graph).decode().splitlines()
    other = graph.builder.collection("other")
    with pytest.raises(InputError, match="line 2"):
        other.decisions.load(f"{good}\n{bad.replace(old, new)}".encode())
    assert other.decisions.history() == []


def test_a_table_takes_decisions_and_its_rows_do_not(local, cli, tmp_path):
    with sqlite3.connect(path := tmp_path / "shop.db") as shop:
        shop.executescript(
            "CREATE TABLE client (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO client VALUES (1, 'Ada')"
        )
    shop.close()
    cli("source", "add", "test", "shop", f"sqlite:///{path}")
    cli("ingest", "test")
    local.decisions.apply(Rename("client", "customer"))
    local.decisions.apply(SetParents("customer", ("party",)))
    assert edges(local) == {("Ada", "customer"), ("customer", "party")}
    for row in ("Ada", nodes(local)["Ada"]["node"]):
        with pytest.raises(InputError, match="is a database row"):
            local.decisions.apply(Hide(row))


def test_a_merge_costs_the_same_in_a_larger_collection(local):
    def steps(collection, size):
        add(collection, TEXTS | corpus(size))
        counted = []

        def count(connection, *_):
            connection.set_progress_handler(lambda: counted.append(1), 10)

        event.listen(collection.database.engine, "checkout", count)
        collection.decisions.undo(collection.decisions.apply(Merge("Borealis Systems", "HEI")).id)
        event.remove(collection.database.engine, "checkout", count)
        return len(counted)

    small, large = steps(local, 5), steps(local.builder.collection("large"), 500)
    assert 0 < large < small * 1.2


def test_the_commands(graph, cli, tmp_path):
    for line in (
        "rename valve tap",
        "merge borealissystems northwindthermal",
        "separate HEI",
        "distinguish HEI Bristol",
        "split Bristol band c",
        "hide device",
        "add class heater",
        "kind tap entity",
        "parent tap heater machine",
        "unparent tap heater",
        "relate HEI tests pump",
        "unrelate HEI tests pump",
        "define pump Moves.",
        "constrain makes --domain maker --range machine",
        "undo 6",
    ):
        assert "decision" in cli("decide", "test", *line.split(), "--author", "kim").stdout
    assert parents(graph, "tap") == {"machine"}
    assert "hide device\tundone by kim" in cli("decisions", "test").stdout
    assert json.loads(cli("decisions", "test", "--json").stdout.splitlines()[0])["action"] == "constrain"
    assert "cycle" in cli("decide", "test", "parent", "machine", "pump", status=1).stderr

    (file := tmp_path / "decisions.jsonl").write_text(cli("decisions", "test", "--export").stdout)
    assert cli("decisions", "copy", "--import", file).stdout == "13 new decisions imported\n"
    add(copy := graph.builder.collection("copy"), TEXTS)
    assert export(copy) == export(graph)
