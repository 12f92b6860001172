"""Stores uploads and removals, and asks for a build. Once it returns, nothing that it took can be lost."""

import time
from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from builder.documents import Upload
from builder.store import jobs, uploads
from builder.store.database import Database
from builder.store.documents import Documents

_BATCH_DOCUMENTS, _BATCH_BYTES = 5000, 32 << 20


class Receipt(Struct):
    """What became of the documents of one call."""

    job: int | None = None
    """The build that takes them, if there is anything to do."""
    queued: list[str] = field(default_factory=list)
    """Ids that were added or replaced."""
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    replaced: dict[str, str] = field(default_factory=dict)
    """Ids that held other content, each with the file that the old content came from, if it was another."""
    clashes: list[str] = field(default_factory=list)
    """Ids that hold other content and were left alone, because replacing was not allowed."""
    failed: dict[str, str] = field(default_factory=dict)
    """Ids that were set aside, with the reason. Known only to a call that waits."""
    incomplete: dict[str, str] = field(default_factory=dict)
    """Ids that were built though a part could not be read, such as scanned pages."""
    warning: str = ""
    """Why a folder's sync removed nothing."""


def submit(
    database: Database, collection: int, arrivals: Iterable[Upload], receipt: Receipt, replace: bool = True
) -> None:
    began = time.time()
    for batch in _batches(arrivals):
        _store(database, collection, batch, receipt, began, replace)


def removal(name: str) -> Upload:
    return Upload(name, uploads.REMOVAL, b"")


def _batches(arrivals: Iterable[Upload]) -> Iterator[list[Upload]]:
    batch: list[Upload] = []
    size = 0
    for upload in arrivals:
        batch.append(upload)
        size += len(upload.content)
        if len(batch) >= _BATCH_DOCUMENTS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store(
    database: Database, collection: int, batch: list[Upload], receipt: Receipt, began: float, replace: bool
) -> None:
    digests, names = [uploads.digest(upload) for upload in batch], {upload.name for upload in batch}
    with database.write() as connection:
        # The queue is read first: an upload that a writer moves out of it meanwhile is then found among the live.
        waiting = uploads.waiting(connection, collection, names)
        latest = {
            it.name: (it.digest, it.origin, "live") for it in Documents(connection, collection).named(names).values()
        }
        latest |= {it.name: (it.digest, it.origin, it.state) for it in waiting}
        arrived, under_way = [], False
        for upload, digest in zip(batch, digests, strict=True):
            known, origin, state = latest.get(upload.name, (b"", "", ""))
            if (known, origin) == (digest, upload.origin) and state in ("live", "pending") and not upload.error:
                receipt.unchanged += 1
                under_way |= state == "pending"
                continue
            if known not in (b"", digest) and state != "failed" and upload.format != uploads.REMOVAL:
                if not replace and known != uploads.digest(removal(upload.name)):
                    receipt.clashes.append(upload.name)
                    continue
                receipt.replaced[upload.name] = "" if origin == upload.origin else origin
            latest[upload.name] = (digest, upload.origin, "pending")
            arrived.append((upload, digest))
            (receipt.removed if upload.format == uploads.REMOVAL else receipt.queued).append(upload.name)
        uploads.forget_refusals(connection, collection, {upload.origin for upload in batch} - {""}, began)
        uploads.enqueue(connection, collection, arrived)
        if arrived or under_way:
            receipt.job = jobs.request(connection, collection, "build")
