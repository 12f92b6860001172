"""Time and memory of builds of ever more English text: `python benchmarks/growth.py CORPUS.jsonl [COPIES ...]`.

Each copy of the corpus has its own ids and its own names, made by changing the letters of capitalised words.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase

from build import ours


def renamed(text: str, copy: int) -> str:
    lap, by = divmod(copy, len(ascii_lowercase))
    shift = str.maketrans(ascii_lowercase, ascii_lowercase[by:] + ascii_lowercase[:by])
    return re.sub(r"\b[A-Z][a-z]{5,}", lambda word: word[0].translate(shift) + "o" * lap, text)


def multiplied(corpus: Path, copies: int) -> Iterator[str]:
    for copy in range(copies):
        with corpus.open(encoding="utf-8") as lines:
            for it in map(json.loads, lines):
                fields = {field: renamed(it[field], copy) for field in ("title", "text")}
                yield json.dumps({"id": f"{copy}/{it['id']}", **fields}) + "\n"


def main(corpus: str, *sizes: str) -> None:
    for copies in map(int, sizes or (1, 10)):
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
            file.writelines(multiplied(Path(corpus), copies))
            file.flush()
            took, megabytes = ours(Path(file.name), None)
        print(f"{copies} copies: {took:.1f} s, {took / copies:.2f} s a copy, in {megabytes:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
