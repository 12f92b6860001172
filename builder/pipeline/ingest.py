"""Reads each source's new and changed rows. A page commits with the position that it reached.

Every request for the job begins a round, in which each table is read once.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from msgspec.structs import replace
from sqlalchemy import Connection

from builder.errors import UnavailableError
from builder.graph.writer import Writer, writing
from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.sources import catalogue, scanning
from builder.sources.address import Address, SourceError
from builder.sources.reader import Reader
from builder.sources.session import Session
from builder.store import registry, sources
from builder.store.row_writer import RowWriter
from builder.store.rows import Rows
from builder.store.sources import Progress, Scan, SourceRecord, SourceTable
from builder.store.view import GraphView

STEP_SECONDS = 10


class _OvertakenError(Exception):
    """Somebody changed, reset or removed the table while a page was being read."""


def due(connection: Connection, settings: Settings) -> list[int]:
    """Only the source knows whether it has news, so every sweep asks it."""
    return sources.to_ingest(connection)


def step(work: Work) -> Outcome:
    with work.database.read() as connection:
        active = sources.every(connection, work.collection)
        tables = list(sources.tables(connection, work.collection).values())
    ingest = _Ingest(work)
    live = [it for it in tables if not it.retired]
    unread = {it.source for it in live if it.progress.mark is None}
    replaced = [(it, scanning.held_back(it, live)) for it in tables if it.retired and it.source not in unread]
    live = [it for it in live if not active[it.source].paused]
    with work.stage("ingest"), suppress(_OvertakenError):
        if old := next((it for it, reason in replaced if not reason), None):
            ingest.retire(old)
        elif waiting := [it for it in live if it.progress.round != ingest.round]:
            source = waiting[0].source
            ingest.read_source(active[source], [it for it in waiting if it.source == source])
        elif errors := [*sources.errors(live), *(reason for _, reason in replaced)]:
            raise UnavailableError("; ".join(errors))
        else:
            return Outcome.DONE
    return Outcome.MORE


class _Ingest:
    def __init__(self, work: Work) -> None:
        self._work, self._deadline = work, time.monotonic() + STEP_SECONDS
        self.round = f"{work.job.id}.{work.job.requests}"

    def read_source(self, source: SourceRecord, tables: list[SourceTable]) -> None:
        try:
            with Session(Address.of(source)) as session:
                while tables:
                    try:
                        self._read(Reader(session, tables[0].plan), tables[0])
                    except SourceError as error:
                        if error.fault == "unreachable":
                            raise
                        self._fail(tables[0], error)
                    tables = tables[1:] if time.monotonic() < self._deadline else []
        except SourceError as error:
            for table in tables:
                self._fail(table, error)

    def retire(self, table: SourceTable) -> None:
        with self._turn(table) as (writer, rows, stored):
            if ids := rows.stored.ids([stored], limit=scanning.PAGE_ROWS):
                rows.remove(stored, ids)
            if not stored.tally.rows:
                catalogue.drop(writer, stored)
        self._work.advance("delete", len(ids))

    def _read(self, reader: Reader, table: SourceTable) -> None:
        scan = table.progress.scan or scanning.begin(reader, table, self.round)
        if scan is None:
            self._record(table, replace(table.progress, round=self.round))
            return
        scan = self._copy(reader, table, scan)
        if not scan.ranges and table.progress.scan:
            self._reconcile(reader, table)
            self._record(table, scanning.finished(table, scan, self._work.job.id))

    def _copy(self, reader: Reader, table: SourceTable, scan: Scan) -> Scan:
        """The source finds the next page while this one is stored."""
        last, job = table.progress.mark, self._work.job.id
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(scanning.next_page, reader, table, last, scan) if scan.ranges else None
            while coming:
                page, scan = coming.result()
                more = scan.ranges and time.monotonic() < self._deadline
                coming = ahead.submit(scanning.next_page, reader, table, last, scan) if more else None
                with self._turn(table) as (_, rows, stored):
                    written = rows.put(stored, page)
                    stored.progress = replace(stored.progress, scan=scan, job=job if written else stored.progress.job)
                    if not scan.ranges and not (scan.whole and stored.tally.rows > scan.seen):
                        stored.progress = scanning.finished(stored, scan, job)
                self._work.advance("ingest", written)
        return scan

    def _reconcile(self, reader: Reader, table: SourceTable) -> None:
        """For a complete pass that saw fewer rows than are stored."""
        for ids in scanning.vanished(reader, table, lambda: self._stored_ids(table)):
            with self._turn(table) as (_, rows, stored):
                rows.remove(stored, ids)
                stored.progress = replace(stored.progress, job=self._work.job.id)
            self._work.advance("delete", len(ids))

    def _stored_ids(self, table: SourceTable) -> Iterator[list[str]]:
        page = [""]
        while page:
            with self._work.database.read() as connection:
                page = Rows(connection, self._work.collection).ids([table], page[-1])
            yield page

    def _fail(self, table: SourceTable, error: SourceError) -> None:
        # Only an outage leaves a scan that is worth resuming.
        scan = table.progress.scan if error.fault == "unreachable" else None
        self._record(table, replace(table.progress, round=self.round, scan=scan, fault=error.fault, error=str(error)))
        self._work.advance("ingest", errors=1)

    def _record(self, table: SourceTable, progress: Progress) -> None:
        with self._turn(table) as (_, _, stored):
            stored.progress = progress

    @contextmanager
    def _turn(self, table: SourceTable) -> Iterator[tuple[Writer, RowWriter, SourceTable]]:
        """A transaction on the table as it is stored now, provided that nobody else has moved it on."""
        self._work.check()
        with writing(self._work.database, self._work.collection) as writer:
            rows = RowWriter(GraphView(writer.connection, writer.collection), writer.change)
            stored = rows.stored.tables.get(table.id)
            if stored is None or (stored.progress, stored.retired) != (table.progress, table.retired):
                raise _OvertakenError
            yield writer, rows, stored
            if stored.progress.reached != table.progress.reached:
                registry.mark_stale(writer.connection, self._work.collection)
            stored.progress = sources.save_table(writer.connection, stored)
        table.progress, table.tally = stored.progress, stored.tally
