"""The SPARQL store and the index of terms equal the graph after any change, at the cost of that change."""

import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyoxigraph import RdfFormat, parse

from builder import Builder
from builder.graph.decisions.actions import Define, Hide, Merge, Rename
from builder.query.sparql import pool, store
from tests.agent.shop import CONTRACT, confirm, declare, execute, names, open_shop
from tests.graphs import export

COUNT = "SELECT (COUNT(?c) AS ?n) { ?c a :customer }"
TEXTS = [
    "Norvik makes heat pumps.",
    "A heat pump is a machine.",
    "누리온텍은 냉각펌프를 만든다.",
    "Halden is a supplier. Halden sells lamps.",
]


def stored(collection):
    table = collection.agent.sparql("CONSTRUCT WHERE { ?s ?p ?o }", limit=10_000)
    return {quad.triple for quad in parse(table.serialise("application/n-triples"), RdfFormat.N_TRIPLES)}


def exported(collection):
    graph = {quad.triple for quad in parse(export(collection, "ntriples"), RdfFormat.N_TRIPLES)}
    return graph | set(collection.registry.triples())


@pytest.fixture
def loads(monkeypatch):
    """One item for each time that the whole graph is read."""
    calls, whole = [], store._load
    monkeypatch.setattr(store, "_load", lambda *given: calls.append(1) or whole(*given))
    return calls


def add_customer(shop, folder, key):
    execute(folder / "shop.db", f"INSERT INTO customer VALUES ({key}, 'Customer {key}', 'Bath')")
    shop.sources.ingest()


def test_the_store_equals_the_export_after_every_change(builder, tmp_path, loads):
    shop, chance = open_shop(builder, tmp_path), random.Random(7)

    def sql(script):
        execute(tmp_path / "shop.db", script)
        shop.sources.ingest(reset_watermark=True)

    changes = [
        *(lambda text=text: shop.add_text(chance.choice("ab"), text) for text in TEXTS),
        lambda: sql("UPDATE orders SET price = price + 0.10; DELETE FROM customer WHERE id = 7"),
        lambda: declare(shop, tmp_path),
        lambda: declare(shop, tmp_path, CONTRACT.replace("total_spend", "turnover")),
    ]
    chance.shuffle(changes)
    for change in [lambda: None, *changes, lambda: shop.remove(shop.documents()[0].id)]:
        change()
        assert stored(shop) == exported(shop)
    assert len(loads) == 1
    for change in (
        lambda: shop.decisions.apply(Merge("p:country", "p:city")),
        lambda: shop.decisions.apply(Hide("supplier")),
        lambda: shop.set_domain("가게"),
        shop.rebuild,
    ):
        change()
        assert stored(shop) == exported(shop)
    assert len(list((shop.cache / "sparql").glob("*-*"))) == 1


def test_a_names_link_to_its_row_follows_the_row(shop, tmp_path, loads):
    shop.add_text("a", "Arden is a supplier.")
    for script, linked in (
        ("", []),
        ("INSERT INTO supplier VALUES (3, 'Arden', 'Wales')", [("Wales",)]),
        ("UPDATE supplier SET name = 'Arley' WHERE id = 3", []),
    ):
        execute(tmp_path / "shop.db", script)
        shop.sources.ingest(reset_watermark=True)
        assert shop.agent.sparql("SELECT ?c { :arden owl:sameAs/:p:country ?c }").values() == linked
    assert len(loads) == 1


def test_a_new_process_starts_from_the_saved_store(shop, tmp_path, loads):
    shop.agent.sparql(COUNT)
    add_customer(shop, tmp_path, 8)
    with Builder() as other:
        assert other.collection("shop").agent.sparql(COUNT).values() == [(8,)]
    assert len(loads) == 1


def test_processes_and_threads_query_while_rows_arrive(shop, tmp_path):
    script = (
        f"import builder\nit = builder.Builder().collection('shop').agent\nfor _ in range(30): it.sparql({COUNT!r})"
    )
    others = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    with ThreadPoolExecutor(3) as threads:
        for key in range(8, 16):
            add_customer(shop, tmp_path, key)
            assert list(threads.map(lambda _: shop.agent.sparql(COUNT).values(), range(3))) == [[(key,)]] * 3
    assert [process.wait() for process in others] == [0, 0]


def test_a_restored_database_does_not_inherit_another_history(tmp_path):
    def after_adding(text):
        with Builder(database_url=f"sqlite:///{tmp_path}/live.db") as builder:
            (collection := builder.collection("c")).add_text(text, text)
            return stored(collection), exported(collection)

    with Builder(database_url=f"sqlite:///{tmp_path}/backup.db") as builder:
        builder.collection("c")
    for text in TEXTS[:2]:
        shutil.copy(tmp_path / "backup.db", tmp_path / "live.db")
        have, want = after_adding(text)
        assert have == want


def test_a_load_in_pieces_leaves_no_more_files_than_a_whole_one(shop, monkeypatch):
    def files():
        assert stored(shop) == exported(shop)
        return len(list(shop.cache.glob("sparql/*/*.sst")))

    whole = files()
    shutil.rmtree(shop.cache)
    monkeypatch.setattr(store, "_PAGES_A_LOAD", 1)
    assert files() == whole


def test_a_write_that_was_interrupted_does_not_block_the_next(shop, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt) as kept:
        patched.setattr(store, "ntriples", interrupt)
        shop.agent.sparql(COUNT)
    assert shop.agent.sparql(COUNT).values() == [(7,)] and kept.traceback


def test_a_deleted_cache_is_made_again(shop):
    shop.agent.sparql(COUNT), shop.agent.search_ontology("order")
    shutil.rmtree(shop.cache)
    assert shop.agent.sparql(COUNT).values() == [(7,)]
    assert ":order" in names(shop.agent.search_ontology("order"))


@pytest.mark.parametrize("changed", [False, True])
def test_a_damaged_cache_is_made_again_in_the_same_call(shop, tmp_path, changed):
    shop.agent.sparql(COUNT), shop.agent.search_ontology("order")
    for path in [*shop.cache.glob("sparql/*/*.sst"), *shop.cache.glob("terms/*/*/*")]:
        path.unlink()
    if changed:
        add_customer(shop, tmp_path, 8)
    pool.processes.close()
    with Builder() as other:
        agent = other.collection("shop").agent
        assert agent.sparql(COUNT).values() == [(7 + changed,)]
        assert ":order" in names(agent.search_ontology("order"))


def test_slices_follow_the_feed_and_equal_a_fresh_index(builder, tmp_path):
    shop, questions = open_shop(builder, tmp_path), ["heat pump", "vendor", "who buys things", "spend"]
    seen = []
    for change in (
        lambda: confirm(shop, tmp_path, ["pump", "heat pump"]),
        lambda: shop.decisions.apply(Rename("supplier", "Vendor")),
        lambda: shop.decisions.apply(Define("customer", "Somebody who buys things.")),
        lambda: declare(shop, tmp_path),
    ):
        question = questions[len(seen)]
        assert not shop.agent.search_ontology(question.split()[-1]).terms
        change()
        seen.append(names(shop.agent.search_ontology(question))[0])
    assert seen == [":heatpump", ":supplier", ":customer", "ops:total_spend"]
    shop.decisions.apply(Hide("heat pump"))
    followed = [shop.agent.search_ontology(question) for question in questions]
    assert ":heatpump" not in names(followed[0])
    shutil.rmtree(shop.cache)
    with Builder() as other:
        assert [other.collection("shop").agent.search_ontology(question) for question in questions] == followed
