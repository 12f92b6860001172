"""Real Celery workers on PostgreSQL: one against two, the single writer's share, a small upload, an idle sweep.

    python benchmarks/workers.py CORPUS.jsonl DATABASE_URL BROKER_URL [--model NAME]

Use an empty database and a scratch broker. Each worker is pinned to a core of its own, except for the small upload.
"""

import argparse
import json
import os
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import ONTOBUILD, environment, median_ms, seconds

from builder import Builder, Collection
from builder.documents import from_text

PAGE = 1800


@contextmanager
def workers(settings: dict[str, str], cores: list[set[int]]) -> Iterator[None]:
    with ExitStack() as stack:
        for own in cores:
            command = [ONTOBUILD, "worker", "--concurrency=1", "--loglevel=ERROR", "--hostname", uuid.uuid4().hex]
            process = subprocess.Popen(
                command,
                env=environment(**settings),
                stdout=subprocess.DEVNULL,
                preexec_fn=lambda own=own: os.sched_setaffinity(0, own),
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
        yield


def bulk(builder: Builder, corpus: Path, sample: list[str]) -> tuple[Collection, float, float]:
    """Seconds for the build, and of those the seconds under the lease. Models are loaded beforehand."""
    builder.collection(f"warm{uuid.uuid4().hex[:8]}").upload(from_text(str(n), text) for n, text in enumerate(sample))
    collection = builder.collection(f"bulk{uuid.uuid4().hex[:8]}")
    took = seconds(lambda: collection.add(corpus))
    (build,) = [job for job in collection.status().jobs if job.kind == "build"]
    return collection, took, build.stages["derive"].seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("corpus", "database", "broker"):
        parser.add_argument(name)
    parser.add_argument("--model", default="none")
    parser.add_argument("--small-only", action="store_true", help="skip one worker against two")
    arguments = parser.parse_args()
    settings = {"database_url": arguments.database, "broker_url": arguments.broker, "embedding_model": arguments.model}
    corpus, builder, cores = Path(arguments.corpus), Builder(**settings), sorted(os.sched_getaffinity(0))
    texts = [json.loads(line)["text"] for line in corpus.read_text("utf-8").split("\n") if line]
    whole = "\n\n".join(texts)
    pages = [whole[start : start + PAGE] for start in range(0, len(whole), PAGE)]
    sample = pages[: 600 if arguments.model == "none" else 130]  # enough batches to reach every worker

    for count in () if arguments.small_only else (1, 2):
        with workers(settings, [{core} for core in cores[:count]]):
            _, took, locked = bulk(builder, corpus, sample)
        print(f"{count} single-core workers: {took:.1f} s, {locked:.1f} s of it under the lease")

    with workers(settings, [set(cores)]):
        collection, took, _ = bulk(builder, corpus, sample[:2])
        pairs = [[from_text(f"new-{n}", pages[-n]) for n in (2 * run + 2, 2 * run + 3)] for run in range(9)]
        print(f"one worker on every core: {took:.1f} s; then two pages: {median_ms(collection.upload, pairs):.0f} ms")
        builder.sweep()

    for number in range(1000):
        builder.collection(f"idle{number}")
    print(f"an idle sweep over 1,000 collections: {median_ms(lambda _: builder.sweep(), range(9)):.1f} ms")


if __name__ == "__main__":
    main()
