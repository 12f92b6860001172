"""The index of an ontology's terms: its classes, properties and metrics, by their words and by their meaning."""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from builder.batches import batched
from builder.embedding import embed, packed
from builder.language import VERSION
from builder.language.english import search_terms
from builder.query.contract import metrics_of
from builder.search.grams import grams
from builder.search.index import cache
from builder.search.index.entries import label_id
from builder.search.index.segment import Entry, Field, build
from builder.search.index.shelf import Part, Shelf
from builder.store.changes import Change
from builder.store.view import GraphView

KINDS = ("class", "property")
METRIC = "metric"
_PAGE = 2000
_LARGEST_SEGMENT = 1 << 17
_EMBEDDED_COMMENT = 200
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")
HANGUL = re.compile("[가-힣]+(?: [가-힣]+)*")

log = logging.getLogger(__name__)


class Term(Struct, frozen=True, array_like=True, gc=False):
    id: str
    """A node's id, or a metric's IRI."""
    kind: str
    spellings: tuple[str, ...]
    """The label, then the aliases."""
    comment: str
    basis: str
    """The analyser and the model that made its entry."""


decode = msgspec.msgpack.Decoder(Term).decode
_encode = msgspec.msgpack.Encoder().encode


def words(text: str) -> list[str]:
    """Stems, with `UnitPrice` as two; and for Korean, pairs of syllables, which need no morphology."""
    korean = [piece for run in HANGUL.findall(text) for piece in grams(run) or [run]]
    return list(dict.fromkeys(search_terms(_HUMP.sub(" ", HANGUL.sub(" ", text))) + korean))


def load(folder: Path) -> Shelf | None:
    index = cache.load(folder)
    return index.labels if index else None


def write(view: GraphView, change: Change, base: Path | None, draft: Path) -> None:
    """A term that reads as it did keeps its entry, so not even a rebuild embeds it again."""
    if base and (shelf := load(base)):
        shutil.copytree(base, draft, copy_function=os.link)
    else:
        shelf, change = Shelf(), Change(everything=True)
        draft.mkdir()
    if change.everything:
        suspects = shelf.ids(np.arange(shelf.rows)).tolist()
    else:
        old_metrics = shelf.ids(shelf.look_up(Field.NAME, [METRIC]).rows).tolist()
        suspects = [*map(label_id, change.nodes), *old_metrics]
    old = {shelf.payload(row) for row in shelf.find(set(suspects))}
    new = {_encode(term): term for term in _terms(view, change)}
    come = [term for payload, term in new.items() if payload not in old]
    if view.collection.model and len(come) > _PAGE:
        log.warning("embedding %s terms of %s, once", f"{len(come):,}", view.collection.name)
    parts = [Part.of(build(_entries(view, page))) for page in batched(come, _PAGE)]
    kept = shelf.without([label_id(decode(payload).id) for payload in old - new.keys()])
    cache.save(draft, cache.Index(labels=Shelf([*kept.parts, *parts]).tidied(_LARGEST_SEGMENT)))


def _terms(view: GraphView, change: Change) -> Iterator[Term]:
    basis = f"{VERSION} {view.collection.model}"
    for page in view.pages(KINDS) if change.everything else batched(change.nodes, _PAGE):
        for node in view.nodes(page).values():
            if node.kind in KINDS:
                yield Term(node.id, node.kind, (node.label, *node.aliases), node.comment, basis)
    for metric in metrics_of(view):
        yield Term(metric.iri, METRIC, (metric.label, metric.name), metric.definition, basis)


def _entries(view: GraphView, terms: list[Term]) -> list[Entry]:
    vectors = [b""] * len(terms)
    if model := view.collection.model:
        vectors = packed(embed(model, list(map(_meaning, terms))))
    return [_entry(term, vector) for term, vector in zip(terms, vectors, strict=True)]


def _meaning(term: Term) -> str:
    label = _HUMP.sub(" ", term.spellings[0]).lower()
    return f"{label}: {term.comment[:_EMBEDDED_COMMENT]}" if term.comment else label


def _entry(term: Term, vector: bytes) -> Entry:
    spelled = [words(spelling) for spelling in term.spellings]
    features = {
        Field.GRAM: {word: 1 for spelling in spelled for word in spelling},
        Field.TERM: dict.fromkeys(words(term.comment), 1) if term.comment else {},
        Field.NAME: {METRIC: 1} if term.kind == METRIC else {},
    }
    return Entry(label_id(term.id), features, min(map(len, spelled)) or 1, _encode(term), vector)
