"""Ingestion against dlt's incremental merge, PostgreSQL to PostgreSQL, on a server of its own.

    python -m benchmarks.ingest [OTHER_VENV/bin/python]

The other interpreter has dlt[postgres], SQLAlchemy and psycopg. Neither side's imports are timed.
"""

import resource
import statistics
import subprocess
import sys
import time
from contextlib import closing

import psycopg

from builder import Builder
from tests.servers import Postgres

ROWS = 200_000
SHOP = """
CREATE TABLE customers (id int PRIMARY KEY, name text, state text, updated_at timestamptz);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, item text, price numeric(10, 2),
    quantity int, updated_at timestamptz);
CREATE INDEX ON customers (updated_at, id);
CREATE INDEX ON orders (updated_at, id);
INSERT INTO customers SELECT n, 'Customer ' || n, 'S' || n % 50, now() - n * interval '1s'
FROM generate_series(1, 10000) n;
"""
ORDERS = """
INSERT INTO orders SELECT n, 1 + n % 10000, 'Item ' || n % 997, n % 9000 / 7.0, 1 + n % 5, {when}
FROM generate_series({first}, {last}) n
"""
DLT = """
import os, sys, tempfile, time
os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
import dlt
from dlt.sources.sql_database import sql_database

with tempfile.TemporaryDirectory() as folder:
    job = dlt.pipeline("shop", folder, destination=dlt.destinations.postgres(sys.argv[2]))
    began = time.perf_counter()
    shop = sql_database(sys.argv[1])
    for name in shop.resources:
        shop.resources[name].apply_hints(incremental=dlt.sources.incremental("updated_at"), write_disposition="merge")
    job.run(shop)
    print(time.perf_counter() - began)
"""


def execute(url: str, script: str) -> None:
    with psycopg.connect(url) as connection:
        connection.execute(script.encode())


def ours(source: str, builder: Builder, name: str) -> float:
    """Reflection, planning and the registry sync are included."""
    start = time.perf_counter()
    collection = builder.collection(name)
    collection.sources.add("shop", source)
    collection.sources.ingest()
    seconds = time.perf_counter() - start
    assert collection.status().counts.entities == ROWS
    return seconds


def small_batches(source: str, builder: Builder) -> list[float]:
    collection, times = builder.collection("shop"), []
    for first in range(ROWS, ROWS + 1000, 200):
        execute(source, ORDERS.format(first=first, last=first + 199, when="now()"))
        start = time.perf_counter()
        collection.sources.ingest()
        times.append(time.perf_counter() - start)
    assert collection.status().counts.entities == ROWS + 1000
    return times


def main() -> None:
    with closing(Postgres(durable=True)) as server:
        source, tiny = server.new_database(), server.new_database()
        execute(
            source, SHOP + ORDERS.format(first=1, last=ROWS - 10_000, when="now() - n * interval '1s'") + "; ANALYZE"
        )
        execute(tiny, "CREATE TABLE notes (id int PRIMARY KEY, name text)")
        peer = None
        if sys.argv[1:]:
            destination = server.new_database().replace("@", ":unused@")  # dlt insists on a password
            printed = subprocess.check_output([sys.argv[1], "-c", DLT, source, destination], text=True)
            peer = float(printed.split()[-1])
        with Builder(
            database_url=server.new_database(), embedding_model="none", broker_url="", mirror_url=""
        ) as builder:
            builder.collection("imports").sources.add("tiny", tiny)
            seconds = ours(source, builder, "shop")
            batches = small_batches(source, builder)
    print(f"ingest: {seconds:.2f} s, {ROWS / seconds:,.0f} rows a second")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    print(f"200 new rows: median {statistics.median(batches):.3f} s, slowest {max(batches):.3f} s")
    if peer:
        print(f"dlt: {peer:.2f} s, {ROWS / peer:,.0f} rows a second; ratio {peer / seconds:.2f}")


if __name__ == "__main__":
    main()
