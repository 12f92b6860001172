"""The base build. A step claims a batch of uploads, prepares it beside other workers, and commits it in turn."""

import logging

from sqlalchemy import Connection

from builder.errors import BuilderError
from builder.graph.writer import writing
from builder.pipeline.commit import commit
from builder.pipeline.prepare import prepare
from builder.pipeline.work import SILENCE_SECONDS, Outcome, StoppedError, Work
from builder.settings import Settings
from builder.store import collections, uploads
from builder.store.uploads import Queued

BATCH_DOCUMENTS = (4000, 100, 10, 1, 1, 1)
"""By the number of attempts so far. After the last, the document is set aside."""
BATCH_BYTES, BATCH_BYTES_WITH_VECTORS = 500_000, 100_000
LARGE_CHUNKS, LARGE_FACTOR = 10_000, 3
"""A commit rewrites index pages all over a large graph, so there a larger batch spreads that cost."""

log = logging.getLogger(__name__)


def due(connection: Connection, settings: Settings) -> list[int]:
    return uploads.collections_with_pending(connection)


def cancel(connection: Connection, collection: int) -> None:
    uploads.cancel(connection, collection)


def step(work: Work) -> Outcome:
    with work.database.write() as connection:
        collection = collections.get(connection, work.collection)
        size = BATCH_BYTES * (LARGE_FACTOR if collection.chunks > LARGE_CHUNKS else 1)
        size = BATCH_BYTES_WITH_VECTORS if collection.model else size
        claimed, more = uploads.claim(connection, work.collection, BATCH_DOCUMENTS, size, SILENCE_SECONDS)
        if not claimed:
            return Outcome.BUSY if uploads.any_pending(connection, work.collection) else Outcome.DONE
    ids = [upload.id for upload in claimed]
    work.renew = lambda connection: uploads.renew(connection, ids, SILENCE_SECONDS)
    try:
        if more:
            work.share()
        return _build(work, claimed, collection.model)
    except BaseException as error:
        # A cancel, an interrupt or an outage is no fault of these documents.
        blameless = isinstance(error, BuilderError | StoppedError) or not isinstance(error, Exception)
        with work.database.write() as connection:
            uploads.release(connection, ids, None if blameless else f"{type(error).__name__}: {error}"[:500])
        if blameless:
            raise
        log.warning("a batch of %d failed, and is tried again in smaller ones", len(ids), exc_info=len(ids) == 1)
        return Outcome.MORE


def _build(work: Work, claimed: list[Queued], model: str) -> Outcome:
    limit = len(BATCH_DOCUMENTS)
    spent = [upload for upload in claimed if upload.attempts > limit and upload.format != uploads.REMOVAL]
    given_up = [(it, f"set aside after {limit} attempts: {it.fault or 'the process died each time'}") for it in spent]
    batch = prepare(work, [upload for upload in claimed if upload not in spent], given_up, model)
    with writing(work.database, work.collection) as writer:
        if writer.collection.model != model:
            raise StoppedError  # the model was switched meanwhile; the next step embeds with the new one
        with work.stage("derive"):
            work.advance("derive", commit(writer, batch))
        more = uploads.any_pending(writer.connection, work.collection)
        work.report(writer.connection)
    return Outcome.MORE if more else Outcome.DONE
