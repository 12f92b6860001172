"""The IRIs of a collection, and the triples of a node."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, Triple

from builder.language.evidence import DATATYPE_PREFIX, Value
from builder.store.cells import id_part
from builder.store.plans import ROW_PREFIX
from builder.store.view import Description, Edge, GraphView

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "schema": "https://schema.org/",
    "unit": "urn:ontobuild-unit:",
}


def term(name: str) -> NamedNode:
    """The IRI of a prefixed name such as `rdfs:label`."""
    prefix, local = name.split(":")
    return NamedNode(PREFIXES[prefix] + local)


TYPE, LABEL, COMMENT, ALIAS = term("rdf:type"), term("rdfs:label"), term("rdfs:comment"), term("skos:altLabel")
KINDS = {"class": term("owl:Class"), "entity": term("owl:NamedIndividual"), "property": term("rdf:Property")}
_FIXED = {"type": TYPE, "subclass": term("rdfs:subClassOf"), "domain": term("rdfs:domain"), "range": term("rdfs:range")}
# Several rdfs:domain triples would say that every subject belongs to all of those classes.
_ONE_OF = {"domain": term("schema:domainIncludes"), "range": term("schema:rangeIncludes")}
SAME_AS = term("owl:sameAs")
STANDARD = frozenset(
    it.value for it in (LABEL, COMMENT, ALIAS, SAME_AS, *KINDS.values(), *_FIXED.values(), *_ONE_OF.values())
)
"""Every term of another vocabulary that the graph's triples use, datatypes aside."""

_ABSOLUTE_ROWS = (f"{ROW_PREFIX}http://", f"{ROW_PREFIX}https://")
"""A row whose template is a whole IRI keeps it."""

# Hangul stays readable. Other scripts are escaped whole, since not every character of theirs is allowed in an IRI.
_ESCAPED = re.compile(r"[^A-Za-z0-9_:\-가-힣]+")


def _escape(text: str) -> str:
    return _ESCAPED.sub(lambda match: quote(match[0], safe="").replace(".", "%2E").replace("~", "%7E"), text)


def graph_name(collection: str, *parts: str) -> NamedNode:
    """`urn:{collection}:registry`, and other names that belong to a collection but not to its ontology."""
    return NamedNode(":".join(["urn", *(id_part(part, "string") for part in (collection, *parts))]))


class Vocabulary:
    """The IRIs that a domain name forms: `urn:ontobuild:<domain>:<node id>`."""

    def __init__(self, domain: str) -> None:
        self.ontology = NamedNode(f"urn:ontobuild:{_escape(domain).replace(':', '%3A')}")
        self.namespace = f"{self.ontology.value}:"
        self.prefixes = {"": self.namespace, **PREFIXES}
        self._predicate = lru_cache(maxsize=4096)(self.iri)

    def iri(self, node: str) -> NamedNode:
        if node.startswith(_ABSOLUTE_ROWS):
            return NamedNode(node.removeprefix(ROW_PREFIX))
        return term(node) if node.startswith(DATATYPE_PREFIX) else NamedNode(self.namespace + _escape(node))

    def node_id(self, iri: str) -> str | None:
        if iri.startswith(self.namespace):
            return unquote(iri.removeprefix(self.namespace))
        is_row = (ROW_PREFIX + iri).startswith(_ABSOLUTE_ROWS) and not iri.startswith(tuple(PREFIXES.values()))
        return ROW_PREFIX + iri if is_row else None

    def triples(self, description: Description) -> Iterator[Triple]:
        node, subject = description.node, self.iri(description.node.id)
        yield Triple(subject, TYPE, KINDS[node.kind])
        yield from annotations(subject, description)
        ends = Counter(edge.kind for edge in description.edges) if node.kind == "property" else {}
        for edge in description.edges:
            if edge.kind in _ONE_OF and ends.get(edge.kind, 0) > 1:
                yield Triple(subject, _ONE_OF[edge.kind], self.iri(edge.object))
            elif edge.kind != "declaration":
                yield Triple(subject, _FIXED.get(edge.kind) or self._predicate(edge.predicate), self._object(edge))

    def _object(self, edge: Edge) -> NamedNode | Literal:
        return literal(edge.value) if edge.kind == "value" else self.iri(edge.object)


def annotations(subject: NamedNode, description: Description) -> Iterator[Triple]:
    node = description.node
    yield Triple(subject, LABEL, Literal(node.label))
    for alias in node.aliases:
        yield Triple(subject, ALIAS, Literal(alias))
    if node.comment:
        yield Triple(subject, COMMENT, Literal(node.comment))


def literal(value: Value) -> Literal:
    # Servers store numbers by value, and would hand 1.50 back as 1.5.
    trimmed = value.datatype == "decimal" and not value.unit and "." in value.lexical
    lexical = value.lexical.rstrip("0").rstrip(".") if trimmed else value.lexical
    return Literal(lexical, datatype=_datatype(value.datatype, value.unit))


@lru_cache(maxsize=1024)
def _datatype(name: str, unit: str) -> NamedNode:
    """A quantity's datatype is its unit, `"12"^^unit:kg`, so that nobody adds kilograms to tonnes unawares."""
    return NamedNode(PREFIXES["unit"] + _escape(unit) if unit else PREFIXES["xsd"] + name)


def node_triples(view: GraphView, nodes: Collection[str]) -> Iterator[Triple]:
    """All triples with these nodes as their subject. None holds a blank node, so a follower can replace them."""
    vocabulary, rows = Vocabulary(view.collection.domain), view.rows.stored.same_as(nodes)
    for description in view.describe(nodes):
        yield from vocabulary.triples(description)
        if row := rows.get(description.node.id):
            yield Triple(vocabulary.iri(description.node.id), SAME_AS, vocabulary.iri(row))


def graph_triples(view: GraphView) -> Iterator[Triple]:
    for page in view.pages():
        yield from node_triples(view, page)
