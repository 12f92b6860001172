"""A build of an English corpus against a build of ten times as much: `python benchmarks/growth.py CORPUS.jsonl [URL]`.

Each of the nine further copies has its own ids and its own names, made by shifting the letters of capitalised words.
"""

import json
import re
import sys
import tempfile
from pathlib import Path
from string import ascii_lowercase

from build import ours


def renamed(text: str, copy: int) -> str:
    shift = str.maketrans(ascii_lowercase, ascii_lowercase[copy:] + ascii_lowercase[:copy])
    return re.sub(r"\b[A-Z][a-z]{5,}", lambda word: word[0].translate(shift), text)


def main(corpus: str, database: str | None = None) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as larger:
        for copy in range(10):
            with Path(corpus).open(encoding="utf-8") as lines:
                for it in map(json.loads, lines):
                    fields = {field: renamed(it[field], copy) for field in ("title", "text")}
                    print(json.dumps({"id": f"{copy}/{it['id']}", **fields}), file=larger)
        larger.flush()
        (short, little), (long, much) = ours(Path(corpus), database), ours(Path(larger.name), database)
    print(
        f"{short:.1f} s in {little:.0f} MB; ten times as much: {long:.1f} s in {much:.0f} MB; {long / short:.1f} times"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
