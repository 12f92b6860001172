"""Starting, cancelling and following jobs."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, TypeVar

import msgspec
from fastapi import HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import KEEPALIVE_COMMENT

from builder.errors import BuilderError
from builder.store.jobs import Job
from builder.web.access import Credentials, Readable, Writable, authenticate
from builder.web.messages import EventStream, Limit, Page, Problem, event, page
from builder.web.routing import Router

router = Router(prefix="/collections/{collection}", tags=["jobs"])

T = TypeVar("T")
JobId = Annotated[int, Path(ge=1, le=1 << 62)]

_POLL_SECONDS, _KEEPALIVE_SECONDS = 0.4, 15


@router.post("/build", status_code=202)
def build(collection: Writable, retry: bool = False) -> Job:
    """Builds what is pending or was cancelled; with `retry`, also the documents that failed."""
    return collection.build(retry=retry, wait=False)


@router.post("/rebuild", status_code=202)
def rebuild(collection: Writable) -> Job:
    """Derives the whole graph again, beside the live one."""
    return collection.rebuild(wait=False)


@router.post("/cancel")
def cancel(collection: Writable) -> list[Job]:
    """Stops the open jobs and keeps what they committed."""
    return collection.cancel()


@router.get("/jobs")
def list_jobs(
    collection: Readable, after: Annotated[int | None, Query(ge=1, le=1 << 62)] = None, limit: Limit = 50
) -> Page[Job]:
    """The job history, newest first."""
    return page(collection.jobs(before=after, limit=limit + 1), limit, lambda job: job.id)


@router.get("/jobs/{job}")
def get_job(collection: Readable, job: JobId) -> Job:
    return collection.job(job)


@router.get("/jobs/{job}/events")
def job_events(collection: Readable, job: JobId, request: Request, credentials: Credentials) -> EventStream:
    """A `job` event now and at each change, until the job ends."""
    collection.job(job)
    return _follow(request, credentials, "job", lambda: collection.job(job), lambda it: it.finished is not None)


@router.get("/events")
def collection_events(collection: Readable, request: Request, credentials: Credentials) -> EventStream:
    """A `status` event now and at each change, for as long as the caller listens."""
    return _follow(request, credentials, "status", lambda: collection.builder.status(collection.name), lambda _: False)


def _follow(
    request: Request, credentials: Credentials, name: str, read: Callable[[], T], ended: Callable[[T], bool]
) -> EventStream:
    """Polls the database, where every worker reports. No thread is held between two polls."""
    state = request.app.state

    def poll() -> T:
        authenticate(request, state.builder, credentials)  # a revoked token loses its open streams too
        return read()

    async def changes() -> AsyncIterator[bytes]:
        last, sent = b"", 0.0
        while not state.closing():
            try:
                value = await run_in_threadpool(poll)
            except (BuilderError, HTTPException) as error:
                yield event("error", Problem(getattr(error, "detail", str(error))))
                return
            if (now := msgspec.json.encode(value)) != last or time.monotonic() - sent > _KEEPALIVE_SECONDS:
                yield KEEPALIVE_COMMENT if now == last else event(name, value)
                last, sent = now, time.monotonic()
            if ended(value):
                return
            await asyncio.sleep(_POLL_SECONDS)

    return EventStream(changes())
