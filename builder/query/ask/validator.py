"""Judges a query's result, and tries the repairs that need no model."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from urllib.parse import unquote

from msgspec import Struct

from builder.language import name_key
from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX
from builder.query.ask.counts import mend_counts
from builder.query.contract import prefixes_of
from builder.query.ontology.tools import Ontology
from builder.query.replica import OpenView
from builder.query.sparql.guard import Sparql, uncomputed
from builder.query.sparql.results import QueryError, Table, Term
from builder.query.sparql.text import Token, compact, iris, replaced, tokens
from builder.rdf.triples import PREFIXES, TYPE, Vocabulary, graph_name
from builder.store.view import Node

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
    """IRIs that are neither nodes nor of a standard vocabulary, each with its last part."""

    @property
    def empty(self) -> bool:
        return self.problem == _NOTHING


class Validator:
    def __init__(self, open_view: OpenView, sparql: Sparql, ontology: Ontology) -> None:
        self._open_view, self._sparql, self._ontology = open_view, sparql, ontology
        with open_view() as view:
            self._vocabulary, self._prefixes = Vocabulary(view.collection.domain), prefixes_of(view)
            self._standard = (*self._prefixes.values(), f"{graph_name(view.collection.name).value}:")

    def run(self, query: str) -> Trial:
        """Raises UnavailableError if the store is down."""
        try:
            table = self._sparql.run(query)
        except QueryError as error:
            return Trial(query, None, str(error))
        written = iris(query, self._prefixes).values()
        own = [iri for iri in written if not iri.startswith(self._standard) or iri.startswith(self._prefixes[""])]
        ids = {iri: self._vocabulary.node_id(iri) or "" for iri in own}
        with self._open_view() as view:
            found = view.nodes(set(ids.values()))
        nodes = {iri: found[node] for iri, node in ids.items() if node in found}
        unknown = {
            iri: unquote(_SEPARATOR.split(iri)[-1])[:MAX_NAME_LENGTH] for iri, node in ids.items() if node not in found
        }
        return Trial(query, table, self._problem(query, table, unknown), nodes, unknown)

    def repair(self, trial: Trial, linked: Mapping[str, list[Node]]) -> tuple[Trial, list[str]]:
        """The best that the cheap repairs make of a failed query, and what they did."""
        done = []
        if trial.table is None and (mended := self.run(mend_counts(trial.query))).table is not None:
            trial, done = mended, ["rewrote a malformed COUNT"]
        if trial.problem and trial.table is not None:
            for swaps in islice(self._swaps(trial, linked), _MOST_REPAIRS):
                if not (swapped := self.run(self._swapped(trial.query, swaps))).problem:
                    return swapped, done + [
                        f"used {self._short(new)} for {self._short(old)}" for old, new in swaps.items()
                    ]
        return trial, done

    def _problem(self, query: str, table: Table, unknown: Mapping[str, str]) -> str:
        # Inside OPTIONAL or NOT EXISTS, a term that does not exist gives a full and wrong result.
        if unknown:
            return f"the graph has no {', '.join(map(self._short, unknown))}"
        if table.form == "graph":
            return "it is not a SELECT or ASK query"
        # COUNT and SUM of no match are 0, which looks like an answer.
        cells = [term for row in table.rows[:2] for term in row if term]
        if len(table.rows) <= 1 and not any(term.native for term in cells):
            return _NOTHING
        return " ".join(uncomputed(query, table))

    def _swaps(self, trial: Trial, linked: Mapping[str, list[Node]]) -> Iterator[dict[str, str]]:
        verbs = [iri for iri, node in trial.nodes.items() if node.kind == "property"]
        strangers = {iri: self._twins(iri, label) for iri, label in trial.unknown.items()}
        as_classes = self._as_classes(trial.query)
        if strangers:
            if all(strangers.values()) and as_classes.isdisjoint(strangers):
                yield {iri: twins[0] for iri, twins in strangers.items()}
            return
        for iri in verbs if trial.empty else ():
            yield from ({iri: twin} for twin in self._twins(iri, trial.nodes[iri].label))
        for found in linked.values() if trial.empty else ():
            namesakes = [self._vocabulary.iri(node.id).value for node in found]
            for dead in [iri for iri in namesakes if iri in trial.nodes and self._is_dead(iri, verbs)]:
                yield from ({dead: other} for other in namesakes if other != dead)

    def _twins(self, iri: str, label: str) -> list[str]:
        """Other properties that bear this label. A class of that label is another thing, and never stands in."""
        if not (key := name_key(label, False)):
            return []
        with self._open_view() as view:
            keyed = view.lookup([PROPERTY_PREFIX + name_key(label, True)]).values()
        near = [it.term for it in self._ontology.matches(label) if it.term.kind == "property"]
        alike = [term.id for term in near if key in (name_key(it, False) for it in term.spellings)]
        return [it for node in dict.fromkeys([*keyed, *alike]) if (it := self._vocabulary.iri(node).value) != iri]

    def _is_dead(self, entity: str, verbs: list[str]) -> bool:
        """An entity that has one of the query's properties is alive: its "none" is an answer about it."""
        query = "ASK { { $entity $verb [] } UNION { [] $verb $entity } }"
        asked = ({"entity": Term("uri", entity), "verb": Term("uri", verb)} for verb in verbs)
        return not any(self._sparql.run(query, terms).values()[0][0] for terms in asked)

    def _as_classes(self, query: str) -> set[str]:
        found, named = tokens(query), iris(query, self._prefixes)
        typing = (TYPE.value, PREFIXES["rdfs"] + "subClassOf")

        def types(token: Token) -> bool:
            return token.text == "a" or named.get(token) in typing

        steps = [token for token in found if token.text not in ("*", "+", "?", ")")]
        return {named[token] for before, token in pairwise(steps) if token in named and types(before)}

    def _swapped(self, query: str, swaps: Mapping[str, str]) -> str:
        # The query may give a predefined prefix another meaning; then only the whole IRI is safe.
        redefines = any(token.keyword == "PREFIX" for token in tokens(query))
        prefixes = {} if redefines else self._prefixes
        named = iris(query, self._prefixes)
        return replaced(query, {token: compact(swaps[iri], prefixes) for token, iri in named.items() if iri in swaps})

    def _short(self, iri: str) -> str:
        return compact(iri, self._prefixes)
