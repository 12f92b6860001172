"""Tools for agents: slices of the ontology, guarded SPARQL, verified examples, `ask` and golden tests."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.query.contract import prefixes_of
from builder.query.ontology.slices import BUDGET, Slice
from builder.query.sparql.guard import Sparql
from builder.query.sparql.results import ROWS, SECONDS, Table
from builder.query.sparql.text import Parameter
from builder.store import collections, examples
from builder.store.examples import Example

if TYPE_CHECKING:
    from builder.api.collection import Collection
    from builder.query.ask.answers import Answer
    from builder.query.golden.cases import Case
    from builder.query.golden.run import Report
    from builder.query.ontology.tools import Ontology
    from builder.query.toolbox import Toolbox

Golden = str | os.PathLike[str] | Iterable["Case"]


class Route(Struct, frozen=True):
    collection: str
    domain: str
    score: float
    """About one for each word of the question that the collection has a term or name for."""


class Agent:
    """Only `ask`, and `eval` unless it is direct, use the language model."""

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._sparql = Sparql(collection.view, collection.cache / "sparql")

    def search_ontology(self, term: str, *, budget: int = BUDGET, hops: int = 2) -> Slice:
        """The classes, properties, metrics and names that a term or question means, and what joins them."""
        return self._ontology.search(term, budget, hops)

    def describe_class(self, iri: str, *, budget: int = BUDGET) -> Slice:
        """One neighbourhood. It also takes a prefixed name or a label, and a property or an entity."""
        return self._ontology.describe(iri, budget)

    def prefixes(self) -> dict[str, str]:
        """Those that a query need not declare."""
        with self._collection.view() as view:
            return prefixes_of(view)

    def sparql(
        self,
        query: str,
        parameters: Mapping[str, Parameter] | None = None,
        *,
        limit: int = ROWS,
        timeout: float = SECONDS,
    ) -> Table:
        """Reads the graph and the registry. Each parameter takes the place of the variable of its name, as a term."""
        return self._sparql.run(query, parameters, limit, timeout)

    def save_example(self, question: str, query: str, *, author: str = "") -> Example:
        """Keeps a checked query for a question, in place of any earlier one. It must run, and name only real terms."""
        from builder.api.decisions import checked_author
        from builder.query.ask.validator import Validator
        from builder.query.examples import example_id, vector
        from builder.query.ontology.tools import checked_text

        question, query = checked_text(question), clean(query).strip()
        trial = Validator(self._collection.view, self._sparql, self._ontology).run(query)
        if trial.problem and not trial.empty:
            raise InputError(f"the example was not saved: {trial.problem}")
        example = Example(example_id(question), question, query, checked_author(author), time.time())
        with self._collection.view() as view:
            model = view.collection.model
        meaning = vector(model, question)
        with self._collection.database.write() as connection:
            examples.save(connection, collections.get(connection, self._collection.id).id, example, model, meaning)
        return example

    def remove_example(self, id: str) -> None:
        with self._collection.database.write() as connection:
            if not examples.remove(connection, self._collection.id, clean(id)):
                raise NotFoundError(f"{self._collection.name} has no example {id!r}")

    def examples(self, near: str = "") -> list[Example]:
        """All, oldest first; or the few that are nearest to a question."""
        with self._collection.view() as view:
            if not near:
                return examples.every(view.connection, view.collection.id)
            from builder.query.examples import nearest
            from builder.query.ontology.tools import checked_text

            return nearest(view, checked_text(near))

    def ask(self, question: str) -> "Answer":
        """A failure is an answer too, with its steps: look at `status` and `complete`."""
        from builder.query.ask.loop import ask

        return ask(self._toolbox, question)

    def eval(self, golden: Golden, *, direct: bool = False) -> "Report":
        """Runs a file of golden questions, or the cases themselves."""
        return evaluate([self._collection], golden, direct=direct)

    @cached_property
    def _ontology(self) -> "Ontology":
        from builder.query.ontology.tools import Ontology

        return Ontology(self._collection.view, self._collection.cache / "terms")

    @cached_property
    def _toolbox(self) -> "Toolbox":
        from builder.query.toolbox import Toolbox

        it = self._collection

        def documents(question: str, count: int) -> list[str]:
            return [passage.document for passage in it.search(question, evidence=count).evidence]

        return Toolbox(it.name, it.settings, it.view, self._ontology, self._sparql, it.registry.metric, documents)


def routes(among: Sequence["Collection"], question: str) -> list[Route]:
    """These collections, best first, by how well their ontologies fit a question."""
    found = []
    for collection in among:
        with collection.view() as view:
            domain = view.collection.domain
        found.append(Route(collection.name, domain, round(collection.agent._ontology.fit(question), 3)))
    return sorted(found, key=lambda it: (-it.score, it.collection))


def route(among: Sequence["Collection"], question: str) -> "Collection":
    """The one of these collections that a question is about. Pass only those that the caller may read."""
    if len(among) == 1:
        return among[0]
    if not (found := routes(among, question)):
        raise NotFoundError("there is no collection to ask")
    if len(tied := [it.collection for it in found if it.score == found[0].score]) > 1:
        raise InputError(f"the question fits {', '.join(tied[:10])} equally: name the collection")
    return next(it for it in among if it.name == found[0].collection)


def evaluate(among: Sequence["Collection"], golden: Golden, *, direct: bool = False) -> "Report":
    """A case runs in the collection that it names, or else in the one that its question is routed to."""
    from builder.query.golden.cases import read_cases
    from builder.query.golden.run import report, run_case

    cases = read_cases(Path(golden)) if isinstance(golden, str | os.PathLike) else list(golden)
    named = {collection.name: collection for collection in among}
    if not cases:
        raise InputError("there is no case to run")
    if unknown := {case.collection for case in cases} - {"", *named}:
        raise NotFoundError(f"a case names the collection {min(unknown)!r}, which is not among those being tested")
    chosen = [named.get(case.collection) or route(among, case.question) for case in cases]
    if not direct and not chosen[0].settings.llm_url and any(case.documents is None for case in cases):
        raise InputError("no language model is set up: set ONTOBUILD_LLM_URL, or run the cases directly (--direct)")
    return report([run_case(it.agent._toolbox, case, directly=direct) for it, case in zip(chosen, cases, strict=True)])
