"""The IRIs of a collection, and the triples of a node."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, Triple

from builder.language.evidence import DATATYPE_PREFIX, Value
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

# Hangul stays readable. Other scripts are escaped whole, since not every character of theirs is allowed in an IRI.
_ESCAPED = re.compile(r"[^A-Za-z0-9_:\-가-힣]+")


def _escape(text: str) -> str:
    return _ESCAPED.sub(lambda match: quote(match[0], safe="").replace(".", "%2E").replace("~", "%7E"), text)


class Vocabulary:
    """The IRIs that a domain name forms: `urn:ontobuild:<domain>:<node id>`."""

    def __init__(self, domain: str) -> None:
        self.ontology = NamedNode(f"urn:ontobuild:{_escape(domain).replace(':', '%3A')}")
        self.namespace = f"{self.ontology.value}:"
        self.prefixes = {"": self.namespace, **PREFIXES}

    def iri(self, node: str) -> NamedNode:
        return term(node) if node.startswith(DATATYPE_PREFIX) else NamedNode(self.namespace + _escape(node))

    def node_id(self, iri: str) -> str | None:
        return unquote(iri.removeprefix(self.namespace)) if iri.startswith(self.namespace) else None

    def triples(self, description: Description) -> Iterator[Triple]:
        """All triples with this node as their subject. None holds a blank node, so a follower can replace them."""
        node, subject = description.node, self.iri(description.node.id)
        yield Triple(subject, TYPE, KINDS[node.kind])
        yield from annotations(subject, description)
        ends = Counter(edge.kind for edge in description.edges) if node.kind == "property" else {}
        for edge in description.edges:
            if edge.kind in _ONE_OF and ends.get(edge.kind, 0) > 1:
                yield Triple(subject, _ONE_OF[edge.kind], self.iri(edge.object))
            elif edge.kind != "declaration":
                yield Triple(subject, _FIXED.get(edge.kind) or self.iri(edge.predicate), self._object(edge))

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
    """A quantity's datatype is its unit, `"12"^^unit:kg`, so that nobody adds kilograms to tonnes unawares."""
    datatype = PREFIXES["unit"] + _escape(value.unit) if value.unit else PREFIXES["xsd"] + value.datatype
    return Literal(value.lexical, datatype=NamedNode(datatype))


def graph_triples(view: GraphView) -> Iterator[Triple]:
    vocabulary = Vocabulary(view.collection.domain)
    for page in view.pages():
        for description in view.describe(page):
            yield from vocabulary.triples(description)
