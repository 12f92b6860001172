"""Source databases.

No route declares or changes a source: that opens files and dials out, and is the operator's to do.
"""

from msgspec import Struct

from builder.api.sources import TableInfo
from builder.store.jobs import Job
from builder.web.access import Readable, Writable
from builder.web.messages import Body
from builder.web.routing import Json, Router

router = Router(prefix="/collections/{collection}", tags=["sources"])


class Source(Struct):
    """Without its address and the place of its password."""

    name: str
    paused: bool
    tables: list[TableInfo]
    errors: list[str]


class SourceSettings(Body):
    paused: bool


@router.get("/sources")
def sources(collection: Readable) -> list[Source]:
    """Each source with its tables, their row counts and their watermarks."""
    return [Source(it.name, it.paused, it.tables, it.errors) for it in collection.sources.all()]


@router.patch("/sources/{source}")
def pause_source(collection: Writable, source: str, settings: Json[SourceSettings]) -> None:
    """Pauses or resumes a source. A paused one keeps its rows, and is not read."""
    collection.sources.pause(source, settings.paused)


@router.post("/ingest", status_code=202)
def ingest(collection: Writable, reset_watermark: bool = False) -> Job:
    """Reads what is new in every source; with `reset_watermark`, every row again."""
    return collection.sources.ingest(reset_watermark=reset_watermark, wait=False)
