"""What to read of a table this time, so that no row is lost and few are read twice."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from time import time

from msgspec.structs import replace

from builder.sources.address import SourceError
from builder.sources.reader import Reader
from builder.store.plans import Cells
from builder.store.sources import Mark, Part, Progress, Scan, SourceTable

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
    ranges: list[Part] = ["behind"] if _may_differ(reader.count("behind", last), last.behind) else []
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
    scan = replace(scan, seen=scan.seen + len(rows), after=tuple(position), size=_fitting(cells))
    return rows, scan if len(cells) == size else replace(scan, ranges=scan.ranges[1:], after=())


def _fitting(rows: list[Cells]) -> int:
    """How many rows like these make a page; 0 if there are none to judge by."""
    sample = rows[:: len(rows) // 100 + 1]
    return PAGE_BYTES * len(sample) // len(str(sample)) + 1 if sample else 0


def finished(table: SourceTable, scan: Scan, job: int) -> Progress:
    was = table.progress
    reached = table.plan.watermark_text(scan.mark.top) if was.job == job else None
    reconciled = scan.mark.at if scan.whole else was.reconciled
    return Progress(scan.round, scan.mark, reconciled=reconciled, job=was.job, reached=reached or was.reached)


def held_back(old: SourceTable, live: Iterable[SourceTable]) -> str:
    """Why a retired table's rows must stay, if its successor has found too few to take their place."""
    new = next((it for it in live if it.name == old.name), None)
    if new is None or old.progress.allow_deletes or not old.tally.rows:
        return ""
    # Under the same template, the rows that were found again have already changed hands.
    held = old.tally.rows + new.tally.rows * new.plan.key.covers(old.plan.key.prefix)
    loss = _mass_loss(new.tally.rows, held)
    return f"{old.name}: emptied: {loss}" if loss else ""


def _mass_loss(shown: int, held: int) -> str:
    if shown and (held - shown <= FEW_DELETES or 2 * shown >= held):
        return ""
    return (
        f"it shows {shown:,} of its {held:,} rows, so none was deleted here. "
        "If they are really gone, run `ontobuild ingest --allow-deletes`"
    )


def vanished(reader: Reader, table: SourceTable, stored: Callable[[], Iterable[list[str]]]) -> Iterator[list[str]]:
    """The stored ids that a complete pass over the source's keys does not find. It holds 8 bytes a row."""
    import numpy

    hashes = array("q")
    for ids in reader.ids(PAGE_ROWS):
        hashes.extend(map(hash, ids))
    if not table.progress.allow_deletes and (loss := _mass_loss(len(hashes), table.tally.rows)):
        raise SourceError("emptied", loss)
    hashes.append(2**63 - 1)  # so that every search lands inside
    present = numpy.frombuffer(hashes, numpy.int64)
    present.sort()
    for ids in stored():
        wanted = numpy.fromiter(map(hash, ids), numpy.int64)
        if gone := [ids[at] for at in numpy.flatnonzero(present[present.searchsorted(wanted)] != wanted)]:
            yield gone
