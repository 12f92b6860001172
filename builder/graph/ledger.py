"""The names that one batch works on, as they were and as they become."""

from collections.abc import Iterable
from copy import copy

from builder.store.graph import GraphTables, Name

ABSENT = Name()
"""Stands for any name that has no row. Never changed."""


class Ledger:
    def __init__(self, tables: GraphTables) -> None:
        self._tables = tables
        self.now: dict[str, Name] = {}
        """Every name loaded so far."""
        self.before: dict[str, Name] = {}
        """For each name that is being changed, its derived fields as stored. The tallies are shared with `now`."""

    def load(self, keys: Iterable[str]) -> None:
        missing = set(keys).difference(self.now)
        self.now.update(dict.fromkeys(missing, ABSENT))
        self.now.update(self._tables.names(sorted(missing)))

    def edit(self, key: str) -> Name:
        """A loaded name, to be changed and saved."""
        name = self.now[key]
        if key in self.before:
            return name
        self.before[key] = name
        self.now[key] = name = Name() if name is ABSENT else copy(name)
        return name

    def was(self, key: str) -> Name:
        return self.before.get(key) or self.now[key]

    def save(self) -> None:
        stored = [key for key, name in self.before.items() if name is not ABSENT]
        kept = {key: name for key in self.before if (name := self.now[key]).spellings or name.said or name.members}
        self._tables.replace_names(stored, kept)
