"""The registry as queries and slices see it: the triples that its last sync stored."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from msgspec import Struct
from pyoxigraph import RdfFormat, parse
from xxhash import xxh3_64_hexdigest

from builder.rdf.registry import PREFIXES, registry_graph
from builder.rdf.triples import LABEL, TYPE, Vocabulary
from builder.store import registry
from builder.store.view import GraphView

_OPS = PREFIXES["ops"]


class Metric(Struct, frozen=True):
    iri: str
    name: str
    label: str
    definition: str
    requires: tuple[str, ...]
    """Class ids."""


def registry_digest(view: GraphView) -> str:
    """A sync makes no new version of the collection, so this is how a follower notices one."""
    return xxh3_64_hexdigest(_stored(view).encode())


def metrics_of(view: GraphView) -> list[Metric]:
    return _metrics(_stored(view), view.collection.domain)


def in_registry(view: GraphView, iris: Iterable[str]) -> set[str]:
    """Those that it uses, its own name included."""
    stored = f"{registry_graph(view.collection)} {_stored(view)}"
    return {iri for iri in iris if f"<{iri}>" in stored}


def _stored(view: GraphView) -> str:
    return registry.triples(view.connection, view.collection.id)


@lru_cache(maxsize=32)
def _metrics(triples: str, domain: str) -> list[Metric]:
    said: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for subject, predicate, target, _ in parse(triples, RdfFormat.N_TRIPLES):
        said[subject.value, predicate.value].append(target.value)
    node_id = Vocabulary(domain).node_id
    return [
        Metric(
            iri,
            unquote(iri.removeprefix(_OPS)),
            said[iri, LABEL.value][0],
            said[iri, f"{_OPS}definition"][0],
            tuple(filter(None, map(node_id, said[iri, f"{_OPS}requires"]))),
        )
        for (iri, predicate), kinds in list(said.items())
        if predicate == TYPE.value and f"{_OPS}Metric" in kinds
    ]
