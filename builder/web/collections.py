"""Collections, their status and their exports."""

import tempfile
from collections.abc import Iterator
from typing import BinaryIO, cast

from fastapi.responses import StreamingResponse
from msgspec import Struct

from builder.api.status import CollectionStatus, Status
from builder.documents import MAX_FILE_BYTES
from builder.rdf.export import Format
from builder.store.tokens import Token
from builder.web.access import LOCAL, AllReadable, Caller, Deployment, Readable, Writable, WritableName
from builder.web.messages import Body, Limit, Page, attachment, page
from builder.web.routing import Json, Router

router = Router(tags=["collections"])

_EXPORTS = {
    "jsonl": ("jsonl", "application/x-ndjson"),
    "owl": ("owl", "application/rdf+xml"),
    "turtle": ("ttl", "text/turtle"),
    "ntriples": ("nt", "application/n-triples"),
}


class Session(Struct):
    token: Token
    signed_in: bool
    """False on a private server that asks for no token."""
    llm: bool
    """Whether an LLM is set, for answers and the relation build."""
    collections: list[str]
    """The names of those that the caller may read."""
    max_file_bytes: int = MAX_FILE_BYTES


class Settings(Body):
    domain: str | None = None


@router.get("/session")
def session(caller: Caller, builder: Deployment, readable: AllReadable) -> Session:
    """What the caller may do."""
    return Session(caller, caller is not LOCAL, bool(builder.settings.llm_url), [it.name for it in readable])


@router.get("/collections")
def list_collections(readable: AllReadable, after: str = "", limit: Limit = 100) -> Page[CollectionStatus]:
    """The collections that the caller may read, by name."""
    chosen = [collection for collection in readable if collection.name > after][: limit + 1]
    return page([collection.status() for collection in chosen], limit, lambda status: status.name)


@router.put("/collections/{collection}")
def put_collection(name: WritableName, builder: Deployment, settings: Json[Settings]) -> CollectionStatus:
    """Creates the collection if it is new, and sets its domain name if one is given."""
    with builder.adding_to(name, domain=settings.domain) as collection:
        if settings.domain is not None:
            collection.set_domain(settings.domain, wait=False)
    return collection.status()


@router.get("/collections/{collection}")
def get_collection(collection: Readable) -> Status:
    """What `ontobuild status --json` prints: counts, backlog, the latest jobs, the last sweep and problems."""
    return collection.builder.status(collection.name)


@router.delete("/collections/{collection}")
def delete_collection(collection: Writable) -> None:
    """Deletes the collection with its documents and decisions, for good."""
    collection.builder.delete_collection(collection.name)


@router.get("/collections/{collection}/export")
def export(collection: Readable, format: Format = "jsonl") -> StreamingResponse:
    """One snapshot of the graph."""
    # Through a file, so that a slow reader does not hold a database snapshot open.
    file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115
    collection.export(format, file)
    suffix, media_type = _EXPORTS[format]
    headers = attachment(f"{collection.name}.{suffix}") | {"Content-Length": str(file.tell())}
    return StreamingResponse(_blocks(file), media_type=media_type, headers=headers)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(1 << 20):
            yield block
