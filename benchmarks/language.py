"""English analysis against TextBlob's tagger alone, and how its time grows on hostile text.

python benchmarks/language.py CORPUS.jsonl
"""

import json
import sys
from pathlib import Path

from harness import seconds
from textblob.en import tag

from builder.language import analyse, resolve

HOSTILE = ["a", "Ab ", "Ab, of ", ".?", "1,", '"A ', "(", "| Ab ", "# Ab\n", "Ab is a film. ", "pumps such as "]


def read(texts: list[str]) -> None:
    for position, analysis in enumerate(analyse(texts)):
        resolve(str(position), [analysis])


def growth(unit: str) -> float:
    """The time for 400,000 characters over the time for 100,000: 4 is linear, 16 quadratic."""
    small, large = (
        min(seconds(lambda n=size: read([unit * (n // len(unit))])) for _ in range(2)) for size in (100_000, 400_000)
    )
    return large / small


def main(corpus: Path) -> None:
    documents = [json.loads(line) for line in corpus.read_text("utf-8").split("\n") if line]
    texts = [f"# {document['title']}\n\n{document['text']}" for document in documents]
    # One cold run each, lexicon included: a second would find our caches full.
    ours = seconds(lambda: read(texts))
    theirs = seconds(lambda: [tag(text) for text in texts])
    print(f"{sum(map(len, texts)):,} characters: analyse and resolve {ours:.2f} s, TextBlob's tagger {theirs:.2f} s")
    print(f"four times the hostile text takes at most {max(map(growth, HOSTILE)):.1f} times as long")
    print(f"{theirs / ours:.2f}x the speed of tagging alone")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
