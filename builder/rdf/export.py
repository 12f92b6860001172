"""Exports, streamed a page of nodes at a time."""

from itertools import chain
from typing import BinaryIO, Literal

import msgspec
from msgspec import Struct
from pyoxigraph import RdfFormat, serialize

from builder.rdf.owl import owl_triples
from builder.rdf.triples import Vocabulary, ntriples, parsed
from builder.store.elements import Description, Edge
from builder.store.provenance import Provenance
from builder.store.view import GraphView

Format = Literal["jsonl", "owl", "turtle", "ntriples"]


class _Value(Struct, gc=False):
    predicate: str
    datatype: str
    lexical: str
    unit: str
    sources: list[str]


class _NodeLine(Struct, omit_defaults=True, gc=False):
    node: str
    kind: str
    label: str
    aliases: tuple[str, ...]
    sources: list[str]
    comment: str = ""
    same_as: str = ""
    table: str = ""
    domain: list[str] = []
    range: list[str] = []
    values: list[_Value] = []


class _EdgeLine(Struct, rename={"start": "from"}, gc=False):
    edge: str
    start: str
    to: str
    predicate: str | None
    sources: list[str]


def export(view: GraphView, format: Format, out: BinaryIO) -> None:
    prefixes = Vocabulary(view.collection.domain).prefixes
    match format:
        case "jsonl":
            _write_jsonl(view, out)
        case "owl":
            serialize(
                owl_triples(view), out, RdfFormat.RDF_XML, prefixes={p: prefixes[p] for p in ("rdfs", "owl", "skos")}
            )
        case "turtle":
            triples = chain.from_iterable(parsed(ntriples(view, page)) for page in view.pages())
            serialize(triples, out, RdfFormat.TURTLE, prefixes=prefixes)
        case "ntriples":
            for page in view.pages():
                out.write(ntriples(view, page).encode())


def _write_jsonl(view: GraphView, out: BinaryIO) -> None:
    """Sorted by node id, each node followed by its edges. Nothing in it depends on how the graph came to be."""
    encoder, provenance = msgspec.json.Encoder(), Provenance(view)
    for page in view.pages():
        described = view.describe(page)
        sources, rows = provenance.sources(described), view.rows.stored.same_as(page)
        lines = [line for it in described for line in _lines(it, sources, rows.get(it.node.id, ""))]
        out.write(encoder.encode_lines(lines))


def _lines(description: Description, sources: dict[str | Edge, list[str]], same_as: str) -> list[_NodeLine | _EdgeLine]:
    node = description.node
    line = _NodeLine(node.id, node.kind, node.label, node.aliases, sources[node.id], node.comment, same_as, node.table)
    lines: list[_NodeLine | _EdgeLine] = [line]
    for edge in description.edges:
        match edge.kind:
            case "value":
                value = edge.value
                line.values.append(_Value(edge.predicate, value.datatype, value.lexical, value.unit, sources[edge]))
            case "domain":
                line.domain.append(edge.object)
            case "range":
                line.range.append(edge.object)
            case _:
                lines.append(_EdgeLine(edge.kind, edge.subject, edge.object, edge.predicate or None, sources[edge]))
    return lines
