"""The queue of uploads and removals that wait to be built."""

import hashlib
import time
from collections.abc import Collection, Sequence

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Select, delete, exists, func, select, update

from builder.batches import batched
from builder.documents import Upload
from builder.store.dialect import Bulk
from builder.store.tables import collections, matches, uploads

REMOVAL = "removal"
"""The format of an upload that removes its document."""
_IDS_A_STATEMENT = 10_000


class Queued(Struct, frozen=True, gc=False):
    id: int
    name: str
    attempts: int
    digest: bytes
    error: str
    fault: str
    format: str
    title: str
    origin: str
    content: bytes


class Waiting(Struct, frozen=True, gc=False):
    """An upload, without its content."""

    name: str
    id: int
    state: str
    digest: bytes
    format: str
    origin: str
    fault: str
    created: float


class Backlog(Struct, frozen=True):
    pending: int = 0
    cancelled: int = 0
    failed: int = 0
    oldest: float | None = None
    """When the oldest pending upload arrived."""


def digest(upload: Upload) -> bytes:
    hashed = hashlib.sha256(f"{upload.format}\0{upload.title}\0".encode())
    hashed.update(upload.content)
    return hashed.digest()[:16]


def _bulk(connection: Connection, collection: int) -> Bulk:
    return Bulk(connection, uploads, collection=collection)


def _in_state(collection: int, *states: str) -> ColumnElement[bool]:
    return (uploads.c.collection == collection) & uploads.c.state.in_(states)


def enqueue(connection: Connection, collection: int, arrived: Sequence[tuple[Upload, bytes]]) -> None:
    now = time.time()
    rows = [
        (u.name, "pending", now, len(u.content), hashed, u.error, u.format, u.title, u.origin, u.content)
        for u, hashed in arrived
    ]
    _bulk(connection, collection).insert("name state created size digest error format title origin content", rows)


def waiting(connection: Connection, collection: int, names: Collection[str]) -> list[Waiting]:
    """Everything queued under these names, oldest first."""
    rows = _bulk(connection, collection).fetch(" ".join(Waiting.__struct_fields__), "name", names)
    return sorted((Waiting(*row) for row in rows), key=lambda upload: upload.id)


def listing(
    connection: Connection, collection: int, state: str, after: str, limit: int | None, matching: str
) -> list[Waiting]:
    query = select(*(uploads.c[field] for field in Waiting.__struct_fields__)).where(matches(uploads, matching))
    query = query.where(_in_state(collection, state), uploads.c.name > after).order_by(uploads.c.name, uploads.c.id)
    return [Waiting(*row) for row in connection.execute(query.limit(limit))]


def claim(
    connection: Connection, collection: int, limits: Sequence[int], size: int, seconds: float
) -> tuple[list[Queued], bool]:
    """Takes the oldest free uploads, and says whether more are free.

    An upload that has been tried n times goes in a batch of at most `limits[n]`, which closes in on the one at
    fault. The attempt is counted here, before the work, so that it counts even if the process dies.
    """
    now = time.time()
    query = select(uploads.c.id, uploads.c.size, uploads.c.attempts)
    query = query.where(_in_state(collection, "pending"), uploads.c.claimed_until < now).order_by(uploads.c.id)
    free = connection.execute(query.limit(limits[0] + 1).with_for_update(skip_locked=True)).all()
    taken: list[int] = []
    limit = limits[0]
    for upload, weight, attempts in free:
        limit, size = min(limit, limits[min(attempts, len(limits) - 1)]), size - weight
        if taken and (len(taken) >= limit or size < 0):
            break
        taken.append(upload)
    if not taken:
        return [], False
    chosen = uploads.c.id.in_(taken)
    connection.execute(
        update(uploads).where(chosen).values(attempts=uploads.c.attempts + 1, claimed_until=now + seconds)
    )
    rows = connection.execute(select(*(uploads.c[field] for field in Queued.__struct_fields__)).where(chosen))
    return sorted((Queued(*row) for row in rows), key=lambda upload: upload.id), len(free) > len(taken)


def _unlocked(ids: Collection[int]) -> Select[int]:
    # Waiting for a row that the writer is deleting could deadlock with it.
    return select(uploads.c.id).where(uploads.c.id.in_(ids)).with_for_update(skip_locked=True)


def renew(connection: Connection, ids: Collection[int], seconds: float) -> None:
    held = uploads.c.id.in_(_unlocked(ids)) & (uploads.c.claimed_until > 0)
    connection.execute(update(uploads).where(held).values(claimed_until=time.time() + seconds))


def release(connection: Connection, ids: Collection[int], fault: str | None) -> None:
    """Gives uploads back. Without a fault of their own, the attempt does not count."""
    blame: dict[str, object] = {"attempts": uploads.c.attempts - 1} if fault is None else {"fault": fault}
    held = uploads.c.id.in_(_unlocked(ids)) & (uploads.c.attempts > 0)
    connection.execute(update(uploads).where(held).values(claimed_until=0, **blame))


def set_aside(connection: Connection, upload: int, reason: str) -> None:
    connection.execute(update(uploads).where(uploads.c.id == upload).values(state="failed", fault=reason))


def discard(connection: Connection, ids: Sequence[int]) -> None:
    # Not `Bulk.delete`, which would miss a row whose claim a heartbeat has just renewed.
    for some in batched(ids, _IDS_A_STATEMENT):
        connection.execute(delete(uploads).where(uploads.c.id.in_(some)))


def forget_refusals(connection: Connection, collection: int, origins: Collection[str], before: float) -> None:
    """A file that is read again makes its old complaints void, such as the one about a line that has been mended."""
    refused = _in_state(collection, "failed") & (uploads.c.error != "") & (uploads.c.created < before)
    old = connection.execute(select(uploads.c.id, uploads.c.origin).where(refused)) if origins else ()
    discard(connection, [upload for upload, origin in old if origin in origins])


def cancel(connection: Connection, collection: int) -> None:
    # Removals go ahead: nobody expects a cancel to bring back a document that they deleted.
    wanted = _in_state(collection, "pending") & (uploads.c.format != REMOVAL)
    connection.execute(update(uploads).where(wanted).values(state="cancelled"))


def resume(connection: Connection, collection: int, *states: str) -> None:
    revived = update(uploads).where(_in_state(collection, *states))
    connection.execute(revived.values(state="pending", attempts=0, claimed_until=0, fault=""))


def any_pending(connection: Connection, collection: int) -> bool:
    return bool(connection.scalar(select(exists().where(_in_state(collection, "pending")))))


def collections_with_pending(connection: Connection) -> list[int]:
    pending = exists().where(uploads.c.collection == collections.c.id, uploads.c.state == "pending")
    return list(connection.scalars(select(collections.c.id).where(pending)))


def backlog(connection: Connection, collection: int) -> Backlog:
    counts = select(uploads.c.state, func.count()).where(uploads.c.collection == collection).group_by(uploads.c.state)
    first = select(uploads.c.created).where(_in_state(collection, "pending")).order_by(uploads.c.id).limit(1)
    return Backlog(**dict(connection.execute(counts).all()), oldest=connection.scalar(first))
