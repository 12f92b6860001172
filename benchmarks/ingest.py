"""Ingestion against dlt's incremental merge, PostgreSQL to PostgreSQL, on a server of its own.

    python benchmarks/ingest.py [OTHER_VENV/bin/python]

The other interpreter has dlt[postgres], SQLAlchemy and psycopg. Neither side's imports are timed.
Then 200 new rows are timed, in process and on a warm Celery worker.
"""

import resource
import statistics
import subprocess
import sys
import time
from contextlib import closing, redirect_stdout
from pathlib import Path

import psycopg
from harness import seconds

from builder import Builder

sys.path.append(str(Path(__file__).parent.parent))
from tests.servers import Postgres, Redis, Worker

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
    took = time.perf_counter() - start
    assert collection.status().counts.entities == ROWS
    return took


def small_batches(source: str, builder: Builder) -> str:
    """From the request until the job is seen to have ended. A first batch warms the process and is not counted."""
    collection, times = builder.collection("shop"), []
    held = collection.status().counts.entities
    for first in range(held, held + 1200, 200):
        execute(source, ORDERS.format(first=first, last=first + 199, when="now()"))
        times.append(seconds(collection.sources.ingest))
    assert collection.status().counts.entities == held + 1200
    return f"median {statistics.median(times[1:]):.3f} s, slowest {max(times[1:]):.3f} s"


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
        settings = {"database_url": server.new_database(), "embedding_model": "none", "mirror_url": ""}
        with Builder(**settings, broker_url="") as builder:
            builder.collection("imports").sources.add("tiny", tiny)
            took = ours(source, builder, "shop")
            in_process = small_batches(source, builder)
        with (
            closing(Redis()) as redis,
            redirect_stdout(None),  # a worker prints its log as it ends
            Worker("--concurrency=1", **settings, broker_url=redis.url),
            Builder(**settings, broker_url=redis.url) as builder,
        ):
            on_worker = small_batches(source, builder)
    print(f"ingest: {took:.2f} s, {ROWS / took:,.0f} rows a second")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    print(f"200 new rows, in process: {in_process}")
    print(f"200 new rows, on a warm worker: {on_worker}")
    if peer:
        print(f"dlt: {peer:.2f} s, {ROWS / peer:,.0f} rows a second; ratio {peer / took:.2f}")


if __name__ == "__main__":
    main()
