"""Live documents, their chunks and the chunks' vectors."""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from builder.store.dialect import Bulk
from builder.store.tables import chunks, documents, matches, vectors


class Place(Struct, frozen=True, array_like=True, gc=False):
    """Where a chunk lies in its document's stored text."""

    chunk: int
    start: int
    end: int
    heading: str
    page: int | None


class DocumentRecord(Struct, frozen=True, gc=False):
    name: str
    revision: int
    updated: float
    digest: bytes
    format: str
    title: str
    origin: str
    warning: str
    layout: list[Place]


class ChunkRecord(Struct, frozen=True, gc=False):
    id: int
    document: str
    analyser: int
    text: str
    analysis: bytes
    """A `builder.language.Analysis` in MessagePack."""


_DOCUMENT = DocumentRecord.__struct_fields__
_CHUNK = " ".join(ChunkRecord.__struct_fields__)
_layout = msgspec.msgpack.Decoder(list[Place])


def unit_id(*parts: str) -> int:
    """A 63-bit id that is the same in every build: of a chunk, a decision or a table's schema."""
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest()[:8]) >> 1


def _document(row: Sequence[Any]) -> DocumentRecord:
    fields: list[Any] = [*row[:-1], _layout.decode(row[-1])]
    return DocumentRecord(*fields)


class Documents:
    """One collection's documents, within one transaction."""

    def __init__(self, connection: Connection, collection: int) -> None:
        self._connection, self._collection = connection, collection
        self._documents = Bulk(connection, documents, collection=collection)
        self._chunks = Bulk(connection, chunks, collection=collection)
        self._vectors = Bulk(connection, vectors, collection=collection)

    def named(self, names: Collection[str]) -> dict[str, DocumentRecord]:
        return {row[0]: _document(row) for row in self._documents.fetch(" ".join(_DOCUMENT), "name", names)}

    def page(self, after: str, limit: int | None, matching: str = "") -> list[DocumentRecord]:
        query = select(*(documents.c[field] for field in _DOCUMENT)).where(matches(documents, matching))
        query = query.where(documents.c.collection == self._collection, documents.c.name > after)
        return [_document(row) for row in self._connection.execute(query.order_by(documents.c.name).limit(limit))]

    def warnings(self, names: Collection[str]) -> dict[str, str]:
        return {name: warning for name, warning in self._documents.fetch("name warning", "name", names) if warning}

    def text(self, name: str) -> str | None:
        return next((text for (text,) in self._documents.fetch("text", "name", [name])), None)

    def chunks(self, ids: Collection[int]) -> dict[int, ChunkRecord]:
        return {row[0]: ChunkRecord(*row) for row in self._chunks.fetch(_CHUNK, "id", ids)}

    def vectors(self, model: str, ids: Collection[int]) -> dict[int, bytes]:
        rows = self._vectors.fetch("chunk model vector", "chunk", ids)
        return {chunk: vector for chunk, made_by, vector in rows if made_by == model}

    def delete(self, names: Collection[str], chunk_ids: Collection[int]) -> None:
        self._documents.delete("name", names)
        self._chunks.delete("id", chunk_ids)
        self._vectors.delete("chunk", chunk_ids)

    def insert(self, added: Sequence[tuple[DocumentRecord, str]]) -> None:
        """Stores documents, each with its text."""
        encode, fields = msgspec.msgpack.encode, msgspec.structs.astuple
        rows = [(*fields(record)[:-1], encode(record.layout), text) for record, text in added]
        self._documents.insert(" ".join(_DOCUMENT) + " text", rows)

    def insert_chunks(self, added: Sequence[ChunkRecord]) -> None:
        self._chunks.insert(_CHUNK, [msgspec.structs.astuple(chunk) for chunk in added])

    def replace_chunks(self, reanalysed: Sequence[ChunkRecord]) -> None:
        self._chunks.delete("id", [chunk.id for chunk in reanalysed])
        self.insert_chunks(reanalysed)

    def insert_vectors(self, model: str, added: dict[int, bytes]) -> None:
        self._vectors.insert("chunk model vector", [(chunk, model, vector) for chunk, vector in added.items()])
