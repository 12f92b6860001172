"""A collection's contract, and the metrics that are checked against it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

from msgspec import Struct
from msgspec.structs import replace
from pyoxigraph import DefaultGraph, Quad, RdfFormat, Triple, serialize

from builder.api.health import MirrorLag, mirror_lag
from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.rdf.registry import PREFIXES, registry_graph, registry_triples
from builder.rdf.triples import Vocabulary
from builder.registry.contract import MIN_OVERLAP, Contract, parse_contract
from builder.registry.metrics import Answer, answer
from builder.registry.probes import Prober
from builder.sources.planning import term
from builder.sources.toml_files import listed, read_file
from builder.store import collections, registry
from builder.store.registry import Provision
from builder.store.view import GraphView

if TYPE_CHECKING:
    from builder.api.collection import Collection

RegistryFormat = Literal["turtle", "ntriples", "trig", "nquads"]
_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "trig": RdfFormat.TRIG,
    "nquads": RdfFormat.N_QUADS,
}


class MetricInfo(Struct):
    name: str
    label: str
    definition: str
    requires: list[str]
    """Class ids."""


class Expectation(Struct):
    source: str
    concept: str
    """The class, as it is spelled."""
    master: bool
    connected: bool
    template: str
    """The master's; empty if the class has none."""


class Probe(Struct):
    source: str
    concept: str
    reason: str = ""
    """Empty if all is well."""
    detail: str = ""


class Registry:
    def __init__(self, collection: "Collection") -> None:
        self._collection, self._database, self._id = collection, collection.database, collection.id

    def load(self, path: str | os.PathLike[str], *, wait: bool = True) -> None:
        """Makes this file the contract. A source that an earlier one named stays expected until it is retired."""
        text = read_file(Path(path))
        file = parse_contract(text)
        classes = {spelling: term(spelling, "class") for spelling in file.classes()}
        named = [Provision(name, classes[it]) for name, source in file.sources.items() for it in source.classes]
        with self._database.write() as connection:
            collections.lease(connection, self._id)
            keys = {spelling: mention.name for spelling, mention in classes.items()}
            was = registry.declared(connection, self._id)
            registry.declare(connection, self._id, replace(was, contract=text, classes=keys))
            registry.expect(connection, self._id, named, replacing=False)
        self._collection.follow_up(wait=wait)

    def retire(self, source: str, *, wait: bool = True) -> list[str]:
        """Stops expecting whatever this source no longer gives, and returns those classes."""
        source = clean(source)
        with self._database.write() as connection:
            contract = Contract(GraphView(connection, collections.lease(connection, self._id)))
            if not (its := [it for it in contract.expected if it.source == source]):
                raise NotFoundError(f"no source named {source!r} is expected; `ontobuild registry show` lists them")
            written = contract.file.sources.get(source)
            held = {contract.node(table.plan.concept.name) for table in contract.tables(source=source)}
            held.update(contract.spelled(written.classes) if written else ())
            if not (gone := [it for it in its if contract.node(it.concept.name) not in held]):
                advice = "take it out of the contract file and load that" if written else "remove the source"
                raise InputError(f"{source} cannot be retired yet: {advice} first")
            kept = tuple(it for it in contract.expected if it not in gone)
            registry.declare(connection, self._id, replace(registry.declared(connection, self._id), expected=kept))
        self._collection.follow_up(wait=wait)
        return [it.concept.spelling for it in gone]

    def metrics(self) -> list[MetricInfo]:
        with self._collection.view() as view:
            return declared_metrics(view)

    def metric(self, name: str, filters: Mapping[str, str] | None = None) -> Answer:
        """Probes the sources, then sums. A filter's name may end in a comparison: `{"total>=": "10"}`."""
        with self._collection.view() as view:
            return answer(Contract(view), clean(name), filters or {})

    def expected(self) -> list[Expectation]:
        with self._collection.view() as view:
            contract, found = Contract(view), []
            for it in contract.expected:
                master = contract.master(contract.node(it.concept.name))
                is_master, template = (master.source == it.source, master.template) if master else (False, "")
                found.append(
                    Expectation(it.source, it.concept.spelling, is_master, it.source in contract.sources, template)
                )
        return found

    def probe(self) -> list[Probe]:
        """Asks every expected source, now, about each class that it should give."""
        with self._collection.view() as view:
            contract, found = Contract(view), []
            prober = Prober(contract, 0, MIN_OVERLAP)
            for it in contract.expected:
                tables = contract.tables(contract.node(it.concept.name), it.source)
                links = (prober.link(table, slot) for table in tables for slot in prober.foreign_links(table))
                problem = prober.provision(it) or next(filter(None, links), None)
                found.append(
                    Probe(it.source, it.concept.spelling, *((problem.reason, problem.detail) if problem else ()))
                )
        return found

    def triples(self) -> list[Triple]:
        with self._collection.view() as view:
            return registry_triples(view)

    def export(self, format: RegistryFormat, out: BinaryIO) -> None:
        """trig and nquads also name the graph."""
        with self._collection.view() as view:
            graph = registry_graph(view.collection) if _FORMATS[format].supports_datasets else DefaultGraph()
            quads = [Quad(it.subject, it.predicate, it.object, graph) for it in registry_triples(view)]
        serialize(quads, out, _FORMATS[format], prefixes=Vocabulary(view.collection.domain).prefixes | PREFIXES)

    def mirror(self) -> MirrorLag | None:
        """None if there is no mirror."""
        with self._collection.view() as view:
            return mirror_lag(view.connection, view.collection, self._collection.settings)


def declared_metrics(view: GraphView) -> list[MetricInfo]:
    contract = Contract(view)
    return [
        MetricInfo(name, it.label or name, it.definition, list(contract.spelled(listed(it.requires))))
        for name, it in contract.file.metrics.items()
    ]
