"""The contract as triples, with PROV-O for where the rows came from."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from builder.rdf.registry import PREFIXES
from builder.rdf.triples import LABEL, TYPE, Vocabulary, graph_name
from builder.registry.contract import Contract
from builder.sources.toml_files import listed
from builder.store.cells import id_part


def _ops(name: str) -> NamedNode:
    return NamedNode(PREFIXES["ops"] + name)


def _prov(name: str) -> NamedNode:
    return NamedNode(PREFIXES["prov"] + name)


def ntriples(contract: Contract) -> str:
    """Sorted, and with no time in it, so that it changes only when what it says does."""
    emitter = _Emitter(contract)
    triples = (*emitter.sources(), *emitter.metrics(), *emitter.provenance())
    return "".join(sorted({f"{triple} .\n" for triple in triples}))


class _Emitter:
    def __init__(self, contract: Contract) -> None:
        self._contract, self._vocabulary = contract, Vocabulary(contract.view.collection.domain)

    def sources(self) -> Iterator[Triple]:
        contract = self._contract
        for it in contract.expected:
            source, concept = self._own("source", it.source), contract.node(it.concept.name)
            yield Triple(source, TYPE, _ops("Source"))
            yield Triple(source, LABEL, Literal(it.source))
            yield Triple(source, _ops("connected"), Literal(it.source in contract.sources))
            yield Triple(source, _ops("provides"), self._iri(concept))
            if (master := contract.master(concept)) and master.source == it.source:
                yield Triple(source, _ops("masterFor"), self._iri(concept))
                yield from self._keyed(self._iri(concept), concept, master.keys)
            yield from self._keyed(source, concept, it.keys)
        for table in contract.tables():
            for link in table.plan.links:
                yield from self._keyed(self._own("source", table.source), link.target.name, (link.property.name,))

    def metrics(self) -> Iterator[Triple]:
        for name, metric in self._contract.file.metrics.items():
            subject = _ops(id_part(name, "string"))
            yield Triple(subject, TYPE, _ops("Metric"))
            yield Triple(subject, LABEL, Literal(metric.label or name))
            yield Triple(subject, _ops("definition"), Literal(metric.definition or metric.sum or "count"))
            if metric.sum:
                yield Triple(subject, _ops("sums"), Literal(metric.sum))
            for concept in self._contract.spelled(listed(metric.requires)):
                yield Triple(subject, _ops("requires"), self._iri(concept))

    def provenance(self) -> Iterator[Triple]:
        for table in self._contract.rows.tables.values():
            if table.retired or not table.progress.job:
                continue
            rows, source = self._own("rows", table.source, table.plan.name), self._own("source", table.source)
            job = self._own("job", str(table.progress.job))
            yield Triple(source, TYPE, _prov("Entity"))
            yield Triple(job, TYPE, _prov("Activity"))
            yield Triple(job, _prov("used"), source)
            yield Triple(rows, TYPE, _prov("Entity"))
            yield Triple(rows, LABEL, Literal(table.name))
            yield Triple(rows, _prov("wasGeneratedBy"), job)
            yield Triple(rows, _prov("wasDerivedFrom"), source)
            yield Triple(rows, _ops("holds"), self._iri(table.plan.concept.name))
            if table.progress.reached:
                yield Triple(rows, _ops("watermark"), Literal(table.progress.reached))

    def _keyed(self, subject: NamedNode, concept: str, properties: tuple[str, ...]) -> Iterator[Triple]:
        """The template is the master's, whatever the subject's own mapping says."""
        for name in properties:
            yield Triple(subject, _ops("keyProperty"), self._iri(name))
        if (master := self._contract.master(self._contract.node(concept))) and master.template:
            yield Triple(subject, _ops("keyTemplate"), Literal(master.template))

    def _iri(self, name: str) -> NamedNode:
        return self._vocabulary.iri(self._contract.node(name))

    def _own(self, *parts: str) -> NamedNode:
        return graph_name(self._contract.view.collection.name, *parts)
