"""Prints the seconds that a peer takes over a corpus. `build.py` runs it, in the peer's own environment."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Run = Callable[[list[str]], object]


def kiwi() -> Run:
    """Tokenising alone, on every core."""
    from kiwipiepy import Kiwi

    tokenize = Kiwi().tokenize
    return lambda texts: sum(map(len, tokenize(filter(str.strip, "\n".join(texts).split("\n")))))


def graphrag() -> Run:
    """Its fastest graph with no LLM (3.3.0, with NLTK's data installed): noun phrases, and their co-occurrence."""
    from graphrag.config.models.extract_graph_nlp_config import TextAnalyzerConfig
    from graphrag.index.operations.build_noun_graph import build_noun_graph
    from graphrag.index.operations.build_noun_graph.np_extractors import factory
    from pandas import DataFrame

    phrases_of = factory.create_noun_phrase_extractor(TextAnalyzerConfig()).extract

    def run(texts: list[str]) -> object:
        units: dict[str, list[str]] = {}
        for unit, text in enumerate(texts):
            for phrase in phrases_of(text):
                units.setdefault(phrase, []).append(f"{unit}")
        nodes = DataFrame([(phrase, len(its)) for phrase, its in units.items()], columns=["title", "frequency"])
        return build_noun_graph._extract_edges(units, nodes, normalize_edge_weights=True)

    return run


if __name__ == "__main__":
    peer = {"kiwi": kiwi, "graphrag": graphrag}[sys.argv[1]]()
    with Path(sys.argv[2]).open(encoding="utf-8") as corpus:
        documents = ["{title}\n{text}".format(**json.loads(line)) for line in corpus]
    peer(documents[:2])
    start = time.perf_counter()
    peer(documents)
    print(time.perf_counter() - start)
