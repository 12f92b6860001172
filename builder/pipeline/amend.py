"""What people and the language model add to a document's evidence. It runs under the writer's lease."""

from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from builder import language
from builder.graph.decisions.effects import Namesake
from builder.graph.decisions.namesakes import renamed
from builder.graph.writer import Writer
from builder.pipeline import prepare
from builder.store import decisions
from builder.store.documents import Documents
from builder.store.graph import Unit

_decode_namesake = msgspec.msgpack.Decoder(Namesake).decode


def amend(writer: Writer, units: dict[int, Unit]) -> dict[int, Unit]:
    """`units` holds the resolved evidence of whole documents, whose chunks are already stored."""
    return _with_splits(writer, units)


def amend_again(writer: Writer, documents: Collection[str]) -> dict[int, Unit]:
    """The evidence of those of these documents that exist, after a change in what amends it."""
    stored = Documents(writer.connection, writer.collection.id)
    records = stored.named(documents).values()
    chunks = stored.chunks([place.chunk for record in records for place in record.layout]).values()
    analyses = {it.id: prepare.decode_analysis(it.analysis) for it in chunks if it.analyser == language.VERSION}
    if stale := [it for it in chunks if it.id not in analyses]:  # the rebuild after an upgrade has yet to reach them
        analyses.update(zip([it.id for it in stale], language.analyse([it.text for it in stale]), strict=True))
    units: dict[int, Unit] = {}
    for record in records:
        units |= prepare.resolve(record.name, record.layout, analyses)
    return amend(writer, units)


def _with_splits(writer: Writer, units: dict[int, Unit]) -> dict[int, Unit]:
    splits = decisions.splits_in(writer.connection, writer.collection.id, {unit.source for unit in units.values()})
    amended = dict(units)
    for key, unit in units.items():
        for namesake in splits.get(unit.source, ()):
            amended[key] = unit = replace(unit, evidence=renamed(unit.evidence, _decode_namesake(namesake)))
    return amended
