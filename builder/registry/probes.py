"""Asks the sources whether what we hold of them can be trusted now, and says why not."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from builder.registry.contract import Contract
from builder.sources import scanning
from builder.sources.address import Address, SourceError
from builder.sources.reader import Reader
from builder.sources.session import Session
from builder.store.plans import ROW_PREFIX
from builder.store.registry import Provision
from builder.store.sources import Mark, Scan, SourceTable

COMPARED_ROWS = 100_000
"""A table is compared row by row up to this size, because an update need not move its watermark."""


class Problem(Struct, frozen=True):
    source: str
    reason: str
    """not connected, unreachable, no permission, altered, bad key, no data, never ingested, behind the source,
    wrong class, key mismatch or bad data."""
    detail: str


class ExcludedError(Exception):
    """A source has to be left out of an answer."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


class Prober:
    """What falls short, but within the allowances, goes to `warnings`."""

    def __init__(self, contract: Contract, max_age: float, min_overlap: float) -> None:
        self._contract, self._max_age, self._min_overlap = contract, max_age, min_overlap
        self._lost: dict[str, Problem] = {}
        self.warnings: list[str] = []

    def provision(self, expected: Provision) -> Problem | None:
        name, label = expected.source, expected.concept.spelling
        if (source := self._contract.sources.get(name)) is None:
            detail = "has been removed" if expected.template else "has not been added yet"
            return Problem(name, "not connected", f"it should give {label}, but {detail}")
        if not (tables := self._contract.tables(self._contract.node(expected.concept.name), name)):
            given = ", ".join(sorted({it.plan.concept.spelling for it in self._contract.tables(source=name)}))
            return Problem(name, "wrong class", f"it should give {label}, but gives {given}")
        if source.paused:
            return next(filter(None, (self._lag(table, "is paused") for table in tables)), None)
        if name in self._lost:
            return self._lost[name]
        try:
            with Session(Address.of(source)) as session:
                return self._tables(session, tables)
        except SourceError as error:
            problem = Problem(name, error.fault, str(error))
            return self._lost.setdefault(name, problem) if error.fault == "unreachable" else problem

    def link(self, table: SourceTable, slot: int) -> Problem | None:
        """Whether the keys that a link holds are known to the master of its class."""
        link, tally = table.plan.links[slot], table.tally
        concept, held = self._contract.node(link.target.name), min(tally.values[at] for at in link.template.cells)
        authorities = self._contract.authorities(concept)
        reached = any(link.template.covers(it.plan.key.prefix) for it in authorities)
        if (known := tally.links[slot] if reached else 0) == held:
            return None
        master = self._contract.master(concept)
        expected = " or ".join(it.plan.key.text for it in authorities) or (master and master.template)
        detail = (
            f"{known:,} of {held:,} {link.target.spelling} keys in {table.plan.name} ({100 * known // held}%) "
            f"are known to {master.source if master else 'any source'}; one is {self._stray(table, slot, reached)}"
        ) + (f", where {expected} is expected" if expected else "")
        if known < self._min_overlap * held:
            return Problem(table.source, "key mismatch", detail)
        self.warnings.append(f"{table.source}: {detail}")
        return None

    def foreign_links(self, table: SourceTable) -> list[int]:
        """The links that no table of its own source answers for."""
        own = [it.plan.key.prefix for it in self._contract.tables(source=table.source)]
        return [slot for slot, link in enumerate(table.plan.links) if not any(map(link.template.covers, own))]

    def _tables(self, session: Session, tables: Sequence[SourceTable]) -> Problem | None:
        readers = [Reader(session, table.plan) for table in tables]
        for reader in readers:
            reader.check_shape()
        sizes = [reader.count("all", None) for reader in readers]
        if not any(sizes):
            return Problem(tables[0].source, "no data", f"{', '.join(it.plan.name for it in tables)} shows no rows")
        for table, reader, size in zip(tables, readers, sizes, strict=True):
            if table.progress.fault == "bad key":
                reader.check_key()
            if (news := self._news(table, reader, size)) and (problem := self._lag(table, news)):
                return problem
        return None

    def _news(self, table: SourceTable, reader: Reader, size: int) -> str:
        plan, last, now = table.plan, table.progress.mark, reader.mark()
        if last is None or table.progress.scan or (str(now.top), now.nulls) != (str(last.top), last.nulls):
            return "has rows after the watermark"
        small = size <= scanning.SMALL_ROWS
        remedy = "" if small else ", which `ontobuild ingest --reset-watermark` is sure to find"
        if size != table.tally.rows:
            return f"has {size:,} rows against {table.tally.rows:,} here{remedy}"
        blind = plan.watermark is None or plan.watermark in plan.key.cells  # no update would move it
        compared = size <= COMPARED_ROWS
        if blind and not compared:
            since = f"{moment(table.progress.reconciled):%Y-%m-%d %H:%M:%S} UTC"
            self.warnings.append(f"{table.name} has no time of change, so updates since {since} cannot be seen")
        changed = (now.behind, now.tied) != (last.behind, last.tied) or (compared and self._differs(table, reader))
        return f"has rows that changed{remedy}" if changed else ""

    def _differs(self, table: SourceTable, reader: Reader) -> bool:
        scan = Scan("", Mark(), True, ("all",))
        while scan.ranges:
            page, scan = scanning.next_page(reader, table, None, scan)
            if self._contract.rows.differing(table, page)[0]:
                return True
        return False

    def _lag(self, table: SourceTable, news: str) -> Problem | None:
        if (mark := table.progress.mark) is None:
            return Problem(table.source, "never ingested", f"{table.plan.name} has not been read to its end yet")
        detail = f"{table.plan.name} {news}; it was last read at {moment(mark.at):%Y-%m-%d %H:%M:%S} UTC"
        if time.time() - mark.at >= self._max_age:
            return Problem(table.source, "behind the source", detail)
        self.warnings.append(f"{table.source} is behind, by no more than the contract allows: {detail}")
        return None

    def _stray(self, table: SourceTable, slot: int, reached: bool) -> str:
        template, rows = table.plan.links[slot].template, self._contract.rows
        for page in rows.scan(table):
            targets = set(template.ids([row.cells for row in page], table.plan.columns)) - {""}
            if strays := targets - (rows.existing(targets) if reached else set()):
                return min(strays).removeprefix(ROW_PREFIX)
        return template.text
