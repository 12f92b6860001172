"""Decisions as a file, to keep under version control or to take to another collection."""

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from builder.documents.decoding import decode
from builder.documents.limits import MAX_ID_CHARACTERS
from builder.documents.text import clean, one_line
from builder.errors import InputError
from builder.graph.decisions.effects import check
from builder.graph.writer import Writer
from builder.pipeline import decide
from builder.pipeline.decide import Made
from builder.store import decisions
from builder.store.decisions import Decision

MAX_BYTES = 200 * 1024 * 1024
MAX_AUTHOR_LENGTH = 200
_LATEST_TIME = 2.0**37
"""Within the year 9999, so that it can be printed as a date."""

_decode = msgspec.json.Decoder(Made).decode


def standing(connection: Connection, collection: int) -> list[Made]:
    stored = decisions.standing(connection, collection)
    return [Made(it.id, it.time, it.author, it.action, decide.decode_effect(effect)) for it, effect in stored]


def parse(content: bytes) -> list[Made]:
    if len(content) > MAX_BYTES:
        raise InputError(f"a file of decisions has at most {MAX_BYTES >> 20} MB")
    made = []
    for number, line in enumerate(clean(decode(content)).split("\n"), start=1):
        try:
            made += [_checked(_decode(line))] if line.strip() else []
        except (msgspec.MsgspecError, InputError) as error:
            raise InputError(f"line {number} is not an exported decision, so none was imported: {error}") from error
    return made


def adopt(writer: Writer, made: list[Made]) -> list[Decision]:
    """Records those that the collection has never had, after its own and in the file's order."""
    known = decisions.history(writer.connection, writer.collection.id, None, None)
    have = {(it.time, it.author, it.action, it.summary): it.id for it in known}
    ids: dict[int, int] = {}
    new: list[Made] = []
    for it in made:
        identity = (it.time, it.author, it.action, decide.shortened(it.effect.summary))
        if identity not in have:
            have[identity] = (known[0].id if known else 0) + len(new) + 1
            lifts = sorted({ids[earlier] for earlier in it.effect.lifts if earlier in ids})
            new.append(replace(it, id=have[identity], effect=replace(it.effect, lifts=lifts)))
        ids[it.id] = have[identity]
    return decide.record(writer, new)


def _checked(made: Made) -> Made:
    check(effect := made.effect)
    documents = effect.namesake.documents if effect.namesake else []
    if any(len(name) > MAX_ID_CHARACTERS or name != clean(name) for name in documents):
        raise InputError("it names a document by an id that none can have")
    if not 0 <= made.time < _LATEST_TIME:
        raise InputError("its time is not in seconds since 1970")
    author, action = (one_line(text)[:MAX_AUTHOR_LENGTH] for text in (made.author, made.action))
    return replace(made, author=author, action=action, effect=replace(effect, summary=one_line(effect.summary)))
