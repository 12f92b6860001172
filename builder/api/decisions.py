"""Curating a collection: decisions, their history, and glossaries."""

import getpass
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from builder.checks import check_counts
from builder.documents.text import one_line
from builder.errors import InputError
from builder.graph import glossary
from builder.graph.decisions.actions import Action
from builder.graph.decisions.effects import Effect, check
from builder.graph.decisions.planning import Planner, action_name, topic_of
from builder.graph.glossary.entries import confirm
from builder.graph.writer import Writer, writing
from builder.pipeline import decide, transfer
from builder.pipeline.decide import Made
from builder.store import decisions
from builder.store.decisions import Decision
from builder.store.view import GraphView

if TYPE_CHECKING:
    from builder.api.collection import Collection


class Confirmed(Struct, frozen=True):
    decision: Decision
    unchanged: bool
    """The same file was in force already, as that decision."""
    notes: list[str]
    """What was left out or replaced, and why."""


class Decisions:
    """Each change is in the graph when its method returns; `wait` is about the mirror and the registry.

    `author` is by default the user who runs the process.
    """

    def __init__(self, collection: "Collection") -> None:
        self._collection, self._database, self._id = collection, collection.database, collection.id

    def apply(self, action: Action, *, author: str = "", wait: bool = True) -> Decision:
        """Makes one decision; see `builder.graph.decisions.actions`. One that is refused changes nothing."""
        action = _validated(action)
        with writing(self._database, self._id) as writer:
            effect = Planner(GraphView(writer.connection, writer.collection)).plan(action)
            check(effect)
            decision = self._record(writer, action_name(action), effect, author)
        self._collection.follow_up(wait=wait)
        return decision

    def undo(self, id: int, *, author: str = "", wait: bool = True) -> Decision:
        """Makes the graph what it would be had this decision never been made. It stays in the history."""
        with writing(self._database, self._id) as writer:
            decision = decide.undo(writer, id, checked_author(author))
        self._collection.follow_up(wait=wait)
        return decision

    def history(self, *, before: int | None = None, limit: int | None = 50) -> list[Decision]:
        """Newest first. For the next page, pass the last id as `before`."""
        check_counts(before=before, limit=limit)
        with self._database.read() as connection:
            return decisions.history(connection, self._id, before, limit)

    def glossary(
        self, file: str | os.PathLike[str], content: bytes | None = None, *, author: str = "", wait: bool = True
    ) -> Confirmed:
        """Confirms a glossary, in place of any earlier version of that file. With `content`, `file` only names it."""
        name = one_line(str(Path(file).resolve() if content is None else file))
        try:
            entries = glossary.read(name, _content(file, glossary.MAX_BYTES) if content is None else content)
            effect, notes = confirm(name, entries)
            check(effect)
        except InputError as error:
            raise InputError(f"{Path(name).name}: {error}") from error
        with writing(self._database, self._id) as writer:
            earlier = decisions.on_topic(writer.connection, self._id, topic_of(effect))
            for last, stored in decisions.get(writer.connection, self._id, earlier[-1:]):
                if replace(decide.decode_effect(stored), lifts=[]) == effect:
                    return Confirmed(last, True, notes)
                notes.append(f"it replaces decision {last.id}, an earlier version of the same file")
            decision = self._record(writer, "glossary", replace(effect, lifts=earlier), author)
        self._collection.follow_up(wait=wait)
        return Confirmed(decision, False, notes)

    def export(self, out: BinaryIO) -> None:
        """Writes the decisions that have not been undone, one JSON object a line."""
        with self._database.read() as connection:
            out.write(msgspec.json.Encoder().encode_lines(transfer.standing(connection, self._id)))

    def load(self, file: str | os.PathLike[str] | bytes, *, wait: bool = True) -> list[Decision]:
        """Imports an exported file, whole or not at all, and returns the decisions that were not here yet."""
        made = transfer.parse(file if isinstance(file, bytes) else _content(file, transfer.MAX_BYTES))
        with writing(self._database, self._id) as writer:
            added = transfer.adopt(writer, made)
        self._collection.follow_up(wait=wait)
        return added

    def _record(self, writer: Writer, action: str, effect: Effect, author: str) -> Decision:
        made = Made(decisions.next_id(writer.connection, self._id), time.time(), checked_author(author), action, effect)
        return decide.record(writer, [made])[0]


def _validated(action: Action) -> Action:
    """A struct's constructor checks no types, and one string given for a tuple would be read letter by letter."""
    try:
        checked: Action = msgspec.convert(msgspec.structs.asdict(action), type(action))
    except msgspec.ValidationError as error:
        raise InputError(f"bad {action_name(action)} decision: {error}") from error
    return checked


def _content(file: str | os.PathLike[str], limit: int) -> bytes:
    with Path(file).open("rb") as opened:
        return opened.read(limit + 1)


def checked_author(given: str) -> str:
    try:
        return one_line(given)[: transfer.MAX_AUTHOR_LENGTH] or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
