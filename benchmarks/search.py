"""Search's latency against a plain vector search, and what its index costs, as a collection grows.

    python benchmarks/search.py SET [CHUNKS ...]

SET is a folder with corpus.jsonl and questions.jsonl. Its passages are built as usual. Larger sizes add copies straight
to the tables, each with rare words and names of its own and a vector of its own, so that common words grow with the
collection and rare ones stay rare. A million chunks take some minutes and 4 GB of disk.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from builder import Builder, documents
from builder.embedding import embed
from builder.graph.writer import writing
from builder.language import Analysis
from builder.language.evidence import Evidence
from builder.store import collections
from builder.store.documents import Documents, unit_id
from builder.store.graph import GraphTables, Name, Unit
from builder.store.search import chunk_pages

PASSAGES, QUESTIONS, RARE = 2500, 200, 5
RESTART = """
import sys, time
from builder import Builder
collection = Builder(database_url=sys.argv[1]).collection("c")
search, start = collection.search, time.perf_counter()
with search.index.snapshot():
    opened = time.perf_counter() - start
search(sys.argv[2])
status = dict(line.split(":") for line in open("/proc/self/status"))
print(opened * 1000, *(int(status[it].split()[0]) / 1024 for it in ("RssAnon", "RssFile")))
"""


class Copier:
    def __init__(self, collection):
        self.collection, self.copies = collection, 0
        with collection.view() as view:
            ids = list(chain.from_iterable(chunk_pages(view)))
            self.chunks, self.units = view.documents.chunks(ids), view.tables.units(ids)
            vectors = view.documents.vectors(view.collection.model, ids)
            self.documents = view.documents.page("", None)
        self.vectors = np.array([np.frombuffer(vectors[it], "<f2") for it in self.chunks], np.float32)
        self.terms = {k: msgspec.msgpack.decode(it.analysis, type=Analysis).terms for k, it in self.chunks.items()}
        self.uses = Counter(term for terms in self.terms.values() for term in set(terms.split()))
        self.uses.update(" " + it.name for unit in self.units.values() for it in unit.evidence.mentions)

    def grow_to(self, size):
        while (self.copies + 1) * len(self.chunks) < size:
            self.copies += 1
            with writing(self.collection.database, self.collection.id) as writer:
                self._copy(writer, f"c{self.copies}x")
                writer.change.everything = True

    def _copy(self, writer, mark):
        ids = {key: unit_id(mark, str(key)) for key in self.chunks}
        stored = Documents(writer.connection, self.collection.id)
        layouts = ((it, [replace(place, chunk=ids[place.chunk]) for place in it.layout]) for it in self.documents)
        stored.insert([(replace(it, name=mark + it.name, layout=layout), "") for it, layout in layouts])
        stored.insert_chunks([self._chunk(it, ids[key], mark) for key, it in self.chunks.items()])
        mixed = self.vectors + np.random.default_rng(self.copies).permutation(self.vectors)
        mixed = (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).astype("<f2")
        stored.insert_vectors(writer.collection.model, dict(zip(ids.values(), map(bytes, mixed), strict=True)))
        units = {ids[key]: self._unit(unit, mark) for key, unit in self.units.items()}
        topics = (it for unit in units.values() for it in unit.evidence.mentions if it.role == "about")
        graph = GraphTables(writer.connection, writer.collection.graph)
        graph.replace_units([], units)
        graph.replace_names([], {it.name: Name(node=it.name, kind="entity", label=it.spelling) for it in topics})
        collections.count(writer.connection, self.collection.id, len(self.documents), len(ids))

    def _chunk(self, chunk, key, mark):
        terms = " ".join(mark + it if self.uses[it] < RARE else it for it in self.terms[chunk.id].split())
        analysis = msgspec.msgpack.encode(Analysis(terms=terms))
        return replace(chunk, id=key, document=mark + chunk.document, analysis=analysis)

    def _unit(self, unit, mark):
        mentions = [
            replace(it, name=mark + it.name, spelling=mark + it.spelling.replace(" ", f" {mark}", 1))
            if it.role == "about" or self.uses[" " + it.name] < RARE
            else it
            for it in unit.evidence.mentions
        ]
        return Unit("document", mark + unit.source, Evidence(mentions, []))


def timed(call):
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def measure(collection, url, questions):
    def refresh():
        with collection.search.index.snapshot() as (_, index):
            return index

    built = timed(lambda: (collection.search.index.refresh(), refresh())) / 1000
    size, model = refresh().chunks.count, collection.search.models()[0]
    matrix = np.random.default_rng(0).random((size, embed(model, []).shape[1]), np.float32)
    searches = {
        "bare float32 scan": lambda it: np.argpartition(matrix @ embed(model, [it], query=True)[0], -10)[-10:],
        "vector channel": lambda it: collection.search(it, evidence=10, channels=["vector"]),
        "default": lambda it: collection.search(it, evidence=10),
    }
    slow = {}
    for name, search in searches.items():
        search(questions[0])
        slow[name] = p95([timed(lambda it=it, search=search: search(it)) for it in questions])
    start = time.perf_counter()
    opened, own, mapped = map(
        float, subprocess.check_output([sys.executable, "-c", RESTART, url, questions[0]]).split()
    )
    restart = time.perf_counter() - start
    refreshes = []
    for number in range(9):
        collection.upload(documents.from_text(f"{size}-{number}{it}", f"{questions[number]} {it}") for it in "ab")
        refreshes.append(timed(refresh))
    collection.set_domain(f"c{size}")  # which has the index read again
    first, *reloading = [collection.search(it, evidence=10).ms for it in questions[:41]]
    collection.search.index.reloader.wait()
    print(f"{size:,} chunks, p95: " + ", ".join(f"{name} {ms:.1f} ms" for name, ms in slow.items()))
    print("  default takes " + " and ".join(f"{slow['default'] / slow[it]:.2f}x the {it}" for it in list(slow)[:2]))
    print(f"  index built in {built:.1f} s, refreshed after two documents in {statistics.median(refreshes):.1f} ms")
    print(f"  during a reload: first search {first:.0f} ms, then p95 {p95(reloading):.0f} ms")
    print(f"  new process: index open in {opened:.0f} ms, first answer in {restart:.1f} s,", end=" ")
    print(f"{own:.0f} MB of its own and {mapped:.0f} MB mapped", flush=True)


def main(folder, sizes):
    def read(name):
        return [json.loads(line) for line in (folder / name).read_text("utf-8").split("\n") if line]

    questions = [it["question"] for it in read("questions.jsonl")[:QUESTIONS]]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Builder(database_url=(url := f"sqlite:///{scratch}/g.db")) as builder,
    ):
        collection = builder.collection("c")
        collection.upload(
            documents.from_text(it["id"], it["text"], it["title"]) for it in read("corpus.jsonl")[:PASSAGES]
        )
        copier = Copier(collection)
        for size in sizes:
            copier.grow_to(size)
            measure(collection, url, questions)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [10_000, 100_000])
