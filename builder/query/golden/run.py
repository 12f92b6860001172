"""Runs golden questions, and sums the outcomes up by kind."""

import math
import time
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean, median

from msgspec import Struct

from builder.documents import clean
from builder.errors import BuilderError, InputError
from builder.query import examples
from builder.query.ask import direct
from builder.query.ask.answers import Answer, labels
from builder.query.ask.validator import Validator
from builder.query.golden import scoring
from builder.query.golden.cases import Case
from builder.query.golden.scoring import Named, Rows, Score
from builder.query.limits import MAX_ROWS
from builder.query.namespace import Namespace
from builder.query.sparql.results import Table, Term
from builder.query.toolbox import Toolbox

_SHOWN = 5


class Outcome(Struct, kw_only=True):
    id: str | int
    question: str
    kind: str
    passed: bool = False
    problem: str = ""
    score: Score | None = None
    """For a result set, or documents."""
    query: str = ""
    ms: float = 0.0
    tokens: int = 0


class Tally(Struct, kw_only=True):
    kind: str
    cases: int
    passed: int
    score: Score | None
    """The mean over the cases that have one."""
    median_ms: float
    p95_ms: float
    tokens: int


class Report(Struct, kw_only=True):
    passed: bool
    total: Tally
    kinds: list[Tally]
    outcomes: list[Outcome]


def run_case(tools: Toolbox, case: Case, *, directly: bool) -> Outcome:
    outcome = Outcome(id=case.id, question=case.question, kind=case.kind or case.expects)
    started = time.perf_counter()
    try:
        if case.documents is not None:
            _check_documents(tools, case, outcome)
            outcome.ms = round((time.perf_counter() - started) * 1000, 1)
        else:
            answer = _directly(tools, case) if directly else _asked(tools, case)
            outcome.ms = round((time.perf_counter() - started) * 1000, 1)
            outcome.query, outcome.tokens = answer.query, answer.prompt_tokens + answer.completion_tokens
            _check_answer(tools, case, answer, outcome)
    except BuilderError as error:
        outcome.problem = str(error)
    outcome.passed = not outcome.problem
    return outcome


def report(outcomes: list[Outcome]) -> Report:
    by_kind = groupby(sorted(outcomes, key=lambda it: it.kind), lambda it: it.kind)
    kinds = [_tally(kind, list(its)) for kind, its in by_kind]
    return Report(
        passed=all(it.passed for it in outcomes), total=_tally("all", outcomes), kinds=kinds, outcomes=outcomes
    )


def _asked(tools: Toolbox, case: Case) -> Answer:
    from builder.query.ask.loop import ask  # A direct run needs no HTTP client.

    return ask(tools, case.question)


def _directly(tools: Toolbox, case: Case) -> Answer:
    answer = Answer(collection=tools.name, question=case.question)
    if case.metric:
        direct.from_metric(tools, answer, case.metric, {name: str(value) for name, value in case.filters.items()})
        return answer
    if not (query := case.sparql):
        with tools.open_view() as view:
            if (example := examples.exact(view, clean(case.question))) is None:
                raise InputError("a direct run needs `sparql`, `metric` or a verified example of this question")
        query = example.query
    direct.from_query(tools, answer, Validator(tools).run(query))
    return answer


def _check_documents(tools: Toolbox, case: Case, outcome: Outcome) -> None:
    found, wanted = set(tools.documents(case.question, case.evidence)), set(map(clean, case.documents or ()))
    outcome.score = Score.of(len(found & wanted), len(found), len(wanted))
    if missed := sorted(wanted - found):
        outcome.problem = f"not among the first {case.evidence} passages: {', '.join(missed)}"


def _check_answer(tools: Toolbox, case: Case, answer: Answer, outcome: Outcome) -> None:
    if case.expects in ("rows", "gold"):
        outcome.score = Score(0, 0, 0)
    if answer.status == "failed":
        outcome.problem = answer.text
        return
    given = _given(tools, answer)
    if case.text is not None:
        right = scoring.holds_text([[answer.text]] if answer.contract else given, case.text)
        outcome.problem = "" if right else f"expected {case.text!r}, got {_shown(given)}"
    else:
        wanted = _wanted(tools, case)
        score, why = scoring.compare(given, wanted, case.tolerance, case.ignore_sign)
        outcome.score = outcome.score and score
        outcome.problem = "" if score.f1 == 1 else f"expected {_shown(wanted)}, got {_shown(given)}{why and ': '}{why}"
    if not answer.complete:
        summary = answer.text.partition("\n")[0]
        outcome.problem = "; ".join(filter(None, [f"the contract is incomplete: {summary}", outcome.problem]))


def _given(tools: Toolbox, answer: Answer) -> Rows:
    if answer.table is None:
        return [[answer.contract.value]] if answer.contract and answer.contract.value is not None else []
    return _rows(tools, tools.sparql.run(answer.query, limit=MAX_ROWS) if answer.table.truncated else answer.table)


def _wanted(tools: Toolbox, case: Case) -> Rows:
    if case.gold is None:
        return [list(map(scoring.cell, row)) for row in case.table]
    try:
        return _rows(tools, tools.sparql.remembered(case.gold))
    except InputError as error:
        raise InputError(f"the gold query failed: {error}") from error


def _rows(tools: Toolbox, table: Table) -> Rows:
    if table.truncated:
        raise InputError(f"a result of over {len(table.rows):,} rows cannot be compared")
    with tools.open_view() as view:
        named, names = labels(view, table), Namespace(view)

    def cell(term: Term | None) -> scoring.Cell:
        if term and term.type == "uri":
            return Named(term.value, names.short(term.value), named.get(term.value, term.value))
        return scoring.cell(term and term.native)

    return [list(map(cell, row)) for row in table.rows]


def _shown(rows: Rows) -> str:
    lines = [" | ".join(it.label if isinstance(it, Named) else str(it) for it in row) for row in rows[:_SHOWN]]
    return "; ".join(lines) + (f"; ... ({len(rows):,} rows)" if len(rows) > _SHOWN else "") if rows else "no rows"


def _tally(kind: str, outcomes: Sequence[Outcome]) -> Tally:
    times, scores = sorted(it.ms for it in outcomes), [it.score for it in outcomes if it.score]
    means = (fmean(getattr(score, part) for score in scores) for part in Score.__struct_fields__)
    return Tally(
        kind=kind,
        cases=len(outcomes),
        passed=sum(it.passed for it in outcomes),
        score=Score(*means) if scores else None,
        median_ms=round(median(times), 1),
        p95_ms=times[math.ceil(len(times) * 0.95) - 1],
        tokens=sum(it.tokens for it in outcomes),
    )
