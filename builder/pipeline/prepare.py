"""The stages that need no lease: read, embed, analyse and resolve. Chunks seen before are taken from the store."""

from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from builder import documents, language
from builder.errors import UnavailableError, UnreadableError
from builder.language import Analysis
from builder.pipeline.work import Work
from builder.store import collections
from builder.store.documents import ChunkRecord, Documents, Place, unit_id
from builder.store.graph import Unit
from builder.store.uploads import REMOVAL, Queued

_EMBEDDED_AT_ONCE, _ANALYSED_AT_ONCE = 64, 2000

decode_analysis = msgspec.msgpack.Decoder(Analysis).decode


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
    texts = {chunk: text for draft in drafts for chunk, text in draft.chunks.items()}
    with work.database.read() as connection:
        stored = Documents(connection, work.collection)
        chunks = {key: it for key, it in stored.chunks(texts).items() if it.analyser == language.VERSION}
        vectors = stored.vectors(model, chunks) if model else {}
    if model:
        vectors |= embed(work, model, {chunk: text for chunk, text in texts.items() if chunk not in vectors})
    analyses = {key: decode_analysis(chunk.analysis) for key, chunk in chunks.items()}
    new = [
        (key, draft.upload.name, text) for draft in drafts for key, text in draft.chunks.items() if key not in chunks
    ]
    chunks |= analyse(work, new, analyses)
    units: dict[int, Unit] = {}
    with work.stage("analyse"):
        for draft in drafts:
            units |= resolve(draft.upload.name, draft.layout, analyses)
    return Batch(drafts, unreadable, model, chunks, vectors, units)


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
    keys = list(texts)
    for start in range(0, len(keys), _EMBEDDED_AT_ONCE):
        some = keys[start : start + _EMBEDDED_AT_ONCE]
        try:
            with work.stage("embed"):
                rows = embedding.embed(model, [texts[key] for key in some]).astype("<f2")
        except UnavailableError as error:
            with work.database.read() as connection:
                name = collections.get(connection, work.collection).name
            hint = f"A collection keeps its model whatever the setting: `ontobuild model {name} MODEL` changes it"
            raise UnavailableError(f"{error}. {hint}") from error
        vectors.update(zip(some, (row.tobytes() for row in rows), strict=True))
        work.advance("embed", len(some))
    return vectors


def analyse(work: Work, new: Sequence[tuple[int, str, str]], analyses: dict[int, Analysis]) -> dict[int, ChunkRecord]:
    """Analyses chunks, given as id, document and text, into `analyses`. Returns them ready to be stored."""
    records = {}
    for start in range(0, len(new), _ANALYSED_AT_ONCE):
        some = new[start : start + _ANALYSED_AT_ONCE]
        with work.stage("analyse"):
            for (key, document, text), found in zip(some, language.analyse([it[2] for it in some]), strict=True):
                analyses[key] = found
                records[key] = ChunkRecord(key, document, language.VERSION, text, msgspec.msgpack.encode(found))
        work.advance("analyse", len(some))
    return records


def resolve(document: str, layout: list[Place], analyses: dict[int, Analysis]) -> dict[int, Unit]:
    if not layout:
        return {}
    resolved = language.resolve(document, [analyses[place.chunk] for place in layout])
    return {place.chunk: Unit("document", document, found) for place, found in zip(layout, resolved, strict=True)}
