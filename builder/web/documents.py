"""Uploading, listing, reading and removing documents."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query, Request
from msgspec import Struct
from starlette.datastructures import UploadFile

from builder import documents
from builder.api.collection import Document, DocumentState
from builder.errors import InputError
from builder.pipeline.intake import Receipt
from builder.web.access import Deployment, Readable, Writable, WritableName
from builder.web.messages import MAX_PAGE, MAX_UPLOAD_BYTES, Limit, Offset, Page, page
from builder.web.routing import Router

router = Router(prefix="/collections/{collection}", tags=["documents"])

MAX_FILES = 1000

_FILES = {"type": "object", "properties": {"files": {"type": "array", "items": {"type": "string", "format": "binary"}}}}
FORM = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILES}}}}


class Excerpt(Struct):
    id: str
    text: str
    offset: int
    length: int
    """Of the whole text. Both count code points."""


async def _files(request: Request, _checked: WritableName) -> AsyncIterator[list[UploadFile]]:
    """Read here, not by FastAPI, which would take in the whole body before the token is checked."""
    async with request.form(max_files=MAX_FILES) as form:
        parts = [part for _, part in form.multi_items()]
        files = [part for part in parts if isinstance(part, UploadFile) and part.filename]
        if not files or len(files) < len(parts):
            raise InputError("send multipart/form-data that holds only named files, as `curl -F files=@a.pdf` does")
        yield files


Files = Annotated[list[UploadFile], Depends(_files)]


@router.post("/documents", status_code=202, max_body_size=MAX_UPLOAD_BYTES, openapi_extra=FORM)
def upload(name: WritableName, files: Files, builder: Deployment, replace: bool = True) -> Receipt:
    """Stores the files and returns the job that builds them. The collection is created if it is new.

    A file's name, with any folders, is its document's id. With `replace=false`, an id that holds other content is
    left as it is and listed under `clashes`.
    """
    arrivals = documents.unpack((str(file.filename), file.file.read()) for file in files)
    with builder.adding_to(name) as collection:
        return collection.upload(arrivals, replace=replace, wait=False)


@router.get("/documents")
def list_documents(
    collection: Readable, state: DocumentState = "live", q: str = "", after: str = "", limit: Limit = 100
) -> Page[Document]:
    """Documents in one state, by id; with `q`, those whose id or title holds it."""
    return page(collection.documents(state, matching=q, after=after, limit=limit + 1), limit, lambda it: it.id)


@router.delete("/documents", status_code=202)
def remove(collection: Writable, id: Annotated[list[str], Query(max_length=MAX_PAGE)]) -> Receipt:
    """Removes documents, and returns the job that takes them out of the graph."""
    return collection.remove(*id, wait=False)


@router.get("/documents/text")
def text(
    collection: Readable, id: str, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=1_000_000)] = 100_000
) -> Excerpt:
    """A stretch of a document's stored text."""
    whole = collection.show(id)
    return Excerpt(documents.clean(id), whole[offset : offset + limit], offset, len(whole))
