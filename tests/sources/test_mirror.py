"""Against a real SPARQL server. Set TEST_FUSEKI_URL to a scratch dataset to run them on Fuseki."""

import io
import random
import uuid
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import event

from builder import Builder
from builder.graph.decisions.actions import Hide, Merge
from builder.pipeline import mirror as job
from builder.rdf import mirror, server
from tests import graphs
from tests.sources.databases import assert_counts_are_exact, change_at_random
from tests.sources.servers import Gate, Sparql, triples

PUMPS = {"a.txt": "Northwind Thermal makes heat pumps.", "b.txt": "A heat pump is a machine."}
TEXTS = [
    *PUMPS.values(),
    "A pump is a machine.",
    "Sam Lee is a customer.",
    "| Product | Share |\n| --- | --- |\n| Borealis One | 1.50 |",
]


@pytest.fixture(scope="session")
def sparql():
    with closing(Sparql()) as running:
        yield running


@pytest.fixture
def gate(sparql):
    with closing(Gate(sparql)) as running:
        yield running


@pytest.fixture
def mirrored(gate):
    """Opens a collection with a name of its own, mirrored through the gate."""
    name = f"시험.{uuid.uuid4().hex[:8]}"
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Builder(**{"mirror_url": gate.url} | settings)).collection(name)


def graph(collection, part="graph"):
    return f"urn:{collection.name}:{part}"


def assert_mirrored(sparql, collection):
    assert triples(sparql.ntriples(graph(collection))) == triples(graphs.export(collection, "ntriples"))
    collection.registry.export("ntriples", out := io.BytesIO())
    assert triples(sparql.ntriples(graph(collection, "registry"))) == triples(out.getvalue())
    lag = collection.registry.mirror()
    assert (lag.behind, lag.error) == (0, "")


def test_it_is_off_by_default(local):
    graphs.add(local, PUMPS)
    assert (local.registry.mirror(), {it.kind for it in local.jobs()}) == (None, {"build"})


def test_a_server_is_filled_and_emptied_and_no_other_graph_is_touched(sparql, mirrored, shop):
    other = f"urn:other:{uuid.uuid4().hex}"
    collection = mirrored(mirror_url=sparql.url)
    sparql.put(
        other, foreign := f'<urn:ontobuild:{collection.name.replace(".", "%2E")}:heatpump> <urn:p> "x" .\n'.encode()
    )
    graphs.add(collection, PUMPS)
    shop.into(collection)
    assert_mirrored(sparql, collection)
    collection.remove(*PUMPS)
    assert_mirrored(sparql, collection)
    collection.builder.delete_collection(collection.name)
    assert [sparql.ntriples(graph(collection, it)) for it in ("graph", "registry", "mirror")] == [b""] * 3
    assert triples(sparql.ntriples(other)) == triples(foreign)


def test_users_text_stays_text(sparql, mirrored, new_source):
    collection, source = mirrored(), new_source().run("CREATE TABLE notes (code TEXT PRIMARY KEY, name TEXT)")
    source.into(collection)
    awkward = ['"} }; DROP ALL #', "\\u0022 \\\\u0041 \\U0001F600\\", "line\nbreak\r\x1f", "> <a b>", "😀 %20"]
    source.insert("notes", [(text, text) for text in awkward])
    collection.sources.ingest()
    assert_mirrored(sparql, collection)
    assert collection.status().counts.entities == len(awkward)


def test_after_random_changes_and_outages_it_equals_the_export(sparql, gate, mirrored, shop, database_url, monkeypatch):
    monkeypatch.setattr(mirror, "NODES_A_REQUEST", 5)
    monkeypatch.setattr(mirror, "TRIPLES_AN_OPERATION", 7)
    monkeypatch.setattr(mirror, "COUNTED_TRIPLES", 0)  # so that no recount can make up for a wrong delta
    monkeypatch.setattr("builder.store.view._PAGE", 8)
    monkeypatch.setattr(job, "STEP_SECONDS", 0)
    generator, collection = random.Random(database_url[0]), mirrored()
    shop.into(collection)
    for turn in range(6):
        gate.fate = lambda _: generator.choices(["serve", "refuse", "lose"], [8, 1, 1])[0]
        graphs.add(collection, {f"{generator.randrange(3)}.txt": generator.choice(TEXTS)})
        if turn == 2:
            collection.set_domain("Renamed")
        if turn == 4:
            collection.remove(collection.documents()[0].id)
        change_at_random(shop, generator, 12)
        collection.sources.ingest()
        if turn % 2:
            gate.fate = lambda _: "serve"
            collection.builder.sweep()
            assert_mirrored(sparql, collection)


def test_rows_follow_a_decision_about_their_class_or_property(sparql, mirrored, shop):
    collection = mirrored()
    shop.into(collection)
    collection.decisions.apply(Merge("Tag", "Order"))
    collection.decisions.apply(Hide("p:price"))
    assert ("Gift", "Order") in graphs.edges(collection)
    assert b"price" not in graphs.export(collection, "ntriples")
    assert_counts_are_exact(collection)
    assert_mirrored(sparql, collection)


def test_the_mirror_and_the_sparql_store_follow_a_names_link_to_its_row(sparql, mirrored, shop):
    collection, ask = mirrored(), "SELECT ?row { ?name owl:sameAs ?row }"
    shop.into(collection)
    graphs.add(collection, {"a.txt": "Sam Lee is a customer."})
    for name, links in [("Bo Quill", 1), ("Sam Lee", 0)]:
        shop.run(f"UPDATE customers SET name = '{name}' WHERE id = 2")
        collection.sources.ingest()
        assert_mirrored(sparql, collection)
        assert sparql.ntriples(graph(collection)).count(b"sameAs") == len(collection.agent.sparql(ask).rows) == links


@pytest.mark.parametrize("harm", ["wiped", "restored", "graph dropped", "registry dropped", "edited"])
def test_a_wiped_restored_or_edited_server_is_noticed_by_the_sweep(sparql, mirrored, shop, harm):
    collection = mirrored()
    shop.into(collection)
    parts = [graph(collection, part) for part in ("graph", "registry", "mirror")]
    backup = {part: sparql.ntriples(part) for part in parts}
    shop.run("UPDATE tags SET name = 'Present'")  # as many triples as before
    collection.sources.ingest()
    for part in {"wiped": parts, "graph dropped": parts[:1], "registry dropped": parts[1:2]}.get(harm, ()):
        sparql.update(f"DROP GRAPH <{part}>")
    for part in parts if harm == "restored" else ():
        sparql.put(part, backup[part])
    if harm == "edited":
        sparql.update(f"INSERT DATA {{ GRAPH <{parts[0]}> {{ <urn:a> <urn:b> 1 }} }}")
    collection.builder.sweep()
    assert_mirrored(sparql, collection)


def test_a_lost_answer_or_an_idle_sweep_reloads_nothing(sparql, gate, mirrored, shop):
    collection = mirrored()
    shop.into(collection)
    gate.requests.clear()
    collection.builder.sweep()
    assert gate.written() == b""
    gate.fate = lambda service: "lose" if service == "update" else "serve"
    graphs.add(collection, PUMPS)
    gate.fate = lambda _: "serve"
    collection.builder.sweep()
    assert_mirrored(sparql, collection)
    assert b"Sam Lee" not in gate.written()


def test_a_silent_server_is_tried_once_and_caught_up_later(sparql, gate, mirrored, monkeypatch):
    collection, gate.fate = mirrored(), lambda _: "hang"
    with monkeypatch.context() as patch:
        patch.setattr(server, "ANSWER_SECONDS", 0.3)
        for name, text in PUMPS.items():
            assert collection.add_text(name, text).failed == {}
    assert (len(gate.requests), collection.registry.mirror().behind) == (1, 2)
    assert any("does not answer" in problem for problem in collection.builder.status().problems)
    gate.fate = lambda _: "serve"
    collection.builder.sweep()
    assert_mirrored(sparql, collection)


@pytest.mark.parametrize(("scheme", "wrong"), [("Basic", "digest"), ("Digest", "basic")])
def test_basic_and_digest_auth(sparql, gate, mirrored, scheme, wrong):
    gate.auth, url = (scheme, "admin", "s3cr@t"), gate.url.replace("://", "://admin:s3cr%40t@")
    refused = mirrored(mirror_url=url, mirror_auth=wrong)
    graphs.add(refused, PUMPS)
    assert f"ONTOBUILD_MIRROR_AUTH is {scheme.lower()}" in refused.registry.mirror().error
    assert "s3cr" not in repr(refused.builder.status())
    collection = mirrored(mirror_url=url, mirror_auth=scheme.lower())
    collection.builder.sweep()
    assert_mirrored(sparql, collection)


def test_a_delta_costs_the_same_whatever_the_size(gate, mirrored, new_source, monkeypatch):
    monkeypatch.setattr("builder.pipeline.work.HEARTBEAT_SECONDS", 600)
    collection, source = mirrored(), new_source().run("CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT)")
    source.insert("parts", [(0, "Part")]).into(collection)
    costs, queries = [], []
    event.listen(collection.database.engine, "before_cursor_execute", lambda *_: queries.append(1))
    for number, size in enumerate([10, 2000]):
        source.insert("parts", [(key, "Part") for key in range(size, 2 * size)])
        collection.sources.ingest()
        source.run(f"UPDATE parts SET name = 'Part {number}' WHERE id = 0")
        mirrored(mirror_url="").sources.ingest()
        gate.requests.clear()
        queries.clear()
        collection.follow_up(wait=True)
        costs.append((len(gate.requests), gate.written().count(b"\n"), len(queries)))
    assert costs[0] == costs[1]
    assert gate.written().count(b"r:shop:parts:") == 6  # the subject to delete, and its five triples
