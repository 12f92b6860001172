"""The derive stage: under the lease, one transaction makes a prepared batch the live documents and their graph."""

import time

from builder.graph.writer import Writer
from builder.pipeline.amend import amend
from builder.pipeline.prepare import Batch, Draft
from builder.store import collections, uploads
from builder.store.documents import DocumentRecord, Documents
from builder.store.graph import Unit


def commit(writer: Writer, batch: Batch) -> int:
    """Returns how many uploads it settled. Those cancelled, superseded or built by another worker are passed over."""
    connection, collection = writer.connection, writer.collection.id
    stored = Documents(connection, collection)
    names = {draft.upload.name for draft in batch.drafts} | {upload.name for upload, _ in batch.unreadable}
    waiting, live = uploads.waiting(connection, collection, names), stored.named(names)
    pending = {upload.id for upload in waiting if upload.state == "pending"}

    # The newest readable upload of a name wins, in whatever order workers finish, and takes the older ones with it.
    newest = {name: document.revision for name, document in live.items()}
    winners: dict[str, Draft] = {}
    for draft in batch.drafts:
        if draft.upload.id in pending and draft.upload.id > newest.get(draft.upload.name, 0):
            winners[draft.upload.name], newest[draft.upload.name] = draft, draft.upload.id
    failures = {upload.name: upload.id for upload, _ in batch.unreadable if upload.id in pending}
    for upload, reason in batch.unreadable:
        if upload.id in pending:
            uploads.set_aside(connection, upload.id, reason)
    failed = {upload.id for upload in waiting if upload.state == "failed"} | {it.id for it, _ in batch.unreadable}
    settled = [
        upload.id
        for upload in waiting
        if upload.id <= newest.get(upload.name, 0) or (upload.id in failed and upload.id < failures.get(upload.name, 0))
    ]
    uploads.discard(connection, settled)
    _replace(writer, stored, batch, [live[name] for name in winners if name in live], list(winners.values()))
    return len(pending & {*settled, *failed})


def _replace(writer: Writer, stored: Documents, batch: Batch, old: list[DocumentRecord], drafts: list[Draft]) -> None:
    had = {place.chunk for document in old for place in document.layout}
    wanted = [chunk for draft in drafts for chunk in draft.chunks]
    gone, come = had.difference(wanted), [chunk for chunk in wanted if chunk not in had]
    added = [(_record(draft), draft.text.text) for draft in drafts if draft.layout]
    stored.delete([document.name for document in old], gone)
    stored.insert(added)
    stored.insert_chunks([batch.chunks[chunk] for chunk in come])
    if batch.model:
        stored.insert_vectors(batch.model, {chunk: batch.vectors[chunk] for chunk in come})
    collections.count(writer.connection, writer.collection.id, len(added) - len(old), len(come) - len(gone))
    units: dict[int, Unit | None] = dict.fromkeys(gone)
    units.update(amend(writer, {chunk: batch.units[chunk] for chunk in wanted}))
    writer.apply(units)


def _record(draft: Draft) -> DocumentRecord:
    upload, text = draft.upload, draft.text
    return DocumentRecord(
        upload.name,
        upload.id,
        time.time(),
        upload.digest,
        upload.format,
        text.title,
        upload.origin,
        text.warning,
        draft.layout,
    )
