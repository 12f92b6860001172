"""Rows among the rest of the graph."""

import random
import re
from contextlib import suppress

from builder import InputError
from builder.api.explore import Explore
from builder.graph.decisions.actions import Hide, Merge, Separate, SetParents
from builder.graph.writer import writing
from builder.language import name_key
from builder.store import changes, same_as
from builder.store.elements import Edge, Support
from builder.store.provenance import Provenance
from builder.store.view import GraphView
from tests import graphs
from tests.sources.databases import assert_counts_are_exact

SAM, ORDER, TAG = "r:shop:customers:1", "r:shop:orders:1", "r:shop:tags:a%2Fb"


def test_rows_are_found_from_every_side(shop, collection):
    shop.into(collection)
    tagged = Edge(ORDER, "relation", "p:ordertags", TAG)
    with collection.view() as view:
        assert view.rows_named([name_key("sam LEE", True)]) == {"samlee": [SAM, "r:shop:customers:2"]}
        assert view.rows_starting_with("gi", 5) == [TAG]
        assert view.members("customer", 1) == ([SAM], 2)
        assert [edge.subject for edge in view.incoming([SAM])] == ["r:shop:customers:2", ORDER]
        assert len(view.incoming([SAM], ["relation"], 1)) == len(view.incoming(["order"], ["type"], 1)) == 1
        assert view.incoming([TAG]) == [tagged]
        typed = Edge(ORDER, "type", "", "order")
        reasons = {tagged: [Support("database", "shop.order_tags")], typed: [Support("database", ORDER)]}
        assert Provenance(view).supports([tagged, typed]) == reasons
        assert [(key, value.lexical) for key, value in view.values("order", "p:price")] == [(ORDER, "10.1")]
        assert view.nodes(["r:shop:order_tags:1:a%2Fb"]) == {}


def test_the_export_is_sorted_and_survives_a_rebuild(shop, collection):
    shop.into(collection)
    graphs.add(collection, {"a.txt": "Zephyr Works is a customer. Acme Tools is a supplier."})
    before, ids = graphs.export(collection), [it["node"] for it in graphs.lines(collection) if "node" in it]
    assert ids == sorted(set(ids))
    with collection.view() as view:
        assert view.members("customer", 9)[1] == 3
        assert [key for page in view.pages(after=ORDER) for key in page] == ids[ids.index(ORDER) + 1 :]
    collection.rebuild()
    assert graphs.export(collection) == before
    assert_counts_are_exact(collection)


def test_a_name_in_a_document_links_to_its_only_row_of_the_same_type(new_source, local):
    new_source().run(
        "CREATE TABLE tracks (id INTEGER PRIMARY KEY, name TEXT)",
        "CREATE TABLE artists (id INTEGER PRIMARY KEY, name TEXT)",
        "INSERT INTO tracks VALUES (1, 'Jerusalem')",
        "INSERT INTO artists VALUES (1, 'Ada Whitlock'), (2, 'Sam Lee'), (3, 'Sam Lee')",
    ).into(local)
    graphs.add(local, {"a.txt": "Jerusalem is a city. Ada Whitlock is an artist. Sam Lee is an artist."})
    named = {
        it["label"]: it.get("same_as") for it in graphs.lines(local) if it.get("kind") == "entity" and "table" not in it
    }
    assert named == {"Jerusalem": None, "Ada Whitlock": "r:shop:artists:1", "Sam Lee": None}


def linked(collection):
    """The links to rows, after checking that every format and the count agree on them."""
    assert_counts_are_exact(collection)
    listed = {it["node"]: it["same_as"] for it in graphs.lines(collection) if "same_as" in it}
    pattern = r"^<urn:ontobuild:test:(.+)> <http://www.w3.org/2002/07/owl#sameAs> <urn:ontobuild:test:(.+)> \.$"
    assert dict(re.findall(pattern, graphs.export(collection, "ntriples").decode(), re.MULTILINE)) == listed
    return listed


def test_a_link_to_a_row_follows_rows_text_and_decisions_and_followers_are_told(new_source, collection):
    source = new_source().run(
        "CREATE TABLE artists (id INTEGER PRIMARY KEY, name TEXT)",
        "INSERT INTO artists VALUES (1, 'Ada Whitlock'), (9, 'Bo Quill')",
    )
    graphs.add(
        collection, {"a.txt": "Ada Whitlock is a painter. Bo Quill is a poet.", "b.txt": "A painter is an artist."}
    )
    decide, held = collection.decisions.apply, {}

    def run(statement):
        source.run(statement)
        collection.sources.ingest()

    for step, row in [
        (lambda: source.into(collection), 1),
        (lambda: run("INSERT INTO artists VALUES (2, 'Ada Whitlock')"), None),
        (lambda: run("UPDATE artists SET name = 'Cy Other' WHERE id = 1"), 2),
        (lambda: collection.remove("b.txt"), None),
        (lambda: decide(SetParents("painter", ("artist",))), 2),
        (lambda: decide(Merge("Bo Quill", "Ada Whitlock")), None),
        (lambda: decide(Separate("Bo Quill")), 2),
        (lambda: decide(Hide("artist")), None),
        (lambda: collection.decisions.undo(4), 2),
        (collection.rebuild, 2),
        (lambda: source.into(collection, '[tables.artists]\ntemplate = "shop:artists:{id}"\nmaster = true'), 2),
        (lambda: collection.sources.remove("shop"), None),
    ]:
        version, before = collection.status().version, held
        step()
        held = linked(collection)
        assert held == ({"adawhitlock": f"r:shop:artists:{row}"} if row else {})
        with collection.view() as view:
            told = changes.since(view.connection, view.collection, version)
        assert held == before or told.everything or "adawhitlock" in told.nodes


def test_what_merged_properties_say_twice_counts_once(new_source, collection):
    source, generator = new_source(), random.Random(1)
    source.run(
        "CREATE TABLE people (id INTEGER PRIMARY KEY, home TEXT, work TEXT, boss INTEGER REFERENCES people,"
        " mentor INTEGER REFERENCES people)",
        "CREATE TABLE knows (a INTEGER REFERENCES people, b INTEGER REFERENCES people, PRIMARY KEY (a, b))",
        "INSERT INTO people VALUES (1, 'Oslo', 'Oslo', 1, 1); INSERT INTO knows VALUES (1, 1)",
    ).into(collection)
    apart = collection.status().counts
    for node, into in [("p:work", "p:home"), ("p:mentor", "p:boss"), ("p:knows", "p:boss")]:
        last = collection.decisions.apply(Merge(node, into))
        assert_counts_are_exact(collection)
    assert (apart.relations, collection.status().counts.relations) == (3, 1)
    for _ in range(12):
        key, boss, mentor, known = (generator.randint(2, 4) for _ in range(4))
        source.run(f"DELETE FROM people WHERE id = {key}; DELETE FROM knows WHERE a = {mentor} AND b = {key}")
        if generator.random() < 0.8:
            source.insert("people", [(key, "Oslo", generator.choice(["Oslo", "Rome"]), boss, mentor)])
        source.run(f"INSERT OR IGNORE INTO knows VALUES ({key}, {known})")
        collection.sources.ingest()
        assert_counts_are_exact(collection)
    collection.decisions.undo(last.id)
    assert_counts_are_exact(collection)


SAID = [
    *(
        f"{name} is a {trade}."
        for name in ("Ada Whitlock", "Bo Quill")
        for trade in ("painter", "portrait painter", "poet")
    ),
    "A painter is an artist.",
    "A poet is a writer.",
    "A writer is an artist.",
    "An artist is a painter.",
]


def test_links_to_rows_end_equal_to_a_fresh_build(new_source, local):
    source, generator, texts, seen = new_source(), random.Random(3), {}, set()
    source.run("CREATE TABLE artists (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO artists VALUES (9, 'Cy')").into(
        local
    )
    for _ in range(40):
        texts[name := f"{generator.randrange(6)}.txt"] = generator.choice(SAID)
        graphs.add(local, {name: texts[name]})
        if generator.random() < 0.3:
            label = generator.choice(["Ada Whitlock", "Bo Quill"])
            source.run(f"INSERT OR REPLACE INTO artists VALUES ({generator.randrange(2)}, '{label}')")
            local.sources.ingest()
        source.into(fresh := graphs.fresh(local.builder, texts))
        assert graphs.export(local) == graphs.export(fresh)
        seen.add(tuple(linked(local).items()))
    assert len(seen) > 2


def test_no_decision_leaves_a_link_that_would_not_be_made_afresh(new_source, local):
    new_source().run(
        "CREATE TABLE artists (id INTEGER PRIMARY KEY, name TEXT)",
        "INSERT INTO artists VALUES (1, 'Ada Whitlock'), (2, 'Bo Quill')",
    ).into(local)
    graphs.add(local, {"a.txt": "Ada Whitlock is a portrait painter. Bo Quill is a poet. A poet is a writer."})
    generator, made, seen = random.Random(2), [], set()
    classes = ["portrait painter", "painter", "poet", "writer"]
    for _ in range(40):
        one, other = generator.choice(classes), generator.choice([*classes, "artist", "artist"])
        with suppress(InputError):
            if made and generator.random() < 0.4:
                local.decisions.undo(made.pop(generator.randrange(len(made))).id)
            else:
                made.append(
                    local.decisions.apply(generator.choice([Merge(one, other), SetParents(one, (other,)), Hide(one)]))
                )
        seen.add(tuple(linked(local)))
        with writing(local.database, local.id) as writer:
            assert not same_as.update(GraphView(writer.connection, writer.collection), ["adawhitlock", "boquill"])
    assert len(seen) > 2


def test_a_deleted_row_gives_up_its_place_in_the_picture_at_once(new_source, local):
    source = new_source().run("CREATE TABLE people (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES people)")
    source.insert("people", [(key, {1: 0, 2: 0, 3: 4}.get(key)) for key in range(200)]).into(local)
    assert "r:shop:people:0" in [it.id for it in local.explore.graph(limit=2).nodes]
    source.run("DELETE FROM people WHERE id = 0")
    local.sources.ingest()
    assert local.explore.graph(limit=2) == Explore(local).graph(limit=2)
