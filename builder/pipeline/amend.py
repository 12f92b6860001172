"""What people and the language model add to a document's evidence. It runs under the writer's lease."""

from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from builder import language
from builder.graph.decisions.effects import Namesake
from builder.graph.decisions.namesakes import renamed
from builder.graph.writer import Writer
from builder.llm.grounding import grounded
from builder.llm.prompt import Claim
from builder.pipeline import analysis
from builder.store import decisions, relations
from builder.store.documents import Documents
from builder.store.graph import Unit

_decode_claims = msgspec.msgpack.Decoder(list[Claim]).decode
_decode_namesake = msgspec.msgpack.Decoder(Namesake).decode


def amend(writer: Writer, units: dict[int, Unit]) -> dict[int, Unit]:
    """`units` holds the resolved evidence of chunks that are already stored."""
    has_splits, has_pass = relations.amendments(writer.connection, writer.collection.id)
    units = _with_replies(writer, units) if has_pass else units
    return _with_splits(writer, units) if has_splits else units


def amend_again(writer: Writer, documents: Collection[str], only: Collection[int] = ()) -> dict[int, Unit]:
    """The evidence of those of these documents that exist, or of `only` some chunks, after what amends it changed."""
    stored = Documents(writer.connection, writer.collection.id)
    layouts = {name: record.layout for name, record in stored.named(documents).items()}
    chunks = stored.chunks([place.chunk for layout in layouts.values() for place in layout])
    units = analysis.resolve(layouts, chunks, language.analyse).units
    return amend(writer, {chunk: units[chunk] for chunk in only or units})


def _with_replies(writer: Writer, units: dict[int, Unit]) -> dict[int, Unit]:
    tables = relations.PassTables(writer.connection, writer.collection.id)
    texts = {key: it.text for key, it in Documents(writer.connection, writer.collection.id).chunks(units).items()}
    replies = tables.catch_up(state.reader, texts) if (state := tables.get()) else {}
    return units | {
        key: replace(units[key], evidence=grounded(units[key].evidence, texts[key], _decode_claims(claims)))
        for key, claims in replies.items()
    }


def _with_splits(writer: Writer, units: dict[int, Unit]) -> dict[int, Unit]:
    splits = decisions.splits_in(writer.connection, writer.collection.id, {unit.source for unit in units.values()})
    amended = dict(units)
    for key, unit in units.items():
        for namesake in splits.get(unit.source, ()):
            amended[key] = unit = replace(unit, evidence=renamed(unit.evidence, _decode_namesake(namesake)))
    return amended
