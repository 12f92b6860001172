"""The class tree, nodes, their neighbours and their quality.

A node's id can hold any character, so it travels as a parameter.
"""

from typing import Annotated, get_args

from fastapi import Query
from msgspec import Meta

from builder.api.explore import EdgeKind
from builder.explore.cards import Brief, Card, Reason, Tie
from builder.explore.duplicates import Pair
from builder.explore.outline import Branch
from builder.explore.quality import Report
from builder.explore.subgraphs import Subgraph
from builder.language.evidence import Kind
from builder.store.coverage import Coverage
from builder.web.access import Readable
from builder.web.messages import MAX_PAGE, Body, Limit, Offset, Page, page
from builder.web.routing import Json, Router

router = Router(prefix="/collections/{collection}", tags=["graph"])

Few = Annotated[int, Query(ge=1, le=200)]


class Selection(Body):
    limit: Annotated[int, Meta(ge=0, le=MAX_PAGE)] = 150
    keep: Annotated[tuple[str, ...], Meta(max_length=2 * MAX_PAGE)] = ()
    near: bool = False


@router.get("/tree")
def tree(
    collection: Readable,
    root: str = "",
    depth: Annotated[int, Query(ge=0, le=3)] = 1,
    limit: Few = 50,
    offset: Offset = 0,
) -> Branch:
    """The largest classes at the top, or under `root`, with their member counts."""
    return collection.explore.tree(root, depth=depth, limit=limit, offset=offset)


@router.get("/nodes")
def find_nodes(
    collection: Readable, q: str, kind: Annotated[list[Kind] | None, Query()] = None, limit: Few = 20
) -> list[Brief]:
    """The best matches among the nodes whose name holds `q`."""
    return collection.explore.find(q, kinds=kind or get_args(Kind), limit=limit)


@router.get("/node")
def node(collection: Readable, id: str, limit: Few = 10) -> Card:
    """A node, by id or by any spelling of its name, with its first edges of each kind and their evidence."""
    return collection.explore.card(id, limit=limit)


@router.get("/node/ties")
def ties(
    collection: Readable, id: str, kind: EdgeKind, outgoing: bool = True, after: Offset = 0, limit: Few = 50
) -> Page[Tie]:
    """A node's edges of one kind and direction. A class's members are its incoming `type` edges."""
    found = collection.explore.ties(id, kind, outgoing=outgoing, offset=after, limit=limit + 1)
    return page(found, limit, lambda _: after + limit)


@router.get("/node/sources")
def sources(collection: Readable, id: str, after: Offset = 0, limit: Few = 50) -> Page[Reason]:
    """The places that name a node."""
    return page(collection.explore.sources(id, offset=after, limit=limit + 1), limit, lambda _: after + limit)


@router.get("/node/documents")
def documents(collection: Readable, id: str, after: str = "", limit: Limit = 100) -> Page[str]:
    """The ids of the documents that name a node."""
    return page(collection.explore.documents(id, after=after, limit=limit + 1), limit, str)


@router.get("/node/neighbours")
def neighbours(collection: Readable, id: str, limit: Limit = 40) -> Subgraph:
    """A node, its best-connected neighbours, and the edges among them."""
    return collection.explore.neighbours(id, limit=limit)


@router.post("/graph")
def graph(collection: Readable, wanted: Json[Selection]) -> Subgraph:
    """The best-connected nodes and the edges among them. Those in `keep` are included whatever the limit.

    With `near`, the others are chosen among their neighbours only.
    It changes nothing: it is a POST because `keep` can outgrow a URL.
    """
    return collection.explore.graph(limit=wanted.limit, keep=wanted.keep, near=wanted.near)


@router.get("/quality")
def quality(collection: Readable, limit: Limit = 20) -> Report:
    """Untyped entities, isolated nodes and likely duplicates, with `limit` examples of each."""
    return collection.explore.quality(limit=limit)


@router.get("/duplicates")
def duplicates(collection: Readable, after: Offset = 0, limit: Limit = 50) -> Page[Pair]:
    """Likely duplicates, surest first. A `merge` or a `distinguish` decision takes a pair off the list."""
    return page(collection.explore.duplicates(offset=after, limit=limit + 1), limit, lambda _: after + limit)


@router.get("/coverage")
def coverage(collection: Readable) -> Coverage:
    """The edges that can quote a sentence, and the chunks that name a node. Each call reads the whole graph."""
    return collection.explore.coverage()
