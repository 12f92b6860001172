"""Recall@5 with each channel left out in turn, by kind of question.

    python benchmarks/search_quality.py COLLECTION QUESTIONS.jsonl

The collection must be built already. A question is {"question", "gold": [document id]}; or {"question", "kind",
"phrases"}, where a phrase is found if one of the first five passages holds it or a listing names it.
statutes-questions.jsonl has such questions, model-written and model-labelled, over 420 Korean Acts.
"""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from builder import Builder

CHANNELS = ["vector", "lexical", "graph", "vector,lexical", "vector,graph", "lexical,graph", "vector,lexical,graph"]


def recall(result, question):
    if "gold" in question:
        first = list(dict.fromkeys(passage.document for passage in result.evidence))[:5]
        return statistics.mean(gold in first for gold in question["gold"])
    texts = [passage.text for passage in result.evidence[:5]]
    listed = {
        it.label for listing in result.listings for it in (*listing.subclasses, *(m.node for m in listing.members))
    }
    return statistics.mean(it in listed or any(it in text for text in texts) for it in question["phrases"])


def main(name, path):
    questions = [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
    with Builder() as builder:
        search = builder.collection(name, create=False).search
        for channels in CHANNELS:
            by_kind = defaultdict(list)
            for question in questions:
                result = search(question["question"], evidence=20, channels=channels.split(","))
                by_kind[question.get("kind", "all")].append(recall(result, question))
            print(f"{channels:21}", *(f"{kind} {100 * statistics.mean(its):.1f}" for kind, its in by_kind.items()))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
