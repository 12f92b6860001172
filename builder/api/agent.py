"""Tools for agents: slices of the ontology, guarded SPARQL, verified examples, `ask` and golden tests."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.llm import NOT_SET_UP
from builder.query.limits import BUDGET, ROWS, SECONDS
from builder.query.namespace import Namespace
from builder.query.ontology.slices import Slice
from builder.query.sparql.results import Table
from builder.query.sparql.text import Parameter
from builder.query.toolbox import Toolbox
from builder.store import collections, examples
from builder.store.examples import Example

if TYPE_CHECKING:
    from builder.api.collection import Collection
    from builder.query.ask.answers import Answer
    from builder.query.golden.cases import Case
    from builder.query.golden.run import Report

Golden = str | os.PathLike[str] | Iterable["Case | Mapping[str, object]"]


class Route(Struct, frozen=True):
    collection: str
    domain: str
    score: float
    """About one for each word of the question that the collection has a term or name for."""


class Agent:
    """Only `ask`, and `eval` unless it is direct, use the language model."""

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self.tools = Toolbox(
            collection.name,
            collection.settings,
            collection.view,
            collection.cache,
            metric=lambda name, filters: collection.registry.metric(name, filters),
            documents=lambda asked, count: [it.document for it in collection.search(asked, evidence=count).evidence],
        )

    def search_ontology(self, term: str, *, budget: int = BUDGET, hops: int = 2) -> Slice:
        """The classes, properties, metrics and names that a term or question means, and what joins them."""
        return self.tools.ontology.search(term, budget, hops)

    def describe_class(self, iri: str, *, budget: int = BUDGET) -> Slice:
        """One neighbourhood. It also takes a prefixed name or a label, and a property or an entity."""
        return self.tools.ontology.describe(iri, budget)

    def prefixes(self) -> dict[str, str]:
        """Those that a query need not declare."""
        with self._collection.view() as view:
            return Namespace(view).prefixes

    def sparql(
        self,
        query: str,
        parameters: Mapping[str, Parameter] | None = None,
        *,
        limit: int = ROWS,
        timeout: float = SECONDS,
    ) -> Table:
        """Reads the graph and the registry. Each parameter takes the place of the variable of its name, as a term."""
        return self.tools.sparql.run(query, parameters, limit, timeout)

    def save_example(self, question: str, query: str, *, author: str = "") -> Example:
        """Keeps a checked query for a question, in place of any earlier one. It must run, and name only real terms."""
        from builder.api.decisions import checked_author
        from builder.query.ask.validator import Validator
        from builder.query.examples import example_id, vector
        from builder.query.ontology.tools import checked_text

        question, query = checked_text(question), clean(query).strip()
        trial = Validator(self.tools).run(query)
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

        return ask(self.tools, question)

    def eval(self, golden: Golden, *, direct: bool = False) -> "Report":
        """Runs a file of golden questions, or the cases themselves: each a `Case`, or a dict of its fields."""
        return evaluate([self._collection], golden, direct=direct)


def routes(among: Sequence["Collection"], question: str) -> list[Route]:
    """These collections, best first, by how well their ontologies fit a question."""
    found = []
    for collection in among:
        with collection.view() as view:
            domain = view.collection.domain
        found.append(Route(collection.name, domain, round(collection.agent.tools.ontology.fit(question), 3)))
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
    from builder.query.golden.cases import checked_cases, read_cases
    from builder.query.golden.run import report, run_case

    cases = read_cases(Path(golden)) if isinstance(golden, str | os.PathLike) else checked_cases(golden)
    named = {collection.name: collection for collection in among}
    if unknown := {case.collection for case in cases} - {"", *named}:
        raise NotFoundError(f"a case names the collection {min(unknown)!r}, which is not among those being tested")
    chosen = [named.get(case.collection) or route(among, case.question) for case in cases]
    if not direct and not chosen[0].settings.llm_url and any(case.documents is None for case in cases):
        raise InputError(f"{NOT_SET_UP}, or run the cases directly (--direct)")
    return report([run_case(it.agent.tools, case, directly=direct) for it, case in zip(chosen, cases, strict=True)])
