"""A seeded soak on real servers. The long one: `make test ARGS="-k soak --faults 200"`."""

import random
import signal
import sqlite3
import threading
import time
from contextlib import ExitStack, closing, suppress
from io import BytesIO

from builder import Builder, InputError, UnavailableError
from builder.graph.decisions.actions import Hide, Merge, Rename
from builder.settings import Settings
from tests.graphs import add, export, fresh
from tests.servers import IMPATIENT, LEASE, Postgres, Worker, until
from tests.sources.servers import Gate, Sparql, triples
from tests.texts import SENTENCES, company, paragraph

MODEL = Settings().embedding_model


class Soak:
    def __init__(self, stack, redis, source):
        self.dice, self.redis, self.source, self.stack = random.Random(0), redis, source, stack
        self.postgres, self.sparql = stack.enter_context(closing(Postgres())), stack.enter_context(closing(Sparql()))
        self.gate = stack.enter_context(closing(Gate(self.sparql)))
        self.settings = {"database_url": self.postgres.url(), "broker_url": redis.url, "mirror_url": self.gate.url}
        self.settings["embedding_model"] = MODEL
        self.builder = stack.enter_context(Builder(**self.settings))
        self.collection, self.live, self.decisions = self.builder.collection("soak"), {}, []
        self.workers = [self.new_worker(), self.new_worker()]
        self.sql("CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT)")
        self.collection.sources.add("crm", f"sqlite:///{source}")
        self.restarts, self.searches, self.failed_searches = 0, 0, []

    def new_worker(self):
        return self.stack.enter_context(Worker("--concurrency=1", command=(*IMPATIENT, "worker"), **self.settings))

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.source, timeout=30)) as connection, connection:
            connection.execute(statement, values)

    def use(self):
        """What users do. It is acknowledged when the call returns, and leaves the workers busy."""
        dice = self.dice
        with suppress(InputError):  # such as a node that has since been hidden
            one, other = dice.sample(["pump", "valve", "sensor", "gas turbine", f"{company(dice.randrange(99))}"], 2)
            action = dice.choice([Merge(one, other), Hide(one), Rename(one, f"new {one}")])
            self.decisions.append(self.collection.decisions.apply(action, wait=False).id)
        if len(self.decisions) > 3:
            self.collection.decisions.undo(self.decisions.pop(dice.randrange(4)), wait=False)
        self.sql("DELETE FROM customers WHERE id = ?", dice.randrange(30))
        self.sql("INSERT OR REPLACE INTO customers VALUES (?, ?)", dice.randrange(30), company(dice.randrange(99)))
        self.collection.sources.ingest(wait=False)
        if dice.random() < 0.15:
            self.collection.rebuild(wait=False)
        if gone := dice.sample(sorted(self.live), len(self.live) // 10):
            self.collection.remove(*gone, wait=False)
        texts = {f"d{number}": paragraph(dice.randrange(3000)) for number in dice.sample(range(900), 300)}
        texts |= {f"k{dice.randrange(20)}": " ".join(dice.sample(SENTENCES, 3)) for _ in range(3)}
        add(self.collection, texts, wait=False)
        self.live = {name: text for name, text in self.live.items() if name not in gone} | texts

    def search(self, over):
        while not over.wait(0.1):
            restarts = self.restarts
            try:
                self.collection.search("Who makes heat pumps?")
                self.searches += 1
            except Exception as error:
                if not (isinstance(error, UnavailableError) and (restarts % 2 or restarts != self.restarts)):
                    self.failed_searches.append(error)

    def kill_a_worker(self):
        self.workers.pop(self.dice.randrange(2)).kill()
        self.workers.append(self.new_worker())

    def pause_a_worker(self):
        worker = self.dice.choice(self.workers)
        worker.signal(signal.SIGSTOP)
        resume = threading.Timer(2 * LEASE, worker.signal, [signal.SIGCONT])
        resume.start()
        time.sleep(1.2 * LEASE)
        self.builder.sweep(wait=False)
        resume.join()

    def restart_postgres(self):
        self.restarts += 1
        self.postgres.stop()
        self.postgres.start()
        self.restarts += 1

    def flush_redis(self):
        self.redis.flush()

    def stop_the_mirror(self):
        fate = self.dice.choice(["refuse", "lose"])
        self.gate.fate = lambda service: fate
        self.use()
        time.sleep(1)
        self.gate.fate = lambda service: "serve"

    def settle(self):
        """Sweeps, as beat would, until one finds nothing but the mirror's routine check and leaves nothing open."""
        jobs = self.builder.sweep()
        status = self.collection.status()
        quiet = all(job.kind in ("mirror", "ingest") for job in jobs) and not status.health.mirror.behind
        return quiet and all(job.state == "done" for job in status.jobs)


def test_soak(request, redis, tmp_path):
    with ExitStack() as stack:
        soak, over = Soak(stack, redis, tmp_path / "crm.db"), threading.Event()
        searcher = threading.Thread(target=soak.search, args=(over,))
        searcher.start()
        stack.callback(searcher.join)
        stack.callback(over.set)
        faults = [
            soak.kill_a_worker,
            soak.pause_a_worker,
            soak.restart_postgres,
            soak.flush_redis,
            soak.stop_the_mirror,
        ]
        for turn in range(request.config.getoption("faults")):
            if turn % len(faults) == 0:
                soak.dice.shuffle(faults)
            soak.use()
            time.sleep(soak.dice.random() * 0.6)
            faults[turn % len(faults)]()
            soak.builder.sweep(wait=False)
        until(soak.settle, 180)

        local = stack.enter_context(Builder(embedding_model=MODEL))
        expected = fresh(local, soak.live)
        expected.sources.add("crm", f"sqlite:///{soak.source}")
        expected.sources.ingest()
        soak.collection.decisions.export(decisions := BytesIO())
        expected.decisions.load(decisions.getvalue())
        assert {it.id: soak.collection.show(it.id) for it in soak.collection.documents()} == soak.live
        assert export(soak.collection) == export(expected)
        assert triples(soak.sparql.ntriples("urn:soak:graph")) == triples(export(soak.collection, "ntriples"))
        ours, theirs = (it.search("Who makes heat pumps?").evidence for it in (soak.collection, expected))
        assert [passage.document for passage in ours] == [passage.document for passage in theirs]
        assert (soak.failed_searches, soak.builder.status().problems) == ([], [])
        assert soak.searches > 0
