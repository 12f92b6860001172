"""What the index holds of a chunk and of a node. It comes from stored analyses: nothing is analysed again."""

from collections import Counter
from collections.abc import Collection, Iterable
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from builder.embedding import embed, packed
from builder.language import name_key
from builder.search.grams import bare, grams, search_terms
from builder.search.index.segment import LARGEST_WEIGHT, Entry, Field
from builder.search.index.shelf import Shelf
from builder.store.elements import Node
from builder.store.graph import Unit
from builder.store.plans import is_row
from builder.store.search import chunk_analyses, chunk_texts
from builder.store.view import GraphView

FORMAT = 3
"""Raise it when entries or segments change, so that old caches are dropped."""
SKETCH_BITS = 1024


class Card(Struct, frozen=True, array_like=True, gc=False):
    """A chunk's payload."""

    document: str
    sketch: bytes
    """A bit for each of its terms, by hash: enough to tell near-duplicates."""


class Label(Struct, frozen=True, array_like=True, gc=False):
    """A node's payload."""

    node: str
    kind: str
    text: str
    names: tuple[str, ...]

    @classmethod
    def of(cls, node: Node) -> "Label":
        return cls(node.id, node.kind, node.label, () if node.table else node.names)


decode_card = msgspec.msgpack.Decoder(Card).decode
decode_label = msgspec.msgpack.Decoder(Label).decode
_decode_fields = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_encode = msgspec.msgpack.encode


def label_id(node: str) -> int:
    return xxh3_64_intdigest(node.encode()) >> 1


def chunk_entries(view: GraphView, ids: Collection[int], model: str) -> list[Entry]:
    """For those of the ids that are live chunks."""
    analyses = chunk_analyses(view, ids)
    units = view.tables.units(analyses)
    vectors = _vectors(view, analyses, model) if model else {}
    return [_chunk_entry(key, _terms(analyses[key]), unit, vectors.get(key, b"")) for key, unit in units.items()]


def label_entries(view: GraphView, ids: Collection[str]) -> list[Entry]:
    return [_label_entry(node) for node in view.nodes(ids).values()]


def touched_nodes(view: GraphView, labels: Shelf, changed: set[str]) -> set[str]:
    """These, and the nodes that they have joined or left: one with the same spellings is not listed as changed."""
    hits = labels.look_up(Field.NAME, changed)
    left = {decode_label(labels.payload(row)).node for row in hits.rows[hits.weights > 1].tolist()}
    return changed.union(left, view.lookup([name for name in changed if not is_row(name)]).values())


def _vectors(view: GraphView, ids: Collection[int], model: str) -> dict[int, bytes]:
    if model == view.collection.model:
        return view.documents.vectors(model, ids)
    # A stale index keeps its model, so that vectors never mix, and the database has dropped that model's.
    texts = chunk_texts(view, ids)
    return dict(zip(texts, packed(embed(model, list(texts.values()))), strict=True))


def _chunk_entry(chunk: int, terms: list[str], unit: Unit, vector: bytes) -> Entry:
    mentions, document, counts = unit.evidence.mentions, unit.source, Counter(terms)
    topics = [it for it in mentions if it.role == "about"]
    features = {
        Field.TERM: counts,
        Field.NAME: {it.name: 1 for it in mentions if it.kind != "property" and it.role != "implied"},
        Field.ABOUT: {bare(it.name): 1 for it in topics},
        Field.GRAM: _shares(topics[0].spelling.partition(" (")[0]) if topics else {},
        Field.FOLDER: {document[:end]: 1 for end, char in enumerate(document) if char == "/"},
    }
    return Entry(chunk, features, len(terms), _encode(Card(document, _sketch(counts))), vector)


def _label_entry(node: Node) -> Entry:
    spelled = (name_key(spelling, True) for spelling in (node.label, *node.aliases))
    label, pieces = Label.of(node), dict.fromkeys(grams(node.label), 1)
    features = {
        Field.NAME: dict.fromkeys(label.names, len(label.names)),
        Field.ABOUT: dict.fromkeys([*map(bare, label.names), *spelled], 1),
        Field.GRAM: pieces,
    }
    return Entry(label_id(node.id), features, len(pieces), _encode(label))


def _terms(analysis: bytes) -> list[str]:
    """`Analysis.terms`, its last field. The others are not decoded: an older analyser may have shaped them."""
    return search_terms(msgspec.msgpack.decode(_decode_fields(analysis)[-1], type=str))


def _shares(topic: str) -> dict[str, int]:
    """Each piece's share of the topic, by length, as a weight."""
    pieces = dict.fromkeys(grams(topic))
    whole = sum(map(len, pieces))
    return {piece: round(LARGEST_WEIGHT * len(piece) / whole) for piece in pieces}


def _sketch(terms: Iterable[str]) -> bytes:
    bits = np.zeros(SKETCH_BITS, bool)
    bits[np.fromiter(map(crc32, map(str.encode, terms)), np.int64) % SKETCH_BITS] = True
    return np.packbits(bits).tobytes()
