"""A whole stored `ontobuild add`, vectors off, against a peer on the same corpus: the median of three pairs.

    python benchmarks/build.py CORPUS.jsonl kiwi
    python benchmarks/build.py CORPUS.jsonl graphrag --python OTHER_VENV/bin/python

The peers work in memory, and their imports and model loading are not timed. Ours are.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
from harness import ONTOBUILD, environment


def ours(corpus: Path, database: str | None) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes of all its processes together."""
    with tempfile.TemporaryDirectory() as folder:
        settings = environment(database_url=database or f"sqlite:///{folder}/graph.db", embedding_model="none")
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([ONTOBUILD, "add", f"b{uuid.uuid4().hex[:8]}", corpus], env=settings, stdout=sys.stderr)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(it.memory_info().rss for it in [process, *process.children()]))
                process.wait(0.1)
        if process.wait():
            sys.exit("the build failed")
        return time.perf_counter() - start, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("peer", choices=["kiwi", "graphrag"])
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has the peer installed")
    parser.add_argument("--database", help="default: a new SQLite file")
    arguments = parser.parse_args()
    peer = [arguments.python, Path(__file__).with_name("build_peers.py"), arguments.peer, arguments.corpus]
    ratios = []
    for _ in range(3):
        theirs = float(subprocess.check_output(peer))
        took, megabytes = ours(arguments.corpus, arguments.database)
        print(f"{arguments.peer} {theirs:.1f} s, ours {took:.1f} s in {megabytes:.0f} MB")
        ratios.append(theirs / took)
    print(f"{statistics.median(ratios):.2f} times the speed of {arguments.peer}")


if __name__ == "__main__":
    main()
