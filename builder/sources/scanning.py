"""What to read of a table this time, so that no row is lost and few are read twice."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from time import time

from msgspec.structs import replace

from builder.sources.address import SourceError
from builder.sources.reader import Reader
from builder.store.cells import literal
from builder.store.plans import Cells
from builder.store.sources import Mark, Progress, Scan, SourceTable

PAGE_ROWS = 50_000
PAGE_BYTES = 8 << 20
FIRST_PAGE_ROWS = 500
"""Until the width of a row is known."""
SMALL_ROWS = 5_000
"""Up to this many rows are simply read again: a whole table, an overlap, or those with no watermark."""
RECONCILE_SECONDS = 23 * 3600
UNMARKED_SECONDS = 3600
"""Between the sweep's passes over a large table that has no watermark."""
FEW_DELETES = 100


def begin(reader: Reader, table: SourceTable, round: str) -> Scan | None:
    """None if the table can wait for a later sweep."""
    plan, progress = table.plan, table.progress
    age, last = time() - progress.reconciled, progress.mark
    limit = UNMARKED_SECONDS if plan.watermark is None else RECONCILE_SECONDS
    suspect = progress.fault not in ("", "unreachable")
    if last is None or progress.reset or suspect or table.tally.rows <= SMALL_ROWS or age > limit:
        reader.check_shape()
        if not plan.join:
            reader.check_key()
        return Scan(round, reader.mark(), True, ("all",), first=not table.tally.rows)
    if plan.watermark is None:
        return None
    mark = reader.mark()
    # A late commit lands on or behind the watermark, and changes how many rows lie there.
    ranges = ["behind"] if _may_differ(reader.count("behind", last), last.behind) else []
    ranges.append("edge" if _may_differ(reader.count("tied", last), last.tied) else "new")
    if _may_differ(mark.nulls, last.nulls):
        ranges.append("null")
    return Scan(round, mark, False, tuple(ranges))


def _may_differ(count: int, before: int) -> bool:
    return count > 0 and (count != before or count <= SMALL_ROWS)


def next_page(reader: Reader, table: SourceTable, last: Mark | None, scan: Scan) -> tuple[dict[str, Cells], Scan]:
    """Rows by id, and the scan as it stands once they are stored."""
    size = min(PAGE_ROWS, scan.size or FIRST_PAGE_ROWS)
    cells, position = reader.page(scan.ranges[0], last, scan.after, size)
    rows = dict(zip(table.plan.key.ids(cells, table.plan.columns), cells, strict=True))
    sample = cells[:: len(cells) // 100 + 1]
    fitting = PAGE_BYTES * len(sample) // len(str(sample))
    scan = replace(scan, seen=scan.seen + len(rows), after=tuple(position), size=fitting + bool(sample))
    return rows, scan if len(cells) == size else replace(scan, ranges=scan.ranges[1:], after=())


def finished(table: SourceTable, scan: Scan, job: int) -> Progress:
    was, place = table.progress, table.plan.watermark
    reached = was.reached
    if was.job == job and place is not None and scan.mark.top is not None:
        reached = literal(scan.mark.top, table.plan.columns[place].datatype).lexical
    return Progress(
        scan.round, scan.mark, None, scan.mark.at if scan.whole else was.reconciled, job=was.job, reached=reached
    )


def vanished(reader: Reader, table: SourceTable, stored: Callable[[], Iterable[list[str]]]) -> Iterator[list[str]]:
    """The stored ids that a complete pass over the source's keys does not find. It holds 8 bytes a row."""
    import numpy

    hashes = array("q")
    for ids in reader.ids(PAGE_ROWS):
        hashes.extend(map(hash, ids))
    held, lost = table.tally.rows, table.tally.rows - len(hashes)
    if not table.progress.allow_deletes and (not hashes or (lost > FEW_DELETES and 2 * lost > held)):
        raise SourceError(
            "emptied",
            f"it shows {len(hashes):,} of its {held:,} rows, so none was deleted here. "
            "If they are really gone, run `ontobuild ingest --allow-deletes`",
        )
    hashes.append(2**63 - 1)  # so that every search lands inside
    present = numpy.frombuffer(hashes, numpy.int64)
    present.sort()
    for ids in stored():
        wanted = numpy.fromiter(map(hash, ids), numpy.int64)
        if gone := [ids[at] for at in numpy.flatnonzero(present[present.searchsorted(wanted)] != wanted)]:
            yield gone
