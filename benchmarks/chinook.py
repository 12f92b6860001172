"""What needs no language model, on 40 questions over Chinook.

    python benchmarks/chinook.py chinook.sqlite [CORPUS]

Prints how often a slice holds every class and property that the gold query uses, and whether those queries give the
SQL answers. Chinook's whole ontology fits the default budget, so smaller budgets are shown too, and CORPUS adds
documents whose terms compete with it. ONTOBUILD_EMBEDDING_MODEL=none measures words alone.
"""

import sqlite3
import sys
import tempfile
import tomllib
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from builder import Builder, Collection
from builder.query.golden.cases import Case
from builder.query.sparql.text import iris

BUDGETS = (300, 500, 1500)


def read_cases(database: Path) -> list[Case]:
    written: list[dict[str, Any]] = tomllib.loads(Path(__file__).with_name("chinook-questions.toml").read_text())[
        "case"
    ]
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as sql:
        # SQLite sums floats, so money is summed in whole cents.
        sql.create_function("money", 1, lambda cents: float(Decimal(int(cents)) / 100))
        for case in written:
            case["rows"] = [list(row) for row in sql.execute(case.pop("sql"))]
    return msgspec.convert(written, list[Case])


def measure_slices(collection: Collection, cases: list[Case], budget: int) -> None:
    agent, prefixes = collection.agent, collection.agent.prefixes()
    held, sizes = 0, []
    for case in cases:
        found = agent.search_ontology(case.question, budget=budget)
        needed = {iri for iri in iris(case.sparql, prefixes).values() if iri.startswith(prefixes[""])}
        missing = sorted(iri.removeprefix(prefixes[""]) for iri in needed - {term.iri for term in found.terms})
        held += not missing
        sizes.append(found.tokens)
        if missing and budget == BUDGETS[-1]:
            print(f"    {case.question} lacks {', '.join(missing)}")
    print(f"budget {budget}: {held}/{len(cases)} slices hold every term; {fmean(sizes):.0f} tokens on average")


def measure_queries(collection: Collection, cases: list[Case]) -> None:
    report = collection.agent.eval(cases, direct=True)
    for outcome in report.outcomes:
        if not outcome.passed:
            print(f"    {outcome.question} {outcome.problem}")
    print(f"SPARQL equals SQL: {report.total.passed}/{len(cases)}; median {report.total.median_ms:.0f} ms")


def main(database: Path, corpus: list[str]) -> None:
    cases = read_cases(database)
    with (
        tempfile.TemporaryDirectory() as folder,
        Builder(database_url=f"sqlite:///{folder}/b.db", cache=folder) as builder,
    ):
        collection = builder.collection("chinook")
        collection.sources.add("chinook", f"sqlite:///{database}")
        collection.sources.ingest()
        measure_queries(collection, cases)  # first, since documents add members to classes such as artist
        collection.add(*corpus)
        with collection.view() as view:
            print(f"{view.counts().classes:,} classes, {view.counts().properties:,} properties")
        for budget in BUDGETS:
            measure_slices(collection, cases, budget)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
