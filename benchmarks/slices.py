"""Slices of an ontology of 50,000 terms, beside the plain way to get one: a SPARQL scan of labels, then DESCRIBE.

    python benchmarks/slices.py [TERMS]

The classes are generated from English nouns with a skew of heads; a tenth have properties. Vectors are off unless
ONTOBUILD_EMBEDDING_MODEL names a model, and embedding the terms then takes most of the run.
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median, quantiles

from builder import Builder, Collection
from builder.graph.writer import writing
from builder.language import analyse_terms
from builder.language.evidence import Evidence, Statement
from builder.language.lexicon import tags
from builder.store.graph import Unit

SCAN = """DESCRIBE ?term { VALUES ?kind { owl:Class rdf:Property } ?term a ?kind; rdfs:label ?label
FILTER(CONTAINS(LCASE(?label), ?words)) } LIMIT 24"""


def add_terms(collection: Collection, unit: int, labels: list[str], verbs: list[str], chance: random.Random) -> None:
    classes, properties = analyse_terms(labels, "class"), analyse_terms(verbs, "property")
    holders = [it.name for it in classes[: len(classes) // 10]]
    declared = {
        Statement("declaration", holder, chance.choice(properties).name, target)
        for holder in holders
        for target in (*chance.choices(holders, k=2), "xsd:string", "xsd:decimal", "xsd:date")
    }
    with writing(collection.database, collection.id) as writer:
        writer.apply({unit: Unit("database", "generated", Evidence([*classes, *properties], list(declared)))})


def timed(calls: list[Callable[[], object]]) -> list[float]:
    times = []
    for call in calls:
        started = time.perf_counter()
        call()
        times.append((time.perf_counter() - started) * 1000)
    return times


def main(count: int) -> None:
    chance = random.Random(0)
    nouns = chance.sample(
        sorted(it for it, tag in tags().items() if tag == "NN" and it.isalpha() and it.islower()), 6000
    )
    heads = chance.choices(nouns, [1 / rank for rank in range(10, len(nouns) + 10)], k=2 * count)
    labels = list(dict.fromkeys([*nouns, *(f"{chance.choice(nouns)} {head}" for head in heads)]))[:count]
    labels, verbs = labels[: count * 9 // 10], labels[count * 9 // 10 :]
    model = os.environ.get("ONTOBUILD_EMBEDDING_MODEL", "none")
    with (
        tempfile.TemporaryDirectory() as folder,
        Builder(database_url=f"sqlite:///{folder}/b.db", cache=folder, embedding_model=model) as builder,
    ):
        add_terms(collection := builder.collection("terms"), 1, labels, verbs, chance)
        agent, asked = collection.agent, chance.sample(labels, 60)
        first = timed([partial(agent.search_ontology, "first"), partial(agent.sparql, "ASK {}")])
        print(
            f"{count:,} terms; made once: their index {first[0] / 1000:.1f} s, the SPARQL store {first[1] / 1000:.1f} s"
        )
        questions = [f"What is the {chance.choice(verbs)} of each {it} with a {chance.choice(nouns)}?" for it in asked]
        runs = {
            "search_ontology, a term": timed([partial(agent.search_ontology, it) for it in asked]),
            "search_ontology, a question": timed([partial(agent.search_ontology, it) for it in questions]),
            "describe_class": timed([partial(agent.describe_class, it) for it in asked]),
            "SPARQL scan, a term": timed([partial(agent.sparql, SCAN, {"words": it}) for it in asked[:10]]),
        }
        for name, times in runs.items():
            print(f"{name}: median {median(times):.1f} ms, p95 {quantiles(times, n=20)[-1]:.1f} ms")
        print(f"scan / slice: {median(runs['SPARQL scan, a term']) / median(runs['search_ontology, a term']):.1f}x")
        add_terms(collection, 2, [f"newer {it}" for it in nouns[:9]], ["newer"], chance)
        after = timed([partial(agent.search_ontology, "newer"), partial(agent.sparql, "ASK {}")])
        print(f"after 10 new terms: the first slice {after[0]:.0f} ms, the first query {after[1]:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
