"""Korean analysis against Kiwi's bare default tokenising, in CPU seconds on the same text.

python benchmarks/korean.py CORPUS.jsonl
"""

import json
import sys
import time
from pathlib import Path

from kiwipiepy import Kiwi

from builder.language import analyse, resolve

CHARACTERS = 2_000_000


def main(corpus: Path) -> None:
    texts, size = [], 0
    for line in filter(None, corpus.read_text("utf-8").split("\n")):
        document = json.loads(line)
        texts.append(f"# {document['title']}\n\n{document['text']}")
        size += len(texts[-1])
        if size >= CHARACTERS:
            break
    kiwi = Kiwi()
    kiwi.tokenize("준비"), analyse(["준비"])
    start = time.process_time()
    for _ in kiwi.tokenize([line for text in texts for line in text.split("\n") if line.strip()]):
        pass
    middle = time.process_time()
    for number, text in enumerate(texts):
        resolve(str(number), analyse(text.split("\n\n")))
    theirs, ours = middle - start, time.process_time() - middle
    print(f"{size:,} characters: Kiwi {theirs:.1f} s, analyse and resolve {ours:.1f} s")
    print(f"{theirs / ours:.2f}x the speed of Kiwi")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
