"""All that is known of one node, with the passages that say so."""

import re

from msgspec import Struct

from builder.language import name_key
from builder.language.evidence import PROPERTY_PREFIX, Value
from builder.store import explore
from builder.store.elements import Edge, Node, Support
from builder.store.provenance import Provenance
from builder.store.view import GraphView

_CONTEXT = 70
_REASONS = 3


class Brief(Struct, frozen=True):
    id: str
    kind: str
    label: str
    mentions: int
    merged: int
    """How many other names it stands for."""
    table: str
    """For a database row, its source and table."""

    @classmethod
    def of(cls, node: Node) -> "Brief":
        return cls(node.id, node.kind, node.label, node.mentions, len(node.names) - 1, node.table)


class Quote(Struct, frozen=True):
    """`text` lies from `start` to `end` of the document's stored text, in code points."""

    document: str
    title: str
    heading: str
    page: int | None
    start: int
    end: int
    before: str
    text: str
    after: str


class Reason(Struct, frozen=True):
    origin: str
    """rule, llm, database or person."""
    source: str
    quote: Quote | None


class Tie(Struct, frozen=True):
    """An edge, seen from one of its ends."""

    kind: str
    outgoing: bool
    predicate: Brief | None
    other: Brief | None
    value: Value | None
    """In place of `other`. A datatype in a declaration or range has an empty `lexical`."""
    reasons: list[Reason]


class Ties(Struct, frozen=True):
    kind: str
    outgoing: bool
    total: int
    exact: bool
    """False if counting stopped at `total`."""
    items: list[Tie]


class Card(Struct, frozen=True):
    node: Brief
    aliases: tuple[str, ...]
    merged: list[str]
    """A spelling of each other name that it stands for."""
    comment: str
    row: Brief | None
    """The database row that this entity of the text is taken to be."""
    ties: list[Ties]
    sources: list[Reason]
    """The first places that name it."""


def card(view: GraphView, node: Node, limit: int) -> Card:
    groups = [
        Ties(kind, out, total, not node.table or total < explore.MOST_COUNTED, ties(view, node.id, kind, out, 0, limit))
        for out in (True, False)
        for kind, total in sorted(explore.edge_counts(view, node, out).items())
    ]
    spelled = {name_key(it, proper): it for it in (*node.aliases, node.label) for proper in (False, True)}
    merged = [spelled.get(key.removeprefix(PROPERTY_PREFIX), key) for key in node.names[1:]]
    row = next(map(Brief.of, view.nodes(view.rows.stored.same_as([node.id]).values()).values()), None)
    return Card(Brief.of(node), node.aliases, merged, node.comment, row, groups, sources(view, node, 0, limit))


def ties(view: GraphView, node: str, kind: str, outgoing: bool, offset: int, limit: int) -> list[Tie]:
    edges = (view.outgoing if outgoing else view.incoming)([node], [kind], offset + limit)[offset:]
    nodes = view.nodes({key for edge in edges for key in (edge.subject, edge.predicate, edge.object)})
    briefs = {key: Brief.of(it) for key, it in nodes.items()}
    supports = Provenance(view).supports(edges, _REASONS)
    quoter = _Quoter(view, {it.chunk for its in supports.values() for it in its if it.chunk is not None})
    found = []
    for edge in edges:
        other = None if kind == "value" else briefs.get(edge.object if outgoing else edge.subject)
        reasons = [quoter.reason(support) for support in supports[edge]]
        found.append(Tie(kind, outgoing, briefs.get(edge.predicate), other, None if other else _value(edge), reasons))
    return found


def sources(view: GraphView, node: Node, offset: int, limit: int) -> list[Reason]:
    if node.table:
        return [Reason("database", node.table, None)][offset:]
    links = Provenance(view).links(node, offset + limit)[offset:]
    quoter = _Quoter(view, {link.unit for link in links if link.origin == "document"})
    name = _patterns(node)
    return [
        Reason("rule", link.source, quoter.quote(link.unit, name))
        if link.origin == "document"
        else Reason("person" if link.origin == "decision" else link.origin, link.source, None)
        for link in links
    ]


def _patterns(node: Node) -> list[str]:
    """A node's name as a whole word, then with an ending, then anywhere: "art", "arts", "part"."""
    # Spacing is no part of a name, so the text may space it in a way that no alias does.
    spellings = sorted({node.label, *node.aliases}, key=len, reverse=True)
    name = "|".join(" ?".join(map(re.escape, it.replace(" ", ""))) for it in spellings)
    return [rf"(?i)\b(?:{name})(?![a-z])", rf"(?i)\b(?:{name})", f"(?i){name}"]


def _value(edge: Edge) -> Value:
    return edge.value if edge.kind == "value" else Value(edge.object.partition(":")[2], "")


class _Quoter:
    def __init__(self, view: GraphView, chunks: set[int]) -> None:
        self._chunks = view.documents.chunks(chunks)
        self._documents = view.documents.named({chunk.document for chunk in self._chunks.values()})

    def reason(self, support: Support) -> Reason:
        quote = None if support.chunk is None else self.quote(support.chunk, support.sentence)
        return Reason(support.origin, support.source, quote)

    def quote(self, chunk_id: int, sought: str | list[str]) -> Quote:
        """A sentence, or the first pattern that matches, in context; or else the chunk's opening."""
        chunk = self._chunks[chunk_id]
        document = self._documents[chunk.document]
        place = next(place for place in document.layout if place.chunk == chunk_id)
        text = chunk.text[place.start - place.end :]  # without a table's repeated header
        if isinstance(sought, str):
            start, end = (at, at + len(sought)) if (at := text.find(sought)) >= 0 else (0, 0)
        else:
            start, end = next((match.span() for it in sought if (match := re.search(it, text))), (0, 0))
        return Quote(
            document.name,
            document.title,
            place.heading,
            place.page,
            place.start + start,
            place.start + end if end else place.end,
            text[max(0, start - _CONTEXT) : start],
            text[start:end],
            text[end : end + _CONTEXT * (1 if end else 2)],
        )
