"""Recall@5 if the walk had a fixed share of each score, against the fitted chance that it goes on.

    python benchmarks/search_blend.py COLLECTION QUESTIONS.jsonl

The collection must be built already. A question is {"question", "gold": [document id]}.
"""

import json
import statistics
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from search_quality import recall

from builder import Builder
from builder.search import ranking

SHARES = (0.15, 0.5, 0.85)
fitted = ranking.masses


def blended(share, scope, seeds, chances, steps):
    pool, mass = fitted(scope, seeds, chances, steps)
    start = pool.total(seeds.pool.rows, chances)
    walked = mass - start
    return pool, (1 - share) * start + share * walked / (walked.sum() or 1)


def main(name, path):
    questions = [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
    with Builder() as builder:
        search = builder.collection(name, create=False).search
        for label, masses in {"fitted": fitted, **{f"{it:.0%}": partial(blended, it) for it in SHARES}}.items():
            with patch.object(ranking, "masses", masses):
                mean = statistics.mean(recall(search(it["question"], evidence=20), it) for it in questions)
            print(f"{label:7} {100 * mean:.1f}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
