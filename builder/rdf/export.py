"""Exports, streamed a page of nodes at a time."""

from collections.abc import Iterator
from typing import BinaryIO, Literal

import msgspec
from pyoxigraph import RdfFormat, serialize

from builder.rdf.owl import owl_triples
from builder.rdf.triples import Vocabulary, graph_triples, ntriples
from builder.store.view import Description, Edge, GraphView

Format = Literal["jsonl", "owl", "turtle", "ntriples"]

_LISTED_EDGES = ("type", "subclass", "relation", "declaration")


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
            serialize(graph_triples(view), out, RdfFormat.TURTLE, prefixes=prefixes)
        case "ntriples":
            for page in view.pages():
                out.write(ntriples(view, page).encode())


def _write_jsonl(view: GraphView, out: BinaryIO) -> None:
    """Sorted by node id, each node followed by its edges. Nothing in it depends on how the graph came to be."""
    encoder = msgspec.json.Encoder()
    for page in view.pages():
        described = view.describe(page)
        sources = view.sources(described)
        rows = view.same_as([it.node for it in described])
        out.write(encoder.encode_lines([line for it in described for line in _lines(it, sources, rows)]))


def _lines(
    description: Description, sources: dict[str | Edge, list[str]], rows: dict[str, str]
) -> Iterator[dict[str, object]]:
    node, edges = description.node, description.edges
    optional = {
        "comment": node.comment,
        "same_as": rows.get(node.id),
        "table": node.table,
        "domain": [edge.object for edge in edges if edge.kind == "domain"],
        "range": [edge.object for edge in edges if edge.kind == "range"],
        "values": [
            {"predicate": edge.predicate, **msgspec.structs.asdict(edge.value), "sources": sources[edge]}
            for edge in edges
            if edge.kind == "value"
        ],
    }
    line = {
        "node": node.id,
        "kind": node.kind,
        "label": node.label,
        "aliases": node.aliases,
        "sources": sources[node.id],
    }
    yield {**line, **{field: content for field, content in optional.items() if content}}
    for edge in edges:
        if edge.kind in _LISTED_EDGES:
            ends = {"edge": edge.kind, "from": edge.subject, "to": edge.object}
            yield {**ends, "predicate": edge.predicate or None, "sources": sources[edge]}
