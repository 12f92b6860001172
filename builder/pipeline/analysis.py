"""From chunks to their documents' evidence. A chunk is analysed only if today's analyser has not read it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from builder import language
from builder.batches import batched
from builder.language import Analysis
from builder.pipeline.work import Work
from builder.store.documents import ChunkRecord, Place
from builder.store.graph import Unit

_ANALYSED_AT_ONCE = 2000
_decode = msgspec.msgpack.Decoder(Analysis).decode

Analyser = Callable[[Sequence[str]], list[Analysis]]


class Resolved(NamedTuple):
    units: dict[int, Unit]
    analysed: dict[int, ChunkRecord]
    """The chunks that had to be analysed, ready to be stored."""


def unread(id: int, document: str, text: str) -> ChunkRecord:
    """A chunk that no analyser has read."""
    return ChunkRecord(id, document, 0, text, b"")


def resolve(layouts: Mapping[str, list[Place]], chunks: Mapping[int, ChunkRecord], analyse: Analyser) -> Resolved:
    """`chunks` holds every chunk of these documents."""
    analyses = {id: _decode(it.analysis) for id, it in chunks.items() if it.analyser == language.VERSION}
    analysed: dict[int, ChunkRecord] = {}
    if stale := [it for it in chunks.values() if it.id not in analyses]:
        for it, found in zip(stale, analyse([it.text for it in stale]), strict=True):
            analyses[it.id] = found
            analysed[it.id] = ChunkRecord(it.id, it.document, language.VERSION, it.text, msgspec.msgpack.encode(found))
    units = {
        place.chunk: Unit("document", name, evidence)
        for name, layout in layouts.items()
        if layout
        for place, evidence in zip(layout, language.resolve(name, [analyses[it.chunk] for it in layout]), strict=True)
    }
    return Resolved(units, analysed)


def resolve_as_stage(work: Work, layouts: Mapping[str, list[Place]], chunks: Mapping[int, ChunkRecord]) -> Resolved:
    """The same within a job, which shows its progress and can be cancelled meanwhile."""
    with work.stage("analyse"):
        return resolve(layouts, chunks, partial(_analyse, work))


def _analyse(work: Work, texts: Sequence[str]) -> list[Analysis]:
    found: list[Analysis] = []
    for some in batched(texts, _ANALYSED_AT_ONCE):
        work.check()
        found += language.analyse(some)
        work.advance("analyse", len(some))
    return found
