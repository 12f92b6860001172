"""No row is lost, none is read needlessly, and a broken source deletes nothing."""

import random
import time
from pathlib import Path

import pytest
from sqlalchemy import event

from builder import Builder, InputError, UnavailableError
from builder.pipeline import ingest
from builder.sources import scanning
from builder.sources.reader import Reader
from builder.store import changes
from builder.store.row_writer import RowWriter
from tests import graphs
from tests.servers import Worker, until
from tests.sources.databases import SHOP, SHOP_ROWS, assert_counts_are_exact, change_at_random, relations, rows

EVENTS = "CREATE TABLE events (id INTEGER PRIMARY KEY, name VARCHAR(20), updated_at TIMESTAMP NULL)"
NOON = "2024-05-01 12:00:00"


def keys(collection):
    return sorted(int(it["id"]) for it in rows(collection).values())


def events(source, ids, when=NOON):
    return source.insert("events", [(key, f"Event {key}", when) for key in ids])


@pytest.mark.parametrize("engine", ["postgres", "mariadb"])
@pytest.mark.parametrize("watermark", ["updated_at", "id"])
def test_a_transaction_that_commits_behind_the_watermark_is_not_lost(new_source, local, large, engine, watermark):
    source = events(new_source(engine).run(EVENTS), [1])
    with source.engine.begin() as slow:
        slow.exec_driver_sql("INSERT INTO events VALUES (2, 'slow', '2024-05-01 12:01:00')")
        events(source, [3, 4, 5], "2024-05-01 12:30:00").into(local, f'[tables.events]\nwatermark = "{watermark}"')
        assert keys(local) == [1, 3, 4, 5]
    local.sources.ingest()
    assert keys(local) == [1, 2, 3, 4, 5]
    assert_counts_are_exact(local)


def test_ties_nulls_and_a_date_in_the_future_hide_no_row(source, local, large):
    events(source.run(EVENTS), [0], "2037-01-01 00:00:00")
    events(source, [2, 3, 4, 5, 6]).into(local)
    first = local.sources.all()[0].tables[0]
    for ids, when in [([1], NOON), ([7, 8, 9], None), (range(10, 15), "2024-06-01 00:00:00")]:
        events(source, ids, when)
        local.sources.ingest()
        assert keys(local) == list(range(max(6, *ids) + 1))
    last = local.sources.all()[0].tables[0]
    assert (first.watermark, last.watermark, last.rows) == ("2024-05-01T12:00:00", "2024-06-01T00:00:00", 15)
    assert last.reconciled == first.reconciled


def test_what_no_watermark_shows_is_found_by_the_daily_pass(new_source, local, large, monkeypatch):
    source = events(events(new_source().run(EVENTS), [1, 2, 3], "2020-01-01 00:00:00"), [4])
    source.into(local)
    source.run("DELETE FROM events WHERE id = 1; UPDATE events SET name = 'quiet' WHERE id = 2")
    local.builder.sweep()
    assert keys(local) == [1, 2, 3, 4]
    monkeypatch.setattr(scanning, "time", lambda: time.time() + 24 * 3600)
    local.builder.sweep()
    assert (keys(local), rows(local)["events:2"][""]) == ([2, 3, 4], "quiet")


def test_a_table_with_no_watermark_is_read_in_full_by_each_ingest(shop, local, large):
    shop.into(local)
    shop.run("INSERT INTO tags VALUES ('A', 'First'); UPDATE tags SET name = 'Present' WHERE code = 'a/b'")
    local.sources.ingest()
    assert graphs.export(local) == shop.fresh(local.builder)


def test_reading_again_changes_nothing(source, local, large):
    source.run(SHOP, SHOP_ROWS).into(local)
    before = local.status().version, graphs.export(local), local.registry.triples()
    local.sources.ingest(reset_watermark=True)
    local.builder.sweep()
    assert (local.status().version, graphs.export(local), local.registry.triples()) == before


@pytest.mark.parametrize("paged", [False, True])
def test_random_changes_end_equal_to_a_fresh_ingest(source, collection, request, paged):
    if paged:
        request.getfixturevalue("large")
    generator = random.Random(f"{source.engine.name}{paged}")
    source.run(SHOP, SHOP_ROWS).into(collection)
    for _ in range(3):
        with collection.view() as view:
            version, before = (
                view.collection.version,
                {it.node.id: it for page in view.pages() for it in view.describe(page)},
            )
        change_at_random(source, generator, 25)
        collection.sources.ingest()
        assert_counts_are_exact(collection)
        with collection.view() as view:
            after = {it.node.id: it for page in view.pages() for it in view.describe(page)}
            told = changes.since(view.connection, view.collection, version).nodes
        assert {key for key in {*before, *after} if before.get(key) != after.get(key)} <= told
    if paged:
        collection.sources.ingest(reset_watermark=True)
    assert graphs.export(collection) == source.fresh(collection.builder)


def test_a_child_that_comes_before_its_parent_gets_its_edge_later(shop, local):
    shop.run("INSERT INTO orders VALUES (9, 9, 1, NULL)").into(local)
    edge = ("orders:9", "p:customer", "customers:9")
    assert edge not in relations(local)
    shop.run("INSERT INTO customers VALUES (9, 'Late', NULL, NULL)")
    local.sources.ingest()
    assert edge in relations(local)


def test_a_failure_between_pages_resumes_where_the_last_one_committed(new_source, collection, large, monkeypatch):
    collection.sources.add("shop", events(new_source().run(EVENTS), range(1, 8)).url)
    pages, put = [], RowWriter.put

    def failing(self, table, page):
        pages.append(list(page))
        result = put(self, table, page)
        if len(pages) == 3:
            raise UnavailableError("lost")
        return result

    monkeypatch.setattr(RowWriter, "put", failing)
    with pytest.raises(UnavailableError):
        collection.sources.ingest()
    assert keys(collection) == [1, 2, 3, 4]
    monkeypatch.setattr(ingest, "STEP_SECONDS", 0)
    collection.builder.sweep()
    assert (keys(collection), pages[3]) == (list(range(1, 8)), pages[2])
    assert_counts_are_exact(collection)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM events", "emptied"),
        ("DELETE FROM events WHERE id > 20", "emptied"),
        ("DROP TABLE events", "altered"),
        ("ALTER TABLE events DROP COLUMN name", "altered"),
    ],
)
def test_a_damaged_table_is_an_error_and_deletes_nothing(source, local, damage, fault):
    events(source.run(EVENTS, SHOP, SHOP_ROWS), range(1, 200)).into(local)
    source.run(damage, "INSERT INTO tags VALUES ('new', 'New')")
    with pytest.raises(UnavailableError, match=f"shop.events: {fault}"):
        local.sources.ingest(reset_watermark=True)
    found = rows(local)
    assert ("events:199" in found, "tags:new" in found, len(found)) == (True, True, 205)
    assert fault in local.sources.all()[0].errors[0]


def test_deletes_and_alterations_go_through_once_accepted(shop, local):
    shop.into(local)
    shop.run(
        "DELETE FROM order_tags; ALTER TABLE orders RENAME COLUMN price TO amount",
        "CREATE TABLE extra (id INT PRIMARY KEY)",
    )
    local.sources.change("shop")
    local.sources.ingest(allow_deletes=True)
    assert graphs.export(local) == shop.fresh(local.builder)
    shop.run("DROP TABLE order_tags")
    with pytest.raises(InputError, match="name it under `skip`"):
        local.sources.change("shop")
    local.sources.change("shop", mapping=shop.file('skip = "order_tags"\n[tables.customers]\ntemplate = "c:{id}"'))
    local.sources.ingest()
    assert graphs.export(local) == shop.fresh(local.builder, '[tables.customers]\ntemplate = "c:{id}"')
    assert_counts_are_exact(local)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("REVOKE SELECT ON events FROM {role}", "no permission"),
        ("ALTER TABLE events ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON events USING (id > 1)", "no permission"),
        ("ALTER ROLE {role} NOLOGIN", "no permission"),
        ("ALTER TABLE events ALTER id TYPE text", "altered"),
        ("ALTER TABLE events DROP CONSTRAINT events_pkey", "altered"),
    ],
)
def test_a_postgresql_source_that_hides_its_rows_deletes_nothing(new_source, local, damage, fault):
    source = events(new_source("postgres").run(EVENTS), [1, 2, 3])
    role = source.engine.url.database
    source.run(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON events TO {role}")
    local.sources.add("shop", source.url.replace("postgres@", f"{role}@"))
    local.sources.ingest()
    source.run(damage.format(role=role))
    with pytest.raises(UnavailableError, match=fault):
        local.sources.ingest()
    assert keys(local) == [1, 2, 3]


def test_an_unreachable_source_stops_no_other_and_recovers(shop, new_source, local):
    other, file = events(new_source().run(EVENTS), [1]), Path(shop.engine.url.database)
    shop.into(local)
    away = file.rename(file.with_suffix(".away"))
    with pytest.raises(UnavailableError, match="shop: unreachable"):
        other.into(local, name="other")
    assert (len(rows(local)), file.exists()) == (6, False)
    assert any("shop: unreachable" in problem for problem in local.builder.status().problems)
    away.rename(file)
    local.builder.sweep()
    assert local.builder.status().problems == []


@pytest.mark.parametrize(("second", "message"), [("1", "not unique"), ("NULL", "NULL in some rows")])
def test_a_declared_key_must_tell_rows_apart(new_source, local, second, message):
    source = new_source().run(
        f"CREATE TABLE log (n INTEGER, line TEXT); INSERT INTO log VALUES (1, 'a'), ({second}, 'b')"
    )
    with pytest.raises(UnavailableError, match=message):
        source.into(local, '[tables.log]\nkey = "n"')


def test_pause_resume_and_remove(shop, cli, database_url):
    cli("source", "add", "c", "shop", shop.url)
    cli("ingest", "c")
    cli("source", "pause", "c", "shop")
    shop.run("INSERT INTO tags VALUES ('new', 'New')")
    cli("sweep")
    assert "tags: 1 row," in cli("source", "list", "c").stdout
    cli("source", "resume", "c", "shop")
    cli("sweep")
    assert "tags: 2 rows," in cli("source", "list", "c").stdout
    assert "0 entities, 0 relations, 0 triples" in cli("source", "remove", "c", "shop").stdout
    assert cli("export", "c").stdout == ""
    assert cli("sweep").stdout == "nothing to do\n"


def test_200_new_rows_cost_the_same_whatever_the_size(new_source, collection, monkeypatch):
    monkeypatch.setattr(scanning, "SMALL_ROWS", 100)
    source, page, costs, work = new_source().run(EVENTS), Reader.page, [], []
    events(source, [0]).into(collection)

    def counted(*arguments):
        found = page(*arguments)
        work.extend(["row"] * len(found[0]))
        return found

    monkeypatch.setattr(Reader, "page", counted)
    monkeypatch.setattr("builder.pipeline.work.HEARTBEAT_SECONDS", 600)
    event.listen(collection.database.engine, "before_cursor_execute", lambda *_: work.append("query"))
    for day, size in [(10, 1000), (20, 10_000)]:
        events(source, range(size, 2 * size), f"2024-05-{day} 00:00:00")
        collection.sources.ingest()
        events(source, range(2 * size, 2 * size + 200), f"2024-05-{day} 00:01:00")
        work.clear()
        collection.sources.ingest()
        costs.append((work.count("row"), work.count("query")))
    assert costs[0] == costs[1]
    assert costs[0][0] == 200


def test_a_worker_ingests_and_then_syncs_the_registry(shop, postgres, redis):
    settings = {"database_url": postgres.new_database(), "broker_url": redis.url}
    with Builder(**settings) as builder, Worker("--concurrency=1", **settings):
        collection = builder.collection("c")
        shop.into(collection)
        assert len(rows(collection)) == 5
        until(lambda: any("wasGeneratedBy" in it.predicate.value for it in collection.registry.triples()))


def test_a_new_url_is_read_from_its_start(new_source, local, large):
    events(new_source().run(EVENTS), [1, 2]).into(local)
    local.sources.change("shop", events(new_source().run(EVENTS), [2, 3], "2020-01-01 00:00:00").url)
    local.sources.ingest()
    assert keys(local) == [2, 3]


def test_wide_rows_make_short_pages(new_source, local, monkeypatch):
    monkeypatch.setattr(scanning, "FIRST_PAGE_ROWS", 2)
    monkeypatch.setattr(scanning, "PAGE_BYTES", 5000)
    sizes, put = [], RowWriter.put
    monkeypatch.setattr(RowWriter, "put", lambda self, table, page: sizes.append(len(page)) or put(self, table, page))
    new_source().run(EVENTS).insert("events", [(key, "x" * 1000, NOON) for key in range(20)]).into(local)
    assert (sum(sizes), max(sizes)) == (20, 5)


def test_a_tie_does_not_read_a_large_overlap_again(source, local, large, monkeypatch):
    events(events(source.run(EVENTS), range(1, 9)), [9], "2024-05-01 12:00:01").into(local)
    events(source, [0], "2024-05-01 12:00:01")
    read, put = [], RowWriter.put
    monkeypatch.setattr(RowWriter, "put", lambda self, table, page: read.extend(page) or put(self, table, page))
    local.sources.ingest()
    assert read == ["r:shop:events:0", "r:shop:events:9"]
