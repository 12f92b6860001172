"""The ontology alone: class and property definitions in OWL 2."""

from collections.abc import Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from builder.language.evidence import DATATYPE_PREFIX
from builder.rdf.triples import LABEL, TYPE, Vocabulary, term
from builder.store.elements import Description
from builder.store.view import GraphView


def owl_triples(view: GraphView) -> Iterator[Triple]:
    vocabulary = Vocabulary(view.collection.domain)
    yield Triple(vocabulary.ontology, TYPE, term("owl:Ontology"))
    yield Triple(vocabulary.ontology, LABEL, Literal(view.collection.domain))
    for page in view.pages(["class"]):
        for description in view.describe(page):
            description.edges = [edge for edge in description.edges if edge.kind == "subclass"]
            yield from vocabulary.triples(description)
    for page in view.pages(["property"]):
        for description in view.describe(page):
            yield from _property(view, vocabulary, description)


def _property(view: GraphView, vocabulary: Vocabulary, description: Description) -> Iterator[Triple]:
    subject = vocabulary.iri(description.node.id)
    datatypes = [edge.object for edge in description.edges if edge.object.startswith(DATATYPE_PREFIX)]
    holds_values = bool(datatypes) or view.holds_values(description.node)
    yield Triple(subject, TYPE, term("owl:DatatypeProperty" if holds_values else "owl:ObjectProperty"))
    yield from (it for it in vocabulary.triples(Description(description.node, [])) if it.predicate != TYPE)
    ends = view.nodes({edge.object for edge in description.edges})
    for part in ("domain", "range"):
        classes = [it.object for it in description.edges if it.kind == part and it.object in ends]
        of_values = holds_values and part == "range"
        members = [
            vocabulary.iri(key)
            for key in (datatypes if of_values else classes)
            if of_values or ends[key].kind == "class"
        ]
        if len(members) == 1:
            yield Triple(subject, term(f"rdfs:{part}"), members[0])
        elif members:
            name = f"{part}{description.node.id.encode().hex()}"
            yield Triple(subject, term(f"rdfs:{part}"), BlankNode(name))
            yield from _union(name, "rdfs:Datatype" if of_values else "owl:Class", members)


def _union(name: str, kind: str, members: list[NamedNode]) -> Iterator[Triple]:
    cells: list[BlankNode] = [BlankNode(f"{name}x{place}") for place in range(len(members))]
    yield Triple(BlankNode(name), TYPE, term(kind))
    yield Triple(BlankNode(name), term("owl:unionOf"), cells[0])
    for place, member in enumerate(members, start=1):
        yield Triple(cells[place - 1], term("rdf:first"), member)
        yield Triple(cells[place - 1], term("rdf:rest"), cells[place] if place < len(cells) else term("rdf:nil"))
