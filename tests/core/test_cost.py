"""A change costs what it touches: counted in queries and in the database's own work, never by the clock."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
from sqlalchemy import event

from builder import Builder
from builder.graph.decisions.actions import Merge, Rename, SetParents
from tests.graphs import add
from tests.servers import until
from tests.sources.servers import Sparql
from tests.texts import company, corpus, paragraph

ROWS_READ = """
    SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE n_live_tup > 500)
         + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)
"""
OTHERS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'ontobuild'"


@contextmanager
def metered(builder, url):
    """Counts queries, and SQLite's steps or the rows that PostgreSQL read."""
    engine, spent = builder.database.engine, {"queries": 0, "work": 0}

    def count(what):
        spent[what] += 1

    def rows_read():
        engine.dispose()  # a session hands in its statistics when it ends
        if engine.dialect.name == "sqlite":
            return 0
        with psycopg.connect(url, autocommit=True) as connection:
            until(lambda: connection.execute(OTHERS).fetchone() == (0,))
            return int(connection.execute(ROWS_READ).fetchone()[0])

    hooks = {"before_cursor_execute": lambda *_: count("queries")}
    if engine.dialect.name == "sqlite":
        hooks["connect"] = lambda connection, _: connection.set_progress_handler(lambda: count("work"), 10)
    spent["work"] -= rows_read()
    for name, hook in hooks.items():
        event.listen(engine, name, hook)
    yield spent
    for name, hook in hooks.items():
        event.remove(engine, name, hook)
    spent["work"] += rows_read()


def test_no_small_change_grows_with_the_collection(database_url, tmp_path, monkeypatch):
    monkeypatch.setattr("builder.pipeline.work.HEARTBEAT_SECONDS", 60)
    monkeypatch.setattr("builder.sources.scanning.SMALL_ROWS", 0)
    crm = sqlite3.connect(tmp_path / "crm.db", isolation_level=None)
    crm.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT)")

    def customers(count):
        crm.execute("INSERT INTO customers (name) VALUES " + ", ".join(["('Sam Lee')"] * count))

    def costs(mark):
        """Each change also pays for its delta on the mirror."""
        long = [paragraph(number, 8) for number in range(mark, mark + 10)]
        add(collection, {f"long{mark}": "\n\n".join(long)})
        collection.search("heat pump")
        customers(200)
        changes = {
            "add": lambda: add(collection, corpus(2, start=mark + 20)),
            "edit": lambda: add(collection, {f"long{mark}": "\n\n".join([*long[:5], "New pumps.", *long[6:]])}),
            "remove": lambda: collection.remove(f"d{mark + 20}"),
            "merge": lambda: collection.decisions.apply(Merge(*(f"{company(mark + n)} Systems" for n in (0, 21)))),
            "ingest": collection.sources.ingest,
            "refresh": lambda: collection.search("zebra", channels=["lexical"]),
            "status": collection.status,
        }
        found = {}
        for name, change in changes.items():
            with metered(builder, database_url) as found[name]:
                change()
        return found

    with closing(crm), closing(Sparql()) as sparql, Builder(mirror_url=sparql.url) as builder:
        collection = builder.collection("c")
        collection.sources.add("crm", f"sqlite:///{tmp_path}/crm.db")
        measured = []
        for size, mark in ((600, 20_000), (6000, 21_000)):
            add(collection, corpus(size))
            customers(size)
            collection.sources.ingest()
            measured.append(costs(mark))
    small, large = measured
    grown = {
        name: (small[name], cost)
        for name, cost in large.items()
        if any(cost[of] > 1.5 * small[name][of] + 20 for of in cost)
    }
    assert grown == {}


def test_a_change_to_a_large_class_reads_its_members_only_if_it_comes_under_a_rows_class(tmp_path):
    with closing(sqlite3.connect(tmp_path / "crm.db", isolation_level=None)) as crm:
        crm.executescript(
            "CREATE TABLE artists (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO artists VALUES (1, 'Ada')"
        )
    with Builder() as builder:
        collection, measured = builder.collection("c"), []
        collection.sources.add("crm", f"sqlite:///{tmp_path}/crm.db")
        collection.sources.ingest()
        for size, trade, parent in ((100, "painter", "worker"), (1500, "poet", "writer")):
            add(collection, {f"{trade}{n}": f"{company(n)} {parent.title()}son is a {trade}." for n in range(size)})
            with collection.view() as view:
                assert view.members(trade, 1)[1] == size
            with metered(builder, url=None) as spent:
                add(collection, {trade: f"{trade.title()}s use tools. Bo Quill, a {trade}, owns Acme Ltd."})
                collection.decisions.apply(Rename(trade, f"fine {trade}"))
                collection.decisions.apply(SetParents(trade, (parent,)))
            measured.append(spent)
    small, large = measured
    assert all(large[of] <= 1.5 * small[of] + 20 for of in large), measured
