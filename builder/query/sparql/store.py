"""Writes the Oxigraph store: the graph and the registry as the default graph, and the registry under its name too."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Store, parse

from builder.batches import batched
from builder.rdf.registry import registry_graph, registry_triples
from builder.rdf.triples import Vocabulary, ntriples
from builder.store.changes import Change
from builder.store.view import GraphView

RESULTS = "results"
"""A folder in each state, for the results of gold queries."""
_PAGE, _PAGES_A_LOAD = 2000, 25
_SLOW_TRIPLES = 300_000
_MOST_REPLACED = 0.25
"""Replacing a subject costs several times what loading it does, so past this share of the nodes all is loaded."""

log = logging.getLogger(__name__)


def write(view: GraphView, change: Change, base: Path | None, draft: Path) -> None:
    counts = view.counts()
    nodes = counts.classes + counts.entities + counts.properties
    if base is None or change.everything or len(change.nodes) > max(_PAGE, nodes * _MOST_REPLACED):
        if counts.triples > _SLOW_TRIPLES:
            log.warning("loading %s triples of %s for SPARQL, once", f"{counts.triples:,}", view.collection.name)
        store = Store(draft)
        _load(store, view)
    else:
        Store.read_only(str(base)).backup(draft)
        store = Store(draft)
        _replace(store, view, change.nodes | _drop_registry(store, view))
    store.extend(_registry(view))
    store.flush()
    (draft / RESULTS).mkdir()


def _load(store: Store, view: GraphView) -> None:
    """In pieces, so that memory stays flat. Oxigraph takes in one while the next is read."""
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(lambda: None)
        for pages in batched(view.pages(), _PAGES_A_LOAD):
            text = "".join(ntriples(view, page) for page in pages)
            loading.result()
            loading = thread.submit(store.bulk_load, text, RdfFormat.N_TRIPLES, lenient=True)
        loading.result()
    # Each piece leaves files that overlap. A later change closes the store too soon to merge them, and adds its own.
    store.optimize()


def _replace(store: Store, view: GraphView, nodes: set[str]) -> None:
    vocabulary = Vocabulary(view.collection.domain)
    for page in batched(sorted(nodes), _PAGE):
        subjects = map(vocabulary.iri, page)
        old = {quad for subject in subjects for quad in store.quads_for_pattern(subject, None, None, DefaultGraph())}
        new = set(parse(ntriples(view, page), RdfFormat.N_TRIPLES, lenient=True))
        # Removals go first: the store keeps numbers by value, so the "1.5" that goes may be the "1.50" that comes.
        for quad in old - new:
            store.remove(quad)
        store.extend(new - old)


def _drop_registry(store: Store, view: GraphView) -> set[str]:
    """Returns the nodes that it spoke of, since the graph may hold one of the same triples."""
    vocabulary, nodes = Vocabulary(view.collection.domain), set()
    for graph in list(store.named_graphs()):
        for quad in list(store.quads_for_pattern(None, None, None, graph)):
            store.remove(Quad(*quad.triple))
            if isinstance(quad.subject, NamedNode) and (node := vocabulary.node_id(quad.subject.value)):
                nodes.add(node)
        store.remove_graph(graph)
    return nodes


def _registry(view: GraphView) -> Iterator[Quad]:
    for triple in registry_triples(view):
        yield Quad(*triple)
        yield Quad(triple.subject, triple.predicate, triple.object, registry_graph(view.collection))
