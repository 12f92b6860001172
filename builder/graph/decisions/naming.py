"""From what a person typed to a node, and from a node back to a spelling that a decision can keep."""

import re

from builder.documents.text import one_line
from builder.errors import InputError, NotFoundError
from builder.graph.decisions.effects import Term
from builder.language import name_key, qualified
from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX, Kind
from builder.store.elements import Node
from builder.store.graph import Name
from builder.store.plans import is_row
from builder.store.view import GraphView

_QUALIFIED = re.compile(r"(.+?) ?\(([^()]+)\)")
_ROW = "{!r} is a database row: change it in its source, or decide on its table's class or properties"
_KINDS: dict[str, tuple[Kind, ...]] = {
    "class": ("class", "entity"),
    "entity": ("entity", "class"),
    "property": ("property",),
}


def parted(text: str) -> tuple[str, str]:
    """A name or key, and the qualifier in brackets after it."""
    match = _QUALIFIED.fullmatch(text) if len(text) <= MAX_NAME_LENGTH else None
    return (match[1], match[2]) if match else (text, "")


class Names:
    """One snapshot's names. `verbs` narrows a look-up to properties, or to all that are not."""

    def __init__(self, view: GraphView) -> None:
        self.view = view

    def state(self, key: str) -> Name:
        return self.view.tables.names([key]).get(key) or Name()

    def group(self, key: str) -> dict[str, Name]:
        """Every name that is one thing with this one, its root first."""
        root = self.state(key).root or key
        state = self.state(root)
        return {root: state, **dict(sorted(self.view.tables.names(state.members).items()))}

    def ranks(self, key: str, verb: str) -> list[int]:
        """The decisions that say this of the name, or of any that is one with it."""
        return sorted(rank for it in self.group(key).values() for said, _, rank in it.said if said == verb and rank)

    def key(self, typed: str, verbs: bool | None = None) -> str | None:
        """The name that was meant: one that has a node, else one that is hidden. Its exact spelling breaks a tie."""
        if is_row(text := one_line(typed)):
            raise InputError(_ROW.format(text[:MAX_NAME_LENGTH]))
        stem, qualifier = parted(text)
        keys = [name_key(text, True), name_key(text, False)]
        tried = [text, *(qualified(name_key(stem, it), qualifier) for it in (True, False)), *keys]
        tried = [key for key in (*tried, PROPERTY_PREFIX + keys[0]) if verbs in (None, key.startswith(PROPERTY_PREFIX))]
        known = self.view.tables.names(tried)
        if text in known and known[text].node:
            return text
        live = [key for key in tried if key in known and known[key].node]
        exact = [key for key in live if any(spelling == text for spelling, _, _ in known[key].spellings)]
        return next(iter(exact or live or [key for key in tried if key in known and self.ranks(key, "hide")]), None)

    def find(self, typed: str, verbs: bool | None = None) -> Node | None:
        if (key := self.key(typed, verbs)) is None:
            return None
        if node := self.state(key).node:
            return self.view.nodes([node])[node]
        raise InputError(f"{one_line(typed)!r} is hidden by decision {self.ranks(key, 'hide')[-1]}: undo that first")

    def node(self, typed: str, verbs: bool | None = None) -> Node:
        if node := self.find(typed, verbs):
            return node
        if not verbs and self.view.rows_named([name_key(one_line(typed), True)], 1):
            raise InputError(_ROW.format(typed[:MAX_NAME_LENGTH]))
        what = {None: "node", True: "property", False: "class or entity"}[verbs]
        raise NotFoundError(f"no {what} is named {typed[:MAX_NAME_LENGTH]!r}")

    def term(self, key: str) -> Term:
        """The commonest spelling that gives this key."""
        name = self.state(key)
        stem, qualifier = parted(key)
        kinds = _KINDS["property" if key.startswith(PROPERTY_PREFIX) else name.kind or "entity"]
        spellings = [it[0] for it in sorted(name.spellings, key=lambda it: (-name.spellings[it], it))]
        spellings = [parted(it)[0] if qualifier else it for it in map(one_line, spellings)]
        for spelling in (*spellings, stem.removeprefix(PROPERTY_PREFIX)):
            for kind in kinds:
                if name_key(spelling, True) and (term := Term(spelling, kind, qualifier)).key() == key:
                    return term
        return Term(spellings[0] if spellings else key, kinds[0], id=key)
