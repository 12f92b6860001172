"""Rows among the rest of the graph."""

from builder.language import name_key
from builder.store.view import Edge, Support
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
        assert view.largest_classes(2) == [("customer", 2), ("order", 2)]
        assert [edge.subject for edge in view.incoming([SAM])] == ["r:shop:customers:2", ORDER]
        assert len(view.incoming([SAM], ["relation"], 1)) == len(view.incoming(["order"], ["type"], 1)) == 1
        assert view.incoming([TAG]) == [tagged]
        assert view.support(tagged) == [Support("database", "shop.order_tags")]
        assert view.support(Edge(ORDER, "type", "", "order")) == [Support("database", ORDER)]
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
