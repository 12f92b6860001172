"""Stores uploads and removals, and asks for a build. Once it returns, nothing that it took can be lost."""

import time
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, field
from sqlalchemy import Connection

from builder.documents import Upload
from builder.store import jobs, uploads
from builder.store.database import Database
from builder.store.documents import Documents

_BATCH_DOCUMENTS, _BATCH_BYTES = 5000, 32 << 20

Spare = Callable[[str], bool]
"""Whether a document that came from this file must not be replaced."""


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
    database: Database, collection: int, arrivals: Iterable[Upload], receipt: Receipt, spare: Spare | None = None
) -> None:
    began = time.time()
    for batch in _batches(arrivals):
        _store(database, collection, batch, receipt, began, spare)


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


class _Version(Struct, frozen=True, gc=False):
    """A document as it is, or as it waits to become."""

    digest: bytes
    origin: str
    state: str
    exists: bool = True
    """False for a removal."""


def _store(
    database: Database, collection: int, batch: list[Upload], receipt: Receipt, began: float, spare: Spare | None
) -> None:
    digests = [uploads.digest(upload) for upload in batch]
    with database.write() as connection:
        versions = _versions(connection, collection, {upload.name for upload in batch})
        arrived, under_way, told = [], False, dict[str, bytes]()
        for upload, digest in zip(batch, digests, strict=True):
            known = versions[upload.name]
            new = _Version(digest, upload.origin, "pending", upload.format != uploads.REMOVAL)
            if spare and new.exists and (held := _held(known)) and held.digest != digest and spare(held.origin):
                receipt.clashes.append(upload.name)
                continue
            if told.get(upload.name) == digest:
                receipt.unchanged += 1
            else:
                _note(receipt, upload, new, known)
            told[upload.name] = digest
            if upload.error or not known or known[-1] not in (new, _Version(digest, upload.origin, "live")):
                known.append(new)
                arrived.append((upload, digest))
            under_way |= known[-1].state == "pending"
        uploads.forget_refusals(connection, collection, {upload.origin for upload in batch} - {""}, began)
        uploads.enqueue(connection, collection, arrived)
        if under_way:
            receipt.job = jobs.request(connection, collection, "build")


def _versions(connection: Connection, collection: int, names: set[str]) -> dict[str, list[_Version]]:
    """For each name, the live document and then its uploads, oldest first."""
    # The queue is read first: an upload that a writer moves out of it meanwhile is then found among the live.
    waiting = uploads.waiting(connection, collection, names)
    versions: dict[str, list[_Version]] = {name: [] for name in names}
    for document in Documents(connection, collection).named(names).values():
        versions[document.name].append(_Version(document.digest, document.origin, "live"))
    for it in waiting:
        versions[it.name].append(_Version(it.digest, it.origin, it.state, it.format != uploads.REMOVAL))
    return versions


def _held(known: list[_Version]) -> _Version | None:
    """What the id holds once these are built. An upload that failed leaves the one before it in place."""
    last = next((it for it in reversed(known) if it.state != "failed"), None)
    return last if last and last.exists else None


def _note(receipt: Receipt, upload: Upload, new: _Version, known: list[_Version]) -> None:
    # What an interrupted call left waiting is told as if it came now, so that its failure is reported.
    held = _held([it for it in known if it.state == "live" or it.digest != new.digest])
    if not new.exists:
        receipt.removed.append(upload.name)
    elif held and held.digest == new.digest and not upload.error:
        receipt.unchanged += 1
    else:
        receipt.queued.append(upload.name)
        if held:
            receipt.replaced[upload.name] = "" if held.origin == upload.origin else held.origin
