"""What each small change costs in collections of several sizes: real text first, then generated names.

    python benchmarks/scale.py CORPUS.jsonl POSTGRESQL_URL MIRROR_URL [NAMES ...]

Use a scratch PostgreSQL server, on which each size gets a new database, and a scratch SPARQL server. The sizes take
turns, so that a drift in the machine's speed meets them alike. Times are medians, in one warm process, vectors off.
"""

import itertools
import json
import random
import resource
import sqlite3
import statistics
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import psycopg
from harness import seconds

from builder import Builder
from builder.documents import Upload, from_text
from builder.graph.decisions.actions import Merge
from builder.machine import collect_garbage_rarely

HEADS = "Bank School River Company Museum Hospital Station Festival Library Bridge Theatre Airport".split()  # noqa: SIM905
SYLLABLES = [start + end for start in "bdgklmnprstvz" for end in ("a", "el", "ir", "o", "un")]
RUNS = 21

dice, serials = random.Random(0), itertools.count(len(SYLLABLES) ** 3)


def word(number: int) -> str:
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4))


def name() -> str:
    """A new name. Its head follows Zipf's law, so that about a third of all names are banks."""
    (head,) = dice.choices(HEADS, [1 / rank for rank in range(1, len(HEADS) + 1)])
    return f"{word(next(serials)).title()} {head}"


def paragraph(sentences: int = 8) -> str:
    return " ".join(f"{name()} acquired {name()} in London." for _ in range(sentences))


def documents(corpus: Path) -> Iterator[Upload]:
    with corpus.open(encoding="utf-8") as lines:
        yield from (from_text(it["id"], it["text"], it["title"]) for it in map(json.loads, lines))
    yield from (from_text(f"generated-{number}", paragraph(20)) for number in itertools.count())


def new_database(server: str) -> str:
    name = f"scale_{uuid.uuid4().hex[:8]}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


class Grown:
    def __init__(self, database: str, mirror: str, folder: str) -> None:
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        title = database.rpartition("/")[2]  # and so its own graph on the mirror
        self.collection = Builder(database_url=database, embedding_model="none", cache=folder).collection(title)
        self.mirrored = Builder(database_url=database, mirror_url=mirror, cache=folder).collection(title)
        self.source = sqlite3.connect(f"{folder}/source.db")
        self.source.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT)")
        self.collection.sources.add("crm", f"sqlite:///{folder}/source.db")

    def names(self) -> int:
        counts = self.collection.status().counts
        return counts.classes + counts.entities - self.source.execute("SELECT count(*) FROM customers").fetchone()[0]

    def grow(self, size: int, supply: Iterator[Upload]) -> None:
        while (missing := size - self.names()) > 0:
            self.collection.upload(itertools.islice(supply, max(20, missing // 45)))
        self.insert_rows(size // 5 + 5000)
        self.collection.sources.ingest()

    def insert_rows(self, count: int) -> None:
        with self.source:
            self.source.executemany("INSERT INTO customers (name) VALUES (?)", [(name(),) for _ in range(count)])

    def changes(self) -> Iterator[tuple[str, Callable[[], object]]]:
        it, mark, pair = self.collection, word(next(serials)), (name(), name())
        parts = [f"{pair[0]} acquired {pair[1]}.", *(paragraph() for _ in range(12))]
        it.add_text(mark, "\n\n".join(parts))
        it.add_text(f"{mark}-old", " ".join(f"They sell {word(next(serials))} {mark} pumps." for _ in range(10)))
        self.mirrored.follow_up(wait=True)
        it.search("London")
        self.insert_rows(200)
        parts[6], two = paragraph(), [from_text(f"{mark}-{number}", paragraph()) for number in range(2)]
        yield "add two documents", lambda: it.upload(two)
        yield "the mirror's delta", lambda: self.mirrored.follow_up(wait=True)
        yield "refresh the search index", self._refresh
        yield "edit one paragraph", lambda: it.add_text(mark, "\n\n".join(parts))
        yield "remove a document", lambda: it.remove(two[0].name)
        yield "one merge", lambda: it.decisions.apply(Merge(*pair))
        yield "200 new rows", it.sources.ingest
        yield "status", it.status
        with it.view() as view:
            assert len(view.tables.wishing_for([f"{mark}pump"])) == 10
            yield "find 10 old names for a new head", lambda: view.tables.wishing_for([f"{mark}pump"])

    def _refresh(self) -> None:
        with self.collection.search.index.snapshot():
            pass


def main(corpus: str, server: str, mirror: str, *sizes: str) -> None:
    collect_garbage_rarely()
    with ExitStack() as stack:
        collections = []
        for size in map(int, sizes or (10_000, 150_000, 1_000_000)):
            grown = Grown(new_database(server), mirror, stack.enter_context(tempfile.TemporaryDirectory()))
            grown.grow(size, documents(Path(corpus)))
            print(f"{grown.names():,} names, peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
            collections.append(grown)
        for _ in range(RUNS):
            for grown in collections:
                for what, change in grown.changes():
                    grown.times[what].append(1000 * seconds(change))
    for what in collections[0].times:
        times = [statistics.median(grown.times[what]) for grown in collections]
        print(f"| {what} | {' | '.join(f'{ms:.1f}' for ms in times)} | {times[-1] / times[0]:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
