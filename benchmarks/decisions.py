"""What one merge costs in a small collection and in a large one.

    python benchmarks/decisions.py CORPUS.jsonl [DATABASE_URL]

The small collection holds the first 50 documents and the large one all of them. The same rare names are merged in
both, by turns, and each merge is undone.
"""

import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path

from builder import Builder, Collection, documents
from builder.graph.decisions.actions import Merge

PAIRS = 20


def rare_entities(collection: Collection, among: list[str] | None = None) -> list[str]:
    with collection.view() as view:
        nodes = view.nodes(among or [key for page in view.pages(["entity"]) for key in page])
    return sorted(key for key, node in nodes.items() if node.kind == "entity" and node.mentions == 1)


def merge_seconds(collection: Collection, node: str, into: str) -> float:
    start = time.perf_counter()
    decision = collection.decisions.apply(Merge(node, into))
    seconds = time.perf_counter() - start
    collection.decisions.undo(decision.id)
    return seconds


def main(corpus: str, database_url: str = "") -> None:
    uploads = list(documents.collect([Path(corpus)]))
    with (
        tempfile.TemporaryDirectory() as folder,
        Builder(database_url=database_url or f"sqlite:///{folder}/a.db", embedding_model="none") as builder,
    ):
        small, large = (builder.collection(f"merge{uuid.uuid4().hex[:8]}") for _ in range(2))
        small.upload(uploads[:50])
        large.upload(uploads)
        names = rare_entities(large, rare_entities(small))[: 2 * PAIRS]
        pairs = zip(names[::2], names[1::2], strict=False)
        times = [[merge_seconds(collection, *pair) for collection in (small, large)] for pair in pairs]
        few, many = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
        print(f"one merge: {few:.1f} ms in 50 documents, {many:.1f} ms in {len(uploads):,}; ratio {many / few:.2f}")
        for collection in (small, large):
            builder.delete_collection(collection.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
