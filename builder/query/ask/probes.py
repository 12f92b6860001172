"""Looks at the properties that a query's subjects really have, to show the model before it tries again."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from msgspec import Struct

from builder.query.namespace import Namespace
from builder.query.ontology.terms import words
from builder.query.sparql.guard import Sparql
from builder.query.sparql.results import QueryError, Term
from builder.query.sparql.text import shown
from builder.store.elements import Node

SUBJECTS = 6
_PROPERTIES = 60
_LONGEST_VALUE = 60
_PROBE = """SELECT ?outgoing ?p ?label (MIN(?other) AS ?sample) {{
  {{ {subjects} }}
  LATERAL {{
    {{ SELECT ?s ?p ?other ?outgoing {{ ?s ?p ?other BIND(true AS ?outgoing) }} LIMIT 2000 }} UNION
    {{ SELECT ?s ?p ?other ?outgoing {{ ?other ?p ?s BIND(false AS ?outgoing) }} LIMIT 2000 }}
  }}
  ?p rdfs:label ?label
}} GROUP BY ?outgoing ?p ?label ORDER BY DESC(?outgoing) ?p"""
_OF_ENTITY = _PROBE.format(subjects="VALUES ?s { $subject }")
_OF_CLASS = _PROBE.format(subjects="SELECT ?s { ?s a $subject } LIMIT 20")


class Use(Struct, frozen=True):
    """A property of a subject, with one of its values."""

    subject: str
    label: str
    line: str


def probe(sparql: Sparql, subjects: Mapping[str, Node], names: Namespace) -> list[Use]:
    """`subjects` are entities, and classes, of which some members are read."""
    uses = []
    for iri, node in list(subjects.items())[:SUBJECTS]:
        of_class = node.kind == "class"
        title = f"members of {names.short(iri)}" if of_class else names.titled(node)
        with suppress(QueryError):  # A probe that is too slow is only a hint lost.
            table = sparql.run(_OF_CLASS if of_class else _OF_ENTITY, {"subject": Term("uri", iri)})
            for outgoing, verb, label, sample in table.rows:
                predicate, value = shown(verb, names.prefixes), _sample(sample, names)
                line = f"it {predicate} {value}" if outgoing and outgoing.native else f"{value} {predicate} it"
                uses.append(Use(title, shown(label, names.prefixes), line))
    return uses


def by_keyword(uses: Iterable[Use], text: str) -> list[Use]:
    keywords = set(words(text))
    return [use for use in uses if keywords.intersection(words(use.label))]


def grouped(uses: Iterable[Use]) -> str:
    groups: dict[str, list[str]] = {}
    for use in uses:
        groups.setdefault(use.subject, []).append(f"  {use.line}")
    return "\n".join(line for subject, lines in groups.items() for line in (subject, *lines[:_PROPERTIES]))


def _sample(term: Term | None, names: Namespace) -> str:
    if term is None or term.type != "literal":
        return shown(term, names.prefixes)
    text = '"' + " ".join(term.value[:_LONGEST_VALUE].split()) + '"'
    return f"{text}^^{names.short(term.datatype)}" if term.datatype else text
