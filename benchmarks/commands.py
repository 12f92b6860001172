"""Times commands as whole processes on a built collection: `python benchmarks/commands.py COLLECTION "a question"`.

It reads the database that ONTOBUILD_DATABASE_URL names. The first run of each may build an index in the cache.
"""

import subprocess
import sys

from harness import ONTOBUILD, median_ms, seconds


def run(words: list[str]) -> None:
    subprocess.run([ONTOBUILD, *words], check=True, stdout=subprocess.DEVNULL)


def main(collection: str, question: str) -> None:
    plain = [["--help"], ["status"], ["sweep"]]
    named = [
        ["documents"],
        ["tree"],
        ["quality"],
        ["search", question],
        ["ontology", question],
        ["sparql", "SELECT (COUNT(*) AS ?n) { ?class a owl:Class }"],
        *(["export", "--format", format] for format in ("jsonl", "ntriples", "owl")),
    ]
    for words in plain + [[command, collection, *rest] for command, *rest in named]:
        first = seconds(lambda words=words: run(words))
        print(f"| `{words[0]}` {' '.join(words[3:])} | {first:.2f} | {median_ms(run, [words] * 3) / 1000:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
