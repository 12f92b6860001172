"""The stages that need no lease: read, embed, analyse and resolve. Chunks seen before are taken from the store."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from builder import documents
from builder.batches import batched
from builder.errors import UnavailableError, UnreadableError
from builder.pipeline import analysis
from builder.pipeline.work import Work
from builder.store import collections
from builder.store.documents import ChunkRecord, Documents, Place, unit_id
from builder.store.graph import Unit
from builder.store.uploads import REMOVAL, Queued

_EMBEDDED_AT_ONCE = 64


class Draft(Struct, gc=False):
    """A document that has been read. A removal has no chunks."""

    upload: Queued
    text: documents.Text
    layout: list[Place]
    chunks: dict[int, str]


class Batch(Struct):
    drafts: list[Draft]
    unreadable: list[tuple[Queued, str]]
    model: str
    chunks: dict[int, ChunkRecord]
    vectors: dict[int, bytes]
    units: dict[int, Unit]


def prepare(work: Work, claimed: Sequence[Queued], unreadable: list[tuple[Queued, str]], model: str) -> Batch:
    drafts = []
    with work.stage("read"):
        for upload in claimed:
            work.check()
            try:
                drafts.append(_read(upload))
            except UnreadableError as error:
                unreadable.append((upload, str(error)))
    work.advance("read", len(drafts) + len(unreadable), errors=len(unreadable))
    chunks = {id: analysis.unread(id, it.upload.name, text) for it in drafts for id, text in it.chunks.items()}
    with work.database.read() as connection:
        stored = Documents(connection, work.collection)
        known = stored.chunks(chunks)
        vectors = stored.vectors(model, known) if model else {}
    if model:
        vectors |= embed(work, model, {id: it.text for id, it in chunks.items() if id not in vectors})
    # Of two uploads of one document, only the later can win.
    units, analysed = analysis.resolve_as_stage(work, {it.upload.name: it.layout for it in drafts}, chunks | known)
    return Batch(drafts, unreadable, model, known | analysed, vectors, units)


def _read(upload: Queued) -> Draft:
    if upload.error:
        raise UnreadableError(upload.error)
    if upload.format == REMOVAL:
        return Draft(upload, documents.Text("", "", [], ""), [], {})
    text = documents.read(upload.format, upload.content, upload.title)
    layout, chunks, repeats = [], {}, Counter[int]()
    for chunk in documents.split(text):
        key = unit_id(upload.name, chunk.text)
        if key in chunks:  # the same passage again, perhaps under another heading
            repeats[key] += 1
            key = unit_id(upload.name, chunk.text, str(repeats[key]))
        chunks[key] = chunk.text
        layout.append(Place(key, chunk.start, chunk.end, chunk.heading, chunk.page))
    return Draft(upload, text, layout, chunks)


def embed(work: Work, model: str, texts: dict[int, str]) -> dict[int, bytes]:
    from builder import embedding

    vectors: dict[int, bytes] = {}
    for some in batched(texts, _EMBEDDED_AT_ONCE):
        try:
            with work.stage("embed"):
                rows = embedding.embed(model, [texts[key] for key in some])
        except UnavailableError as error:
            with work.database.read() as connection:
                name = collections.get(connection, work.collection).name
            hint = f"A collection keeps its model whatever the setting: `ontobuild model {name} MODEL` changes it"
            raise UnavailableError(f"{error}. {hint}") from error
        vectors.update(zip(some, embedding.packed(rows), strict=True))
        work.advance("embed", len(some))
    return vectors
