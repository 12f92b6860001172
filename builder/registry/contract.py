"""The contract: the file that people write, read together with what the sources have led us to expect."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

from builder.checks import checked_name
from builder.errors import InputError
from builder.registry.formula import Formula
from builder.sources.toml_files import Names, listed, parse_toml
from builder.store import registry, sources
from builder.store.registry import Provision
from builder.store.sources import SourceTable
from builder.store.view import GraphView

MIN_OVERLAP = 0.95
_DURATION = re.compile(r"(\d{1,9}) ?(s|min|m|h|d)")
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class Metric(Struct, frozen=True, forbid_unknown_fields=True):
    requires: Names
    """The class whose rows are summed or counted, then any others that must be whole."""
    label: str = ""
    definition: str = ""
    sum: str = ""
    count: bool = False
    where: dict[str, object] = {}
    max_age: str = "0s"
    min_overlap: Annotated[float, Meta(ge=0, le=1)] = MIN_OVERLAP

    @property
    def seconds(self) -> int:
        ((number, unit),) = _DURATION.findall(self.max_age)
        return int(number) * _SECONDS[unit]

    def check(self) -> None:
        if not _DURATION.fullmatch(self.max_age):
            raise InputError(f"max_age is {self.max_age!r}, not a time such as 90s, 15m, 6h or 2d")
        if not self.requires or bool(self.sum) == self.count:
            raise InputError('it needs a class under `requires`, and either `sum = "..."` or `count = true`')
        if not all(isinstance(value, str | int | float | date) for value in self.where.values()):
            raise InputError('each entry of `where` is one value; quote a name that has a dot, as in "customer.state"')
        if self.sum:
            Formula(self.sum)


class ExpectedSource(Struct, frozen=True, forbid_unknown_fields=True):
    provides: Names = ()
    master_for: Names = ()

    @property
    def classes(self) -> tuple[str, ...]:
        return (*listed(self.provides), *listed(self.master_for))


class ContractFile(Struct, frozen=True, forbid_unknown_fields=True):
    metrics: dict[str, Metric] = {}
    sources: dict[str, ExpectedSource] = {}

    def classes(self) -> set[str]:
        required = {name for metric in self.metrics.values() for name in listed(metric.requires)}
        return required.union(*(source.classes for source in self.sources.values()))


def parse_contract(text: str) -> ContractFile:
    file = parse_toml(text, ContractFile, "contract")
    for name in (*file.metrics, *file.sources):
        checked_name(name, f"an entry of the contract, {name!r}")
    for name, metric in file.metrics.items():
        try:
            metric.check()
        except InputError as error:
            raise InputError(f"bad contract: the metric {name}: {error}") from None
    if idle := [name for name, source in file.sources.items() if not source.classes]:
        raise InputError(f"bad contract: the source {idle[0]} needs `provides` or `master_for`")
    return file


class Contract:
    """One snapshot. Classes are node ids, so two names that were merged are one class."""

    def __init__(self, view: GraphView) -> None:
        self.view, self.rows = view, view.rows.stored
        declared = registry.declared(view.connection, view.collection.id)
        self.file, self.expected = parse_contract(declared.contract), declared.expected
        self.sources = sources.every(view.connection, view.collection.id)
        self._keys = declared.classes
        names = {*declared.classes.values(), *(it.concept.name for it in declared.expected)}
        self._nodes = view.lookup(
            names.union(it.name for table in self.rows.tables.values() for it in table.plan.mentions())
        )

    def node(self, name: str) -> str:
        return self._nodes.get(name, name)

    def spelled(self, spellings: Iterable[str]) -> dict[str, str]:
        """The classes that the file spells so, each with its spelling."""
        return {self.node(self._keys[spelling]): spelling for spelling in spellings}

    def provisions(self, concept: str) -> list[Provision]:
        return list({it.source: it for it in self.expected if self.node(it.concept.name) == concept}.values())

    def master(self, concept: str) -> Provision | None:
        """The one source that the contract, or else a mapping, names so; or the only one to give the class."""
        everyone = self.provisions(concept)
        named = {name for name, it in self.file.sources.items() if concept in self.spelled(listed(it.master_for))}
        chosen = [it for it in everyone if it.source in named] or [it for it in everyone if it.master] or everyone
        return chosen[0] if len(chosen) == 1 else None

    def tables(self, concept: str | None = None, source: str | None = None) -> list[SourceTable]:
        """Those in force that give rows of this class, in this source."""
        return [
            table
            for table in self.rows.tables.values()
            if not (table.retired or table.plan.join)
            and concept in (None, self.node(table.plan.concept.name))
            and source in (None, table.source)
        ]

    def authorities(self, concept: str) -> list[SourceTable]:
        """The tables that say which keys of a class exist: the master's, if it has one."""
        master = self.master(concept)
        return self.tables(concept, master.source if master else None)
