"""What `ask` gives. Code writes the text from the result, so no model can change a number on its way out."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from builder.query.namespace import Namespace
from builder.query.sparql.results import Table, Term
from builder.query.sparql.text import shown
from builder.registry.metrics import Answer as MetricAnswer
from builder.store.examples import Example
from builder.store.view import GraphView

_LISTED = 50


class Step(Struct, frozen=True):
    name: str
    """example, plan, metric, link, slice, write, run, repair, probe or stop."""
    detail: str


class Answer(Struct, kw_only=True):
    collection: str
    question: str
    status: Literal["answered", "empty", "failed"] = "failed"
    """`empty`: the last query ran and matched nothing, which may be the truth or a wrong query."""
    text: str = ""
    query: str = ""
    table: Table | None = None
    contract: MetricAnswer | None = None
    """Set when the answer is a declared metric's."""
    complete: bool = True
    """False when a source that the contract expects is not in the answer."""
    example: Example | None = None
    """Set when the query is a verified example's."""
    steps: list[Step] = field(default_factory=list)
    prompt_tokens: int = 0
    completion_tokens: int = 0
    ms: float = 0.0


def labels(view: GraphView, table: Table) -> dict[str, str]:
    """Of the nodes in a result, by IRI."""
    iris = {term.value for row in table.rows for term in row if term and term.type == "uri"}
    return {iri: node.label for iri, node in Namespace(view).nodes(view, iris).items()}


def worded(view: GraphView, table: Table) -> str:
    if table.form == "ask":
        return "Yes." if table.values()[0][0] else "No."
    listed = replace(table, rows=table.rows[:_LISTED])
    named, prefixes = labels(view, listed), Namespace(view).prefixes

    def cell(term: Term | None) -> str:
        return named[term.value] if term and term.type == "uri" and term.value in named else shown(term, prefixes)

    header = [" | ".join(table.variables)] if len(table.variables) > 1 else []
    more = [f"... and {len(table.rows) - _LISTED:,} more rows"] if len(table.rows) > _LISTED else []
    return "\n".join([*header, *(" | ".join(map(cell, row)) for row in listed.rows), *more])
