"""The steps of an answer that need no model: a metric, and a query's result held against the contract."""

from collections.abc import Collection, Mapping

from builder.query.ask.answers import Answer, Step, worded
from builder.query.ask.validator import Trial
from builder.query.contract import metrics_of
from builder.query.namespace import Namespace
from builder.query.sparql.text import SUBCLASS_OF
from builder.query.toolbox import Toolbox
from builder.store.classes import with_superclasses
from builder.store.elements import Node
from builder.store.view import GraphView


def from_metric(tools: Toolbox, answer: Answer, name: str, filters: Mapping[str, str]) -> None:
    contract = answer.contract = tools.metric(name, filters)
    answer.steps.append(Step("metric", " ".join([name, *(f"[{left} {value}]" for left, value in filters.items())])))
    answer.status, answer.complete = "empty" if contract.value is None else "answered", contract.complete
    answer.text = "\n".join([contract.summary, *(it for it in contract.warnings if it not in contract.summary)])


def from_query(tools: Toolbox, answer: Answer, trial: Trial) -> None:
    answer.query, answer.table = trial.query, trial.table
    if trial.table is None or (trial.problem and not trial.empty):
        answer.status, answer.text = "failed", f"No answer: the query failed: {trial.problem}"
        return
    gaps = _gaps(tools, trial)
    lines = [f"Partial: this reads classes whose contract is not met by {gaps}."] if gaps else []
    if trial.empty and not answer.example:
        answer.status = "empty"
        lines.append("The query matched nothing. Either there is none, or the query is wrong.")
    else:
        answer.status = "answered"
        with tools.open_view() as view:
            lines.append(worded(view, trial.table) or "None.")
    lines += trial.table.warnings
    if answer.example:
        lines.append(f"From the verified example {answer.example.id}: {answer.example.question}")
    answer.text, answer.complete = "\n".join(lines), not gaps


def _gaps(tools: Toolbox, trial: Trial) -> str:
    """The sources that a metric over the same rows would miss: a query must not be a way round the contract."""
    with tools.open_view() as view:
        read, descends = _classes(view, trial.nodes.values()), SUBCLASS_OF in Namespace(view).iris_in(trial.query)
        metrics = {  # one for each set of classes
            it.requires: it.name
            for it in metrics_of(view)
            if read.intersection(with_superclasses(view, it.requires) if descends else it.requires)
        }
    missing = {it.source: it.reason for name in metrics.values() for it in tools.metric(name, {}).missing}
    return ", ".join(f"{source} ({reason})" for source, reason in sorted(missing.items()))


def _classes(view: GraphView, nodes: Collection[Node]) -> set[str]:
    """Those that a query names, and those that its other properties belong to."""
    named = {node.id for node in nodes if node.kind == "class"}
    domains = view.outgoing([node.id for node in nodes if node.kind == "property"], ["domain"])
    placed = {edge.subject for edge in domains if edge.object in named}
    return named | {edge.object for edge in domains if edge.subject not in placed}
