"""Glossaries in OWL, RDFS or SKOS: their named classes, concepts, properties and individuals."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from builder.documents.decoding import decode
from builder.documents.text import one_line
from builder.errors import InputError
from builder.graph.decisions.effects import DATATYPES, MAX_ENDS
from builder.graph.glossary.entries import Entry
from builder.language import name_key
from builder.language.evidence import DATATYPE_PREFIX, Kind

RDF, RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
OWL, SKOS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2004/02/skos/core#"
XSD, SKOS_XL = "http://www.w3.org/2001/XMLSchema#", "http://www.w3.org/2008/05/skos-xl#"

_KINDS: dict[str, Kind] = {
    **dict.fromkeys([OWL + "Class", RDFS + "Class", SKOS + "Concept"], "class"),
    **dict.fromkeys([OWL + "ObjectProperty", OWL + "DatatypeProperty", RDF + "Property"], "property"),
    OWL + "NamedIndividual": "entity",
}
_LABELS = (SKOS + "prefLabel", SKOS_XL + "prefLabel", RDFS + "label")
_SYNONYMS = (SKOS + "altLabel", SKOS_XL + "altLabel", "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym")
_DEFINITIONS = (SKOS + "definition", "http://purl.obolibrary.org/obo/IAO_0000115", RDFS + "comment")
_PARENTS = (RDFS + "subClassOf", SKOS + "broader")
_LANGUAGES = ("", "ko", "en")
_BUILT_IN = (RDF, RDFS, OWL, SKOS, XSD)
_NEAREST_DATATYPE = {"float": "double", "int": "integer", "long": "integer", "short": "integer"}


def read(content: bytes) -> list[Entry]:
    return list(_Ontology(content).entries())


class _Ontology:
    def __init__(self, content: bytes) -> None:
        self._said: defaultdict[tuple[object, str], list[object]] = defaultdict(list)
        self._kinds: dict[NamedNode, Kind] = {}
        for subject, predicate, target in _triples(content):
            if predicate == SKOS + "narrower":
                subject, predicate, target = target, SKOS + "broader", subject
            self._said[subject, predicate].append(target)
            if isinstance(subject, NamedNode) and not subject.value.startswith(_BUILT_IN):
                if predicate == RDF + "type" and isinstance(target, NamedNode) and target.value in _KINDS:
                    self._kinds[subject] = min(_KINDS[target.value], self._kinds.get(subject, "property"))
                elif predicate in _PARENTS:
                    self._kinds[subject] = "class"

    def entries(self) -> Iterator[Entry]:
        for node, kind in sorted(self._kinds.items(), key=lambda it: it[0].value):
            if "true" in self._texts(node, OWL + "deprecated"):
                continue
            label, *synonyms = self._names(node)
            entry = Entry(node.value, label, kind, synonyms=[*synonyms, *self._texts(node, *_SYNONYMS)])
            entry.definition = next(iter(self._texts(node, *_DEFINITIONS)), "")
            if kind == "property":
                entry.domain, entry.range = self._ends(node, RDFS + "domain"), self._ends(node, RDFS + "range")
            else:
                above = self._objects(node, *(_PARENTS if kind == "class" else [RDF + "type"]))
                entry.parents = sorted(
                    {self._names(it)[0] for it in above if isinstance(it, NamedNode) and _is_own(it)}
                )
            yield entry

    def _objects(self, node: object, *predicates: str) -> list[object]:
        return [target for predicate in predicates for target in self._said.get((node, predicate), ())]

    def _texts(self, node: object, *predicates: str) -> list[str]:
        """Untagged, Korean and English literals, in that order; those of another language only if there are none."""
        found = []
        for place, predicate in enumerate(predicates):
            for target in self._objects(node, predicate):
                for it in [target] if isinstance(target, Literal) else self._objects(target, SKOS_XL + "literalForm"):
                    if isinstance(it, Literal) and name_key((text := one_line(it.value))[:200], True):
                        tag = (it.language or "").partition("-")[0]
                        found.append((tag not in _LANGUAGES, place, (*_LANGUAGES, tag).index(tag), text))
        return [text for foreign, _, _, text in sorted(found) if not foreign] or [it[3] for it in sorted(found)[:1]]

    def _names(self, node: NamedNode) -> list[str]:
        return self._texts(node, *_LABELS) or [self._from_iri(node)]

    def _from_iri(self, node: NamedNode) -> str:
        local = unquote(re.split("[#/:]", node.value.rstrip("#/"))[-1])
        words = re.sub("(?<=[a-z])(?=[A-Z][a-z])|_", " ", local)
        return one_line(words.lower() if self._kinds.get(node) == "property" else words)

    def _ends(self, node: NamedNode, predicate: str) -> list[str]:
        ends = [it for end in self._objects(node, predicate) for it in (end, *self._union(end))]
        named = [it for it in ends if isinstance(it, NamedNode)]
        types = [it.value.removeprefix(XSD) for it in named if it.value.startswith(XSD)]
        types = [DATATYPE_PREFIX + _NEAREST_DATATYPE.get(it, "integer" if "Integer" in it else it) for it in types]
        classes = {self._names(it)[0] for it in named if _is_own(it)}
        return sorted(classes or {it if it in DATATYPES else "xsd:string" for it in types})

    def _union(self, node: object) -> Iterator[object]:
        cells = self._objects(node, OWL + "unionOf")
        for _ in range(MAX_ENDS + 1):  # a list can be circular
            yield from (member for cell in cells[:1] for member in self._objects(cell, RDF + "first"))
            cells = [rest for cell in cells[:1] for rest in self._objects(cell, RDF + "rest")]


def _is_own(node: NamedNode) -> bool:
    return not node.value.startswith(_BUILT_IN)


def _triples(content: bytes) -> Iterator[tuple[object, str, object]]:
    text = decode(content).lstrip()
    # An .owl file may be in either syntax.
    is_xml = re.match(r"<(?:[?!]|[\w.:-]+\s)", text) is not None
    format = RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE
    try:
        for quad in parse(_plain_xml(text) if is_xml else text, format, base_iri="urn:glossary:", lenient=True):
            yield quad.subject, quad.predicate.value, quad.object
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"not valid {format.name}: {one_line(str(error))[:300]}") from error


def _plain_xml(text: str) -> str:
    """With its entities expanded by Expat, which bounds how far they may grow. The RDF parser does not."""
    root = ElementTree.fromstring(text)
    if root.tag == f"{{{OWL}}}Ontology":
        raise InputError("it is in OWL/XML syntax: save it as RDF/XML or Turtle")
    return ElementTree.tostring(root, "unicode")
