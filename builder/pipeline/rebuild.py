"""A rebuild derives a second graph from the stored chunks, in turns with live batches, and switches in one commit.

Every live change is applied to both graphs, so there is nothing to catch up with. Chunks are analysed again only
if the analyser has changed, and never embedded again.
"""

from sqlalchemy import Connection

from builder import language
from builder.graph.derive import derive
from builder.graph.writer import Writer, writing
from builder.pipeline import decide
from builder.pipeline.amend import amend
from builder.pipeline.analysis import Resolved, resolve_as_stage
from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import collections
from builder.store.documents import DocumentRecord, Documents
from builder.store.graph import GraphTables

BATCH_CHUNKS = 1000


def due(connection: Connection, settings: Settings) -> list[int]:
    return collections.to_rebuild(connection, language.VERSION)


def start(connection: Connection, collection: int) -> None:
    """Begins a new graph, in place of any that an earlier rebuild left unfinished."""
    collections.lease(connection, collection)
    shadow = collections.create_graph(connection, collection, language.VERSION)
    collections.change(connection, collection, shadow=shadow, analyser=language.VERSION)


def was_abandoned(connection: Connection, collection: int) -> bool:
    """Whether the rebuild that a newer analyser called for was cancelled."""
    record = collections.get(connection, collection)
    return record.shadow is None and collections.analyser_of(connection, record.graph) < record.analyser


def cancel(connection: Connection, collection: int) -> None:
    collections.change(connection, collection, shadow=None)


def step(work: Work) -> Outcome:
    with work.database.read() as connection:
        collection = collections.get(connection, work.collection)
        stored, shadow = Documents(connection, collection.id), collection.shadow
        page = _next_page(stored, collections.cursor(connection, shadow)) if shadow else []
        chunks = stored.chunks([place.chunk for document in page for place in document.layout])
    if collection.analyser < language.VERSION:
        with work.database.write() as connection:
            start(connection, collection.id)
        return Outcome.MORE
    if shadow is None:
        return Outcome.DONE
    if any(chunk.analyser != language.VERSION for chunk in chunks.values()):
        work.advance("analyse", total=collection.chunks)
    resolved = resolve_as_stage(work, {document.name: document.layout for document in page}, chunks)
    with writing(work.database, collection.id) as writer:
        if writer.collection.shadow != shadow:
            return Outcome.MORE
        with work.stage("derive"):
            if page:
                _extend(writer, shadow, page, resolved)
            else:
                _switch(writer, shadow)
        work.advance("derive", len(page), total=writer.collection.documents)
    return Outcome.MORE if page else Outcome.DONE


def _next_page(stored: Documents, after: str) -> list[DocumentRecord]:
    page, room = [], BATCH_CHUNKS
    for document in stored.page(after, BATCH_CHUNKS):
        page.append(document)
        if (room := room - len(document.layout)) <= 0:
            break
    return page


def _extend(writer: Writer, shadow: int, page: list[DocumentRecord], resolved: Resolved) -> None:
    stored = Documents(writer.connection, writer.collection.id)
    now = stored.named([document.name for document in page])
    # A document that changed since it was read has reached both graphs by the live path.
    same = {document.name for document in page if now.get(document.name) == document}
    stored.replace_chunks([chunk for chunk in resolved.analysed.values() if chunk.document in same])
    units = {id: unit for id, unit in resolved.units.items() if unit.source in same}
    derive(GraphTables(writer.connection, shadow), amend(writer, units))
    collections.move_cursor(writer.connection, shadow, page[-1].name)


def _switch(writer: Writer, shadow: int) -> None:
    live, rebuilt = GraphTables(writer.connection, writer.collection.graph), GraphTables(writer.connection, shadow)
    derive(rebuilt, live.units(live.unit_ids("database")) | decide.units_in_force(writer))
    collections.change(writer.connection, writer.collection.id, graph=shadow, shadow=None)
    # By the one rule a rebuild usually gives the same graph, and then no index or mirror need reload.
    writer.change.everything = not rebuilt.equals(live)
