"""Computes a metric one source at a time, and says what it had to do without."""

import decimal
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from builder.errors import InputError, NotFoundError
from builder.registry.comparing import UnansweredError
from builder.registry.contract import Contract
from builder.registry.filters import Filter, Route
from builder.registry.formula import Formula
from builder.registry.probes import ExcludedError, Prober, Problem, moment
from builder.registry.totals import Selection, Total
from builder.sources.toml_files import listed
from builder.store.sources import SourceTable

_EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


class Subtotal(Struct):
    source: str
    value: Decimal
    rows: int
    as_of: datetime
    """When the source's rows were read."""


class Answer(Struct):
    metric: str
    value: Decimal | None = None
    """The sum of the subtotals; None if there are none."""
    complete: bool = False
    expected: list[str] = []
    included: list[str] = []
    missing: list[Problem] = []
    """Expected sources that were left out, and any master that a filter could not rely on."""
    subtotals: list[Subtotal] = []
    warnings: list[str] = []
    summary: str = ""


def answer(contract: Contract, name: str, filters: Mapping[str, str]) -> Answer:
    if not contract.file.metrics:
        why = "no registry declares a metric; `ontobuild registry load` reads a contract"
        return Answer(name, warnings=[why], summary=f"Partial: {name} has no value: {why}.")
    if name not in contract.file.metrics:
        raise NotFoundError(f"no metric is named {name!r}; there are {', '.join(contract.file.metrics)}")
    with decimal.localcontext(_EXACT):
        return _Computation(contract, name, filters).run()


class _Computation:
    def __init__(self, contract: Contract, name: str, filters: Mapping[str, str]) -> None:
        self._contract, self._answer, self._metric = contract, Answer(name), contract.file.metrics[name]
        self._classes = contract.spelled(listed(self._metric.requires))
        self._concept = next(iter(self._classes))
        self._asked = [Filter(contract, left, value) for left, value in filters.items()]
        self._filters = [Filter(contract, left, str(value)) for left, value in self._metric.where.items()] + self._asked
        self._prober = Prober(contract, self._metric.seconds, self._metric.min_overlap)
        self._problems: dict[str, Problem] = {}
        self._probed: dict[tuple[str, str], Problem | None] = {}
        self._gaps: list[str] = []

    def run(self) -> Answer:
        contract, result = self._contract, self._answer
        for concept, spelling in self._classes.items():
            if not contract.provisions(concept):
                self._gaps.append(f"no source is expected to give {spelling}")
            self._probe(concept)
        result.expected = sorted({it.source for concept in self._classes for it in contract.provisions(concept)})
        routes = {table.id: [it.routes(table) for it in self._filters] for table in contract.tables(self._concept)}
        self._check_filters(routes)
        try:
            for source in sorted({it.source for it in contract.provisions(self._concept)}):
                self._add(source, routes)
        except UnansweredError as error:
            self._gaps.append(str(error))
            result.subtotals.clear()
        result.subtotals = [it for it in result.subtotals if it.source not in self._problems]
        if result.subtotals:
            result.value = sum((it.value for it in result.subtotals), Decimal(0))
            result.included = [source for source in result.expected if source not in self._problems]
        result.missing = [self._problems[source] for source in sorted(self._problems)]
        result.complete = result.value is not None and not result.missing and not self._gaps
        filtering = [warning for it in self._filters for warning in it.warnings]
        result.warnings = list(dict.fromkeys([*self._gaps, *self._prober.warnings, *filtering, *result.warnings]))
        result.summary = self._summary()
        return result

    def _probe(self, concept: str, only: str | None = None) -> bool:
        """Notes the problems of a class's sources, and says whether there were none."""
        sound = True
        for it in self._contract.provisions(concept):
            if only in (None, it.source):
                if (it.source, concept) not in self._probed:
                    self._probed[it.source, concept] = self._prober.provision(it)
                if problem := self._probed[it.source, concept]:
                    self._problems.setdefault(it.source, problem)
                    sound = False
        return sound

    def _probe_link(self, table: SourceTable, slot: int) -> Problem | None:
        concept = self._contract.node(table.plan.links[slot].target.name)
        problem = self._prober.link(table, slot)
        master = self._contract.master(concept)
        # Keys that are unknown because the master is behind, or gone, are no typo: say both.
        if problem and master:
            self._probe(concept, master.source)
        return problem

    def _check_filters(self, routes: dict[int, list[list[Route]]]) -> None:
        tables = self._contract.tables(self._concept)
        for place, it in enumerate(self._filters):
            concepts = {route.concept for its in routes.values() for route in its[place]}
            if len(concepts) > 1:
                example = f"{min(concepts)}.{it.name}"
                raise InputError(
                    f"the filter {it.name!r} means different things in the sources: say which, as in {example}"
                )
            # It may belong to a class whose source is away, which is a gap in the answer and not in the question.
            linked = {self._contract.node(link.target.name) for table in tables for link in table.plan.links}
            away = [] if concepts else [concept for concept in linked if not self._contract.authorities(concept)]
            for concept in away:
                self._probe(concept)
            if tables and not concepts and not away:
                known = {
                    column.property.spelling for table in tables for column in table.plan.columns if column.property
                }
                known.update(link.property.spelling for table in tables for link in table.plan.links)
                raise InputError(
                    f"there is no filter {it.name!r}: use {', '.join(sorted(known))}, or a property of a linked class"
                )

    def _add(self, source: str, routes: dict[int, list[list[Route]]]) -> None:
        if source in self._problems:
            return
        tables = self._contract.tables(self._concept, source)
        try:
            for table in tables:
                self._check_routes(table, routes[table.id])
            parts = [self._total(table, routes[table.id]) for table in tables]
        except ExcludedError as error:
            self._problems.setdefault(source, error.problem)
            return
        as_of = moment(min(table.progress.mark.at for table in tables if table.progress.mark))
        value = sum((part.value for part in parts), Decimal(0))
        self._answer.subtotals.append(Subtotal(source, value, sum(part.rows for part in parts), as_of))
        self._answer.warnings += [warning for part in parts for warning in part.warnings]

    def _check_routes(self, table: SourceTable, routes: list[list[Route]]) -> None:
        hops = []
        for slot in self._prober.foreign_links(table):
            concept = self._contract.node(table.plan.links[slot].target.name)
            if any(it.tally.rows for it in self._contract.authorities(concept)):
                hops.append((table, slot))
            elif self._probe(concept):  # its keys cannot be checked, which is no fault of this source
                self._gaps.append(
                    f"no source gives the {table.plan.links[slot].target.spelling} that {table.name} links to"
                )
        for it, its in zip(self._filters, routes, strict=True):
            if not its:
                detail = f"{table.plan.name} has no property or link that leads to {it.name}"
                raise ExcludedError(Problem(table.source, "wrong class", detail))
            for start, slot in (hop for route in its for hop in route.hops):
                hops.append((start, slot))
                concept = self._contract.node(start.plan.links[slot].target.name)
                master = self._contract.master(concept)
                self._probe(concept, master.source if master else None)
        for start, slot in hops:
            if problem := self._probe_link(start, slot):
                raise ExcludedError(Problem(table.source, problem.reason, problem.detail))

    def _total(self, table: SourceTable, routes: list[list[Route]]) -> Total:
        selection = Selection(self._contract.rows, table, list(zip(self._filters, routes, strict=True)))
        return selection.total(Formula(self._metric.sum) if self._metric.sum else None)

    def _summary(self) -> str:
        result, subject = self._answer, self._metric.label or self._answer.metric
        subject += f" for {' and '.join(map(str, self._asked))}" if self._asked else ""
        if result.value is None:
            text = f"{subject} has no value."
        else:
            share = (
                f"{len(result.included)} of {len(result.expected)} expected source{'s' * (len(result.expected) > 1)}"
            )
            text = f"{subject} is {result.value:,f}, from {share} ({', '.join(result.included)})."
        notes = [f"{gap[0].upper()}{gap[1:]}." for gap in dict.fromkeys(self._gaps)]
        notes += [f"Missing: {it.source} ({it.reason}: {it.detail})." for it in result.missing]
        return " ".join([text] if result.complete else ["Partial:", text, *notes])
