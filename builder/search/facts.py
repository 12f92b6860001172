"""One hop in the graph: the relations, values and classes of the nodes that a question names."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import product

from builder.language.evidence import Value
from builder.search.grams import grams
from builder.search.index.entries import Label
from builder.search.results import Fact, Node
from builder.search.scope import Scope
from builder.store.elements import Edge
from builder.store.plans import is_row
from builder.store.search import claiming
from builder.store.view import HIERARCHY, claimed_as

MOST_FACTS = 30
_EDGES_READ = 40
"""Into each node; five times as many out of it. Inside a folder all are read, since any of them may be the folder's."""
_KINDS = ("relation", "value", *HIERARCHY)
_SOURCES = 3
_WORDING = {"type": "is a", "subclass": "is a kind of"}


def shown(label: Label) -> Node:
    return Node(label.node, label.text, label.kind)


def written(value: Value) -> str:
    return f"{value.lexical.removesuffix('T00:00:00')} {value.unit}".rstrip()


def facts(scope: Scope, named: list[Label], question: str) -> list[Fact]:
    """Those that share most with the question come first, and the named nodes take turns."""
    view, ids = scope.view, [label.node for label in named]
    limit = _EDGES_READ if scope.is_whole else None
    outgoing = [edge for edge in view.outgoing(ids, (), limit and 5 * limit) if edge.kind in _KINDS]
    edges = list(dict.fromkeys([*outgoing, *view.incoming(ids, ["relation"], limit)]))
    labels = scope.described({part for edge in edges for part in _nodes(edge)})
    edges = _by_relevance([it for it in edges if labels.keys() >= _nodes(it)], labels, ids, question)
    edges = edges[:MOST_FACTS] if scope.is_whole else edges
    sources = stated_in(scope, edges, labels)
    return [
        Fact(
            shown(labels[edge.subject]),
            _WORDING.get(edge.kind) or labels[edge.predicate].text,
            written(edge.value) if edge.kind == "value" else shown(labels[edge.object]),
            (edge.subject,) if is_row(edge.subject) else tuple(sorted(sources[edge])[:_SOURCES]),
        )
        for edge in edges
        if scope.is_whole or sources[edge]
    ][:MOST_FACTS]


def stated_in(scope: Scope, edges: Collection[Edge], labels: Mapping[str, Label]) -> defaultdict[Edge, set[str]]:
    """The documents in scope that state each edge, under any of its nodes' names."""

    def names(node: str) -> tuple[str, ...]:
        return labels[node].names if node in labels else (node,)

    claims = {
        (subject, claimed_as(edge.kind), predicate, target): edge
        for edge in edges
        for subject, predicate, target in product(names(edge.subject), names(edge.predicate), names(edge.object))
    }
    made = claiming(scope.view, claims)
    documents, found = scope.documents({unit for _, unit in made}), defaultdict(set)
    for claim, unit in made:
        if unit in documents:
            found[claims[claim]].add(documents[unit])
    return found


def _nodes(edge: Edge) -> set[str]:
    return {edge.subject, edge.predicate, "" if edge.kind == "value" else edge.object} - {""}


def _by_relevance(edges: list[Edge], labels: Mapping[str, Label], named: list[str], question: str) -> list[Edge]:
    asked = {piece[:5] for piece in grams(question)}
    wanted = {
        verb: any(piece[:5] in asked for piece in grams(labels[verb].text) if len(piece.encode()) > 2)
        for verb in {edge.predicate for edge in edges} - {""}
    }
    turns: defaultdict[tuple[str, bool], int] = defaultdict(int)
    keys = {}
    for edge in edges:
        outward = edge.subject in named
        centre = edge.subject if outward else edge.object
        turns[centre, outward] += 1
        between = outward and edge.object in named and edge.kind == "relation"
        of_class = labels[centre].kind == "class"
        keys[edge] = (not between, of_class, not wanted.get(edge.predicate), not outward, turns[centre, outward])
    return sorted(edges, key=keys.__getitem__)
