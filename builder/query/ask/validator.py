"""Judges a query's result, and tries the repairs that need no model."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from urllib.parse import unquote

from msgspec import Struct

from builder.language import name_key
from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX
from builder.query.ask.counts import mend_counts
from builder.query.namespace import Namespace
from builder.query.sparql import cautions
from builder.query.sparql.results import QueryError, Table, Term
from builder.query.sparql.text import SUBCLASS_OF, Token, iris, replaced, tokens
from builder.query.toolbox import Toolbox
from builder.rdf.triples import TYPE
from builder.store.elements import Node

_MOST_REPAIRS = 8
_SEPARATOR = re.compile("[:/#]")
_NOTHING = "it matched nothing"


class Trial(Struct, frozen=True):
    query: str
    table: Table | None
    problem: str
    """Empty if the result is good."""
    nodes: dict[str, Node] = {}
    """What the query names, by IRI."""
    unknown: dict[str, str] = {}
    """IRIs that the graph never uses, such as `schema:name`, each with its last part."""

    @property
    def empty(self) -> bool:
        return self.problem == _NOTHING


class Validator:
    def __init__(self, tools: Toolbox) -> None:
        self._tools = tools
        with tools.open_view() as view:
            self._names = Namespace(view)

    def run(self, query: str) -> Trial:
        """Raises UnavailableError if the store is down."""
        try:
            table = self._tools.sparql.run(query)
        except QueryError as error:
            return Trial(query, None, str(error))
        written = self._names.iris_in(query)
        with self._tools.open_view() as view:
            nodes, strange = self._names.nodes(view, written), self._names.unknown(view, written)
        unknown = {iri: unquote(_SEPARATOR.split(iri)[-1])[:MAX_NAME_LENGTH] for iri in strange}
        return Trial(query, table, self._problem(query, table, unknown), nodes, unknown)

    def repair(self, trial: Trial, linked: Mapping[str, list[Node]]) -> tuple[Trial, list[str]]:
        """The best that the cheap repairs make of a failed query, and what they did."""
        done = []
        if trial.table is None and (mended := self.run(mend_counts(trial.query))).table is not None:
            trial, done = mended, ["rewrote a malformed COUNT"]
        if trial.problem and trial.table is not None:
            for swaps in islice(self._swaps(trial, linked), _MOST_REPAIRS):
                if not (swapped := self.run(self._swapped(trial.query, swaps))).problem:
                    short = self._names.short
                    return swapped, done + [f"used {short(new)} for {short(old)}" for old, new in swaps.items()]
        return trial, done

    def _problem(self, query: str, table: Table, unknown: Mapping[str, str]) -> str:
        # Inside OPTIONAL or NOT EXISTS, a term that does not exist gives a full and wrong result.
        if unknown:
            return f"the graph has no {', '.join(map(self._names.short, unknown))}"
        if table.form == "graph":
            return "it is not a SELECT or ASK query"
        # COUNT and SUM of no match are 0, which looks like an answer.
        cells = [term for row in table.rows[:2] for term in row if term]
        if len(table.rows) <= 1 and not any(term.native for term in cells):
            return _NOTHING
        return " ".join(cautions.of_gaps(query, table))

    def _swaps(self, trial: Trial, linked: Mapping[str, list[Node]]) -> Iterator[dict[str, str]]:
        """Each is one repair to try: IRIs of the query, with those to put in their place."""
        if trial.unknown:
            twins = {iri: self._twins(iri, label) for iri, label in trial.unknown.items()}
            if all(twins.values()) and self._as_classes(trial.query).isdisjoint(twins):
                yield {iri: found[0] for iri, found in twins.items()}
        elif trial.empty:
            verbs = [iri for iri, node in trial.nodes.items() if node.kind == "property"]
            for iri in verbs:
                yield from ({iri: twin} for twin in self._twins(iri, trial.nodes[iri].label))
            for found in linked.values():
                namesakes = [self._names.iri(node.id) for node in found]
                for dead in [iri for iri in namesakes if iri in trial.nodes and self._is_dead(iri, verbs)]:
                    yield from ({dead: other} for other in namesakes if other != dead)

    def _twins(self, iri: str, label: str) -> list[str]:
        """Other properties that bear this label. A class of that label is another thing, and never stands in."""
        if not (key := name_key(label, False)):
            return []
        with self._tools.open_view() as view:
            keyed = view.lookup([PROPERTY_PREFIX + name_key(label, True)]).values()
        near = [it.term for it in self._tools.ontology.matches(label) if it.term.kind == "property"]
        alike = [term.id for term in near if key in (name_key(it, False) for it in term.spellings)]
        return [it for node in dict.fromkeys([*keyed, *alike]) if (it := self._names.iri(node)) != iri]

    def _is_dead(self, entity: str, verbs: list[str]) -> bool:
        """An entity that has one of the query's properties is alive: its "none" is an answer about it."""
        query = "ASK { { $entity $verb [] } UNION { [] $verb $entity } }"
        asked = ({"entity": Term("uri", entity), "verb": Term("uri", verb)} for verb in verbs)
        return not any(self._tools.sparql.run(query, terms).values()[0][0] for terms in asked)

    def _as_classes(self, query: str) -> set[str]:
        found, named = tokens(query), iris(query, self._names.prefixes)

        def types(token: Token) -> bool:
            return token.text == "a" or named.get(token) in (TYPE.value, SUBCLASS_OF)

        steps = [token for token in found if token.text not in ("*", "+", "?", ")")]
        return {named[token] for before, token in pairwise(steps) if token in named and types(before)}

    def _swapped(self, query: str, swaps: Mapping[str, str]) -> str:
        # The query may give a predefined prefix another meaning; then only the whole IRI is safe.
        redefines = any(token.keyword == "PREFIX" for token in tokens(query))
        written = {old: f"<{new}>" if redefines else self._names.short(new) for old, new in swaps.items()}
        named = iris(query, self._names.prefixes)
        return replaced(query, {token: written[iri] for token, iri in named.items() if iri in written})
