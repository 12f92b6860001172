"""What search reads beyond the graph view."""

from collections.abc import Collection, Iterator

import msgspec
from sqlalchemy import bindparam, func, select

from builder.language.evidence import Value
from builder.store import tables
from builder.store.dialect import Bulk
from builder.store.documents import Place
from builder.store.graph import EDGE, ROLES, EdgeKey
from builder.store.view import GraphView

_PAGE = 2000
_UPLOADS_BY_STATE = (
    select(tables.uploads.c.state, func.count())
    .where(tables.uploads.c.collection == bindparam("collection"))
    .group_by(tables.uploads.c.state)
)
_TEXT_VALUES = (
    select(tables.edges.c.object)
    .where(tables.edges.c.graph == bindparam("graph"), tables.edges.c.kind == "value")
    .where(tables.edges.c.object >= "string|", tables.edges.c.object < "string}")
    .order_by(tables.edges.c.object)
    .limit(_PAGE)
)
_decode_layout = msgspec.msgpack.Decoder(list[Place]).decode


def chunk_pages(view: GraphView) -> Iterator[list[int]]:
    """The id of every chunk, in order."""
    chunks, after = tables.chunks.c, -1
    query = select(chunks.id).where(chunks.collection == view.collection.id).order_by(chunks.id).limit(_PAGE)
    while page := list(view.connection.scalars(query.where(chunks.id > after))):
        yield page
        after = page[-1]


def chunk_analyses(view: GraphView, ids: Collection[int]) -> dict[int, bytes]:
    return dict(Bulk(view.connection, tables.chunks, collection=view.collection.id).fetch("id analysis", "id", ids))


def chunk_texts(view: GraphView, ids: Collection[int]) -> dict[int, str]:
    return dict(Bulk(view.connection, tables.chunks, collection=view.collection.id).fetch("id text", "id", ids))


def places(view: GraphView, documents: Collection[str], chunks: Collection[int]) -> dict[int, tuple[str, Place]]:
    """For these chunks of these documents, the document's title and the chunk's place in it."""
    rows = Bulk(view.connection, tables.documents, collection=view.collection.id).fetch(
        "title layout", "name", documents
    )
    return {it.chunk: (title, it) for title, layout in rows for it in _decode_layout(layout) if it.chunk in chunks}


def claiming(view: GraphView, claims: Collection[EdgeKey]) -> list[tuple[EdgeKey, int]]:
    """Each unit of evidence that makes one of these claims, which are given by name."""
    rows = Bulk(view.connection, tables.claims, graph=view.collection.graph).fetch(f"{EDGE} unit", EDGE, claims)
    return [(row[:4], row[4]) for row in rows]


def spelling(view: GraphView, names: Collection[str]) -> list[tuple[str, int]]:
    """Each unit of evidence that spells one of these names out."""
    rows = Bulk(view.connection, tables.links, graph=view.collection.graph).fetch("name role unit", "name", names)
    return [(name, unit) for name, role, unit in rows if role != ROLES["implied"]]


def unbuilt(view: GraphView) -> tuple[int, int]:
    """How many uploads wait to be built, and how many failed."""
    counts = dict(view.connection.execute(_UPLOADS_BY_STATE, {"collection": view.collection.id}).all())
    return counts.get("pending", 0) + counts.get("cancelled", 0), counts.get("failed", 0)


def named_members(view: GraphView, classes: Collection[str]) -> set[str]:
    """The direct members of these classes that are names, not database rows."""
    edges = Bulk(view.connection, tables.edges, graph=view.collection.graph)
    return {
        it
        for it, weight in edges.fetch("subject weight", "object kind", [(it, "type") for it in classes])
        if weight > 0
    }


def stated_texts(view: GraphView) -> list[str] | None:
    """Every text that the documents give as a value, as in a table's cell. None if there are many."""
    found = view.connection.scalars(_TEXT_VALUES, {"graph": view.collection.graph}).all()
    return [Value.decode(it).lexical for it in found] if len(found) < _PAGE else None


def unnamed_heads(view: GraphView, keys: Collection[str]) -> set[str]:
    """Those keys that names would attach to, but that no text or decision has named."""
    wishes = Bulk(view.connection, tables.wishes, graph=view.collection.graph)
    unnamed = set(keys) - view.tables.names(keys).keys()
    return {parent for (parent,) in wishes.fetch("parent", "parent", unnamed)}
