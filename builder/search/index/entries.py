"""What the index holds of a chunk and of a node. It comes from stored analyses: nothing is analysed again."""

from collections import Counter
from collections.abc import Collection

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from builder.language import Analysis, name_key
from builder.search.grams import bare, grams
from builder.search.index.segment import Entry, Field
from builder.store.graph import Unit
from builder.store.search import chunk_analyses
from builder.store.view import GraphView, Node

FORMAT = 1
"""Raise it when entries or segments change, so that old caches are dropped."""


class Label(Struct, frozen=True, array_like=True, gc=False):
    """A node, as the shelf of labels holds it."""

    node: str
    kind: str
    text: str
    names: tuple[str, ...]


decode_label = msgspec.msgpack.Decoder(Label).decode
_decode_analysis = msgspec.msgpack.Decoder(Analysis).decode
_encode = msgspec.msgpack.Encoder().encode


def label_id(node: str) -> int:
    return xxh3_64_intdigest(node.encode()) >> 1


def chunk_entries(view: GraphView, ids: Collection[int]) -> list[Entry]:
    """For those of the ids that are live chunks. The payload is the document's id."""
    analyses = chunk_analyses(view, ids)
    units = view.tables.units(analyses)
    vectors = view.documents.vectors(view.collection.model, analyses) if view.collection.model else {}
    return [
        _chunk(chunk, _decode_analysis(analyses[chunk]).terms.split(), unit, vectors.get(chunk, b""))
        for chunk, unit in units.items()
    ]


def label_entries(view: GraphView, ids: Collection[str]) -> list[Entry]:
    return [_label(node) for node in view.nodes(ids).values()]


def _chunk(chunk: int, terms: list[str], unit: Unit, vector: bytes) -> Entry:
    mentions, document = unit.evidence.mentions, unit.source
    features = {
        Field.TERM: Counter(terms),
        Field.NAME: {it.name: 1 for it in mentions if it.kind != "property"},
        Field.ABOUT: {bare(it.name): 1 for it in mentions if it.role == "about"},
        Field.FOLDER: {document[:end]: 1 for end, char in enumerate(document) if char == "/"},
    }
    return Entry(chunk, features, len(terms), document.encode(), vector)


def _label(node: Node) -> Entry:
    keys = [*map(bare, node.names), *(name_key(spelling, True) for spelling in (node.label, *node.aliases))]
    pieces = dict.fromkeys(grams(node.label), 1)
    label = Label(node.id, node.kind, node.label, node.names)
    return Entry(
        label_id(node.id), {Field.NAME: dict.fromkeys(keys, 1), Field.GRAM: pieces}, len(pieces), _encode(label)
    )
