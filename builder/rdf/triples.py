"""The IRIs of a collection, and the triples of a node."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from builder.language.evidence import DATATYPE_PREFIX, Value
from builder.store.cells import id_part
from builder.store.elements import Description, Edge
from builder.store.plans import ROW_PREFIX, is_row
from builder.store.row_graph import ROW_EDGES, RowGraph
from builder.store.rows import Row, by_table
from builder.store.view import GraphView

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

_LABEL = str(LABEL)
_OF_KIND = {kind: f"{TYPE} {concept}" for kind, concept in KINDS.items()}
_PREDICATES = {kind: str(verb) for kind, verb in _FIXED.items()}
_REMEMBERED = 1 << 14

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
    """The IRIs that a domain name forms, `urn:ontobuild:<domain>:<node id>`, and the triples made of them.

    Triples are written as N-Triples, which is several times faster than making an object of each.
    """

    def __init__(self, domain: str) -> None:
        self.ontology = NamedNode(f"urn:ontobuild:{_escape(domain).replace(':', '%3A')}")
        self.namespace = f"{self.ontology.value}:"
        self.prefixes = {"": self.namespace, **PREFIXES}
        self._written = lru_cache(maxsize=_REMEMBERED)(lambda node: f"<{self._address(node)}>")

    def iri(self, node: str) -> NamedNode:
        return NamedNode(self._address(node))

    def node_id(self, iri: str) -> str | None:
        if iri.startswith(self.namespace):
            return unquote(iri.removeprefix(self.namespace))
        absolute = (ROW_PREFIX + iri).startswith(_ABSOLUTE_ROWS) and not iri.startswith(tuple(PREFIXES.values()))
        return ROW_PREFIX + iri if absolute else None

    def triples(self, description: Description) -> Iterator[Triple]:
        return parsed(self.lines(description))

    def lines(self, description: Description, same_as: str | None = None) -> str:
        node, edges = description.node, description.edges
        said = [f"{ALIAS} {Literal(alias)}" for alias in node.aliases]
        if node.comment:
            said.append(f"{COMMENT} {Literal(node.comment)}")
        fixed = _predicates(edges) if node.kind == "property" else _PREDICATES
        # A declaration is said by its property's domain and range.
        said += [self._said(it.kind, it.predicate, it.object, fixed) for it in edges if it.kind != "declaration"]
        if same_as:
            said.append(f"{SAME_AS} {self._written(same_as)}")
        return self._about(node.id, node.kind, node.label, said)

    def row_lines(self, graph: RowGraph, rows: list[Row]) -> Iterator[str]:
        """Made a column at a time, and each value of it once."""
        joined = defaultdict(list)
        for subject, kind, verb, target in sorted(graph.joined_edges(rows)):
            joined[subject].append(self._said(kind, verb, target, _PREDICATES))
        for table, its in by_table(rows):
            columns = []
            for column in graph.columns(table, its, ROW_EDGES):
                texts = {
                    it: self._said(column.kind, column.predicate, it, _PREDICATES) for it in set(column.objects) if it
                }
                columns.append(map(texts.get, column.objects))
            for row, *cells in zip(its, *columns, strict=True):
                said = dict.fromkeys(filter(None, cells + joined[row.id]))  # merged properties can say a thing twice
                yield self._about(row.id, "entity", table.plan.label_of(row.cells), said)

    def _about(self, node: str, kind: str, label: str, said: Iterable[str]) -> str:
        subject = f"<{self._address(node)}> "
        return subject + f" .\n{subject}".join([_OF_KIND[kind], f"{_LABEL} {Literal(label)}", *said]) + " .\n"

    def _said(self, kind: str, predicate: str, target: str, fixed: dict[str, str]) -> str:
        """An edge's predicate and object."""
        end = _literal(target) if kind == "value" else self._written(target)
        return f"{fixed.get(kind) or self._written(predicate)} {end}"

    def _address(self, node: str) -> str:
        if node.startswith(_ABSOLUTE_ROWS):
            return node.removeprefix(ROW_PREFIX)
        return term(node).value if node.startswith(DATATYPE_PREFIX) else self.namespace + _escape(node)


def _predicates(edges: list[Edge]) -> dict[str, str]:
    """For a property, which may have several domains or ranges."""
    ends = Counter(edge.kind for edge in edges)
    return _PREDICATES | {kind: str(verb) for kind, verb in _ONE_OF.items() if ends[kind] > 1}


def _literal(encoded: str) -> str:
    value = Value.decode(encoded)
    # Servers store numbers by value, and would hand 1.50 back as 1.5.
    trimmed = value.datatype == "decimal" and not value.unit and "." in value.lexical
    lexical = value.lexical.rstrip("0").rstrip(".") if trimmed else value.lexical
    return str(Literal(lexical, datatype=datatype_of(value.datatype, value.unit)))


@lru_cache(maxsize=1024)
def datatype_of(name: str, unit: str) -> NamedNode:
    """A quantity's datatype is its unit, `"12"^^unit:kg`, so that nobody adds kilograms to tonnes unawares."""
    return NamedNode(PREFIXES["unit"] + _escape(unit) if unit else PREFIXES["xsd"] + name)


def ntriples(view: GraphView, nodes: Collection[str]) -> str:
    """All triples with these nodes as their subject. None holds a blank node, so a follower can replace them."""
    vocabulary, named = Vocabulary(view.collection.domain), [key for key in nodes if not is_row(key)]
    same_as = view.rows.stored.same_as(named)
    lines = [vocabulary.lines(it, same_as.get(it.node.id)) for it in view.describe(named)]
    lines += vocabulary.row_lines(view.rows, sorted(view.rows.entities(nodes), key=attrgetter("id")))
    return "".join(lines)


def parsed(text: str) -> Iterator[Triple]:
    """Of N-Triples that we wrote ourselves, and so need not check."""
    return map(attrgetter("triple"), parse(text, RdfFormat.N_TRIPLES, lenient=True))
