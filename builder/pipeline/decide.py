"""Records and undoes decisions. The history and the graph change in the caller's one transaction."""

import time
from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from builder.errors import InputError, NotFoundError
from builder.graph.decisions.cycles import refuse_decided_cycle
from builder.graph.decisions.effects import Effect, evidence_of
from builder.graph.decisions.planning import topic_of
from builder.graph.writer import Writer
from builder.pipeline.amend import amend_again
from builder.store import decisions
from builder.store.decisions import Decision
from builder.store.documents import unit_id
from builder.store.graph import GraphTables, Unit

_LONGEST_SUMMARY = 400
_MAY_CLOSE_A_CYCLE = ("parent", "unparent", "merge", "apart", "kind", "hide")

encode = msgspec.msgpack.encode
decode_effect = msgspec.msgpack.Decoder(Effect).decode


class Made(Struct, forbid_unknown_fields=True):
    """A decision as it is recorded, and as a line of an exported file."""

    id: int
    time: float
    author: str
    action: str
    effect: Effect


def record(writer: Writer, made: Sequence[Made]) -> list[Decision]:
    connection, collection = writer.connection, writer.collection.id
    rows = [Decision(it.id, it.time, it.author, it.action, shortened(it.effect.summary)) for it in made]
    stored = [(row, topic_of(it.effect), encode(it.effect)) for row, it in zip(rows, made, strict=True)]
    decisions.insert(connection, collection, stored)
    lifted = [decision for it in made for decision in it.effect.lifts]
    decisions.lift(connection, collection, lifted, 1)
    _enforce(writer, {*lifted, *(it.id for it in made)})
    return rows


def undo(writer: Writer, id: int, author: str) -> Decision:
    connection, collection = writer.connection, writer.collection.id
    if not (found := decisions.get(connection, collection, [id] if 0 < id < 1 << 62 else [])):
        raise NotFoundError(f"no decision {id}")
    decision, effect = found[0]
    if decision.undone is not None:
        raise InputError(f"decision {id} has been undone already, by {decision.undone_by}")
    lifted, now = decode_effect(effect).lifts, time.time()
    decisions.mark_undone(connection, collection, id, now, author)
    decisions.lift(connection, collection, lifted, -1)
    _enforce(writer, {id, *lifted})
    return replace(decision, undone=now, undone_by=author)


def units_in_force(writer: Writer) -> dict[int, Unit]:
    """Made anew from their spellings, for a rebuild."""
    standing = decisions.standing(writer.connection, writer.collection.id)
    return {_unit_id(it): _unit(it, decode_effect(effect)) for it, effect in standing if it.in_force}


def _enforce(writer: Writer, ids: Collection[int]) -> None:
    """Brings the graph into line with these decisions, each of which may have come into force or left it."""
    connection, collection = writer.connection, writer.collection.id
    units: dict[int, Unit | None] = {}
    documents: set[str] = set()
    suspects: set[str] = set()
    for decision, stored in decisions.get(connection, collection, ids):
        effect = decode_effect(stored)
        units[_unit_id(decision)] = _unit(decision, effect) if decision.in_force else None
        involved = {term for it in effect.says if it.verb in _MAY_CLOSE_A_CYCLE for term in (it.subject, it.object)}
        suspects.update(term.key() for term in involved if not isinstance(term, str))
        if split := effect.namesake:
            kept = encode(replace(split, documents=[])) if decision.in_force else None
            decisions.replace_split(connection, collection, decision.id, set(split.documents), kept)
            documents.update(split.documents)
    writer.apply({**units, **amend_again(writer, documents)} if documents else units)
    refuse_decided_cycle(GraphTables(connection, writer.collection.graph), suspects)


def _unit_id(decision: Decision) -> int:
    return unit_id("", "decision", str(decision.id))  # no document has the empty name


def _unit(decision: Decision, effect: Effect) -> Unit:
    return Unit("decision", "", evidence_of(effect, decision.id))


def shortened(summary: str) -> str:
    return summary if len(summary) <= _LONGEST_SUMMARY else summary[: _LONGEST_SUMMARY - 1] + "…"
