"""People's decisions, their history, and glossaries. The token's name is the author."""

import io
from typing import Annotated

from fastapi import Path, Query, Response

from builder.api.decisions import Confirmed
from builder.errors import InputError
from builder.graph.decisions.actions import Action
from builder.store.decisions import Decision
from builder.web.access import Caller, Readable, Writable
from builder.web.documents import FORM, Files
from builder.web.messages import MAX_UPLOAD_BYTES, Limit, Page, attachment, page
from builder.web.routing import Json, Router

router = Router(prefix="/collections/{collection}", tags=["decisions"])


@router.post("/decisions", status_code=201)
def decide(collection: Writable, caller: Caller, action: Json[Action]) -> Decision:
    """Makes a decision. It is in the graph when this returns."""
    return collection.decisions.apply(action, author=caller.name, wait=False)


@router.get("/decisions")
def history(
    collection: Readable, after: Annotated[int | None, Query(ge=1, le=1 << 31)] = None, limit: Limit = 50
) -> Page[Decision]:
    """The change history, newest first."""
    return page(collection.decisions.history(before=after, limit=limit + 1), limit, lambda it: it.id)


@router.post("/decisions/{decision}/undo")
def undo(collection: Writable, caller: Caller, decision: Annotated[int, Path(ge=1, lt=1 << 31)]) -> Decision:
    """Makes the graph what it would be without this decision, which stays in the history."""
    return collection.decisions.undo(decision, author=caller.name, wait=False)


@router.get("/decisions/export")
def export_decisions(collection: Readable) -> Response:
    """The decisions that have not been undone, one JSON object a line."""
    collection.decisions.export(out := io.BytesIO())
    headers = attachment(f"{collection.name}-decisions.jsonl")
    return Response(out.getvalue(), media_type="application/x-ndjson", headers=headers)


@router.post("/decisions/import", max_body_size=MAX_UPLOAD_BYTES, openapi_extra=FORM)
def import_decisions(collection: Writable, files: Files) -> list[Decision]:
    """Imports an exported file, whole or not at all, and returns the decisions that were not here yet."""
    return collection.decisions.load(_only(files)[1], wait=False)


@router.post("/glossary", max_body_size=MAX_UPLOAD_BYTES, openapi_extra=FORM)
def glossary(collection: Writable, caller: Caller, files: Files) -> Confirmed:
    """Confirms a term list, a table or an OWL or SKOS file as schema."""
    return collection.decisions.glossary(*_only(files), author=caller.name, wait=False)


def _only(files: Files) -> tuple[str, bytes]:
    if len(files) > 1:
        raise InputError("send one file at a time")
    return str(files[0].filename), files[0].file.read()
