"""Plan, link, slice, write, run, validate."""

import time
from collections.abc import Mapping

import msgspec

from builder.errors import InputError, UnavailableError
from builder.llm.client import Client, Message
from builder.llm.replies import answer_in
from builder.query import examples
from builder.query.ask import direct, probes, prompts
from builder.query.ask.answers import Answer, Step
from builder.query.ask.prompts import Plan
from builder.query.ask.validator import Trial, Validator
from builder.query.contract import metrics_of
from builder.query.namespace import Namespace
from builder.query.ontology import linking
from builder.query.ontology.terms import METRIC, words
from builder.query.ontology.tools import checked_text
from builder.query.sparql.text import tokens
from builder.query.toolbox import Toolbox
from builder.store.elements import Node

RETRIES = 2
_ENTITIES, _METRICS = 8, 20
_REPLY_TOKENS = 4096
"""A reasoning model's thoughts count against it."""


class _GiveUpError(Exception):
    pass


def ask(tools: Toolbox, question: str) -> Answer:
    started, answer = time.perf_counter(), Answer(collection=tools.name, question=checked_text(question))
    with Client(tools.settings) as llm:
        try:
            _Asking(tools, llm, answer).run()
        except (_GiveUpError, UnavailableError) as error:
            answer.steps.append(Step("stop", str(error)))
            answer.status, answer.text, answer.table = "failed", f"No answer: {error}", None
    answer.ms = round((time.perf_counter() - started) * 1000, 1)
    return answer


class _Asking:
    def __init__(self, tools: Toolbox, llm: Client, answer: Answer) -> None:
        self._tools, self._llm, self._answer, self._question = tools, llm, answer, answer.question
        self._validator = Validator(tools)
        self._linked: dict[str, list[Node]] = {}
        with tools.open_view() as view:
            self._names, self._metrics = Namespace(view), metrics_of(view)
            self._examples = examples.nearest(view, self._question)

    def run(self) -> None:
        # A metric outranks an example, so where the question may mean one, the plan is made first.
        if self._names_a_metric():
            if (plan := self._plan()).metric or self._from_example():
                return
        elif self._from_example() or (plan := self._plan()).metric:
            return
        self._link(plan.entities[:_ENTITIES])
        trial = self._query(plan)
        if not trial.empty:  # An example that matches nothing was verified for another question.
            self._answer.example = next((it for it in self._examples if _same(it.query, trial.query)), None)
        direct.from_query(self._tools, self._answer, trial)
        self._answer.text += "".join(f"\n{note}" for note in self._ambiguities(trial))

    def _names_a_metric(self) -> bool:
        return any(it.term.kind == METRIC for it in self._tools.ontology.matches(self._question))

    def _from_example(self) -> bool:
        """The very question has been verified, and its query still fits the graph."""
        if not self._examples or (example := self._examples[0]).id != examples.example_id(self._question):
            return False
        trial = self._validator.run(example.query)
        if trial.problem and not trial.empty:
            self._step("example", f"{example.id} no longer works: {trial.problem}")
            del self._examples[0]
            return False
        self._step("example", f"{example.id} is this question")
        self._answer.example = example
        direct.from_query(self._tools, self._answer, trial)
        return True

    def _plan(self) -> Plan:
        """A plan for a metric is carried out here, since only that shows whether its filters are usable."""
        outline = self._tools.ontology.search(self._question)
        near = {term.iri for term in outline.terms}
        listed = sorted(self._metrics, key=lambda it: it.iri not in near)[:_METRICS]
        asked = prompts.sections(ontology=outline.text, metrics=prompts.metrics(listed), question=self._question)
        messages = [Message("system", prompts.PLAN), Message("user", asked)]
        for _ in range(RETRIES + 1):
            reply = self._complete(messages, prompts.PLAN_SCHEMA)
            try:
                plan = prompts.read_plan(reply)
                self._step("plan", msgspec.json.encode(plan).decode())
                if plan.metric:
                    self._compute(plan.metric.removeprefix("ops:"), plan)
                return plan
            except (ValueError, InputError) as error:
                problem = str(error)
                self._step("plan", f"refused: {problem}")
                messages += [Message("assistant", reply), Message("user", f"That plan fails: {error}. Plan again.")]
        raise _GiveUpError(f"the model made no usable plan: {problem}")

    def _compute(self, name: str, plan: Plan) -> None:
        if name not in [it.name for it in self._metrics]:
            raise InputError(f"no metric is named {name!r}")
        filters = {it.name: str(it.value) for it in plan.filters}
        if len(filters) < len(plan.filters):  # Keeping only one would answer another question.
            raise InputError("two filters have the same name and comparison")
        direct.from_metric(self._tools, self._answer, name, filters)

    def _link(self, names: list[str]) -> None:
        with self._tools.open_view() as view:
            self._linked = {name: linking.candidates(view, name) for name in names}
        for name, found in self._linked.items():
            self._step("link", f"{name}: {', '.join(map(self._names.titled, found)) or 'no entity'}")

    def _query(self, plan: Plan) -> Trial:
        messages, last = [Message("system", prompts.WRITE), Message("user", self._brief(plan))], ""
        for attempt in range(RETRIES + 1):
            query = self._answer.query = answer_in(self._complete(messages))
            self._step("write", query)
            trial = self._validator.run(query)
            self._step("run", trial.problem or f"{len(trial.table.rows if trial.table else ())} rows")
            trial, repairs = self._validator.repair(trial, self._linked)
            self._answer.steps += [Step("repair", it) for it in repairs]
            if not trial.problem or (trial.empty and _same(query, last)):
                return trial
            if attempt < RETRIES:
                last = query
                messages += [Message("assistant", query), Message("user", self._feedback(trial, attempt))]
        self._step("stop", f"gave up after {RETRIES} retries")
        return trial

    def _brief(self, plan: Plan) -> str:
        sure = {node.id: 0.9**rank for found in self._linked.values() for rank, node in enumerate(found)}
        hops = 1 if plan.hops <= 1 else 2
        ontology = self._tools.ontology.search(self._question, hops=hops, entities=sure)
        self._step("slice", f"{len(ontology.terms)} terms, {ontology.tokens} tokens")
        if self._examples:
            self._step("example", f"showed {', '.join(it.id for it in self._examples)}")
        entities = [
            f"{name}: {', or else '.join(map(self._names.titled, found)) or 'not an entity; it may be a value'}"
            for name, found in self._linked.items()
        ]
        typing = "Restrict the answer to its class." if plan.type_filter else "The answer needs no class filter."
        return prompts.sections(
            ontology=ontology.text,
            linked_entities="\n".join(entities),
            verified_examples=prompts.examples(self._examples),
            plan=f"About {plan.hops} hops. {typing}",
            question=self._question,
        )

    def _feedback(self, trial: Trial, attempt: int) -> str:
        """The subjects' real properties: at first those that share a word with the question, then all."""
        first = {self._names.iri(found[0].id): found[0] for found in self._linked.values() if found}
        subjects = first | {iri: node for iri, node in trial.nodes.items() if node.kind != "property"}
        uses = probes.probe(self._tools.sparql, subjects, self._names)
        keywords = " ".join([self._question, *trial.unknown.values()])
        chosen = [] if attempt else probes.by_keyword(uses, keywords)
        self._step("probe", f"{len(chosen)} properties by keyword" if chosen else f"all {len(uses)} properties")
        unchanged = " If it is right and there really is none, send it unchanged." * trial.empty
        return prompts.sections(
            problem=f"The query failed: {trial.problem}.{unchanged}",
            warnings="\n".join(trial.table.warnings) if trial.table and trial.empty else "",
            real_properties=probes.grouped(chosen or uses),
            question=self._question,
        )

    def _ambiguities(self, trial: Trial) -> list[str]:
        notes, used = [], {node.id for node in trial.nodes.values()}
        with self._tools.open_view() as view:  # A name of the text and the row that it is are not namesakes.
            rows = view.rows.stored.same_as({node.id for found in self._linked.values() for node in found})
        meant = used | {rows[node] for node in used & rows.keys()}
        texts = [words(token.text) for token in tokens(trial.query) if token.kind == "string"]
        for name, found in self._linked.items():
            taken = ", ".join(self._names.titled(node) for node in found if node.id in used)
            alike = {rows.get(node.id, node.id): node for node in found if words(node.label) == words(name)}
            others = [self._names.titled(node) for thing, node in alike.items() if thing not in meant]
            if taken and others:
                notes.append(f"{name} was taken to be {taken}; the name also fits {', '.join(others)}.")
            elif others[1:] and words(name) in texts:
                notes.append(f"{name} was matched as text, and may stand for several of {', '.join(others)}.")
        return notes

    def _complete(self, messages: list[Message], schema: Mapping[str, object] | None = None) -> str:
        reply = self._llm.complete(messages, max_tokens=_REPLY_TOKENS, schema=schema)
        self._answer.prompt_tokens += reply.prompt_tokens
        self._answer.completion_tokens += reply.completion_tokens
        if reply.truncated:  # A query that lost its last FILTER or LIMIT may still parse.
            raise _GiveUpError("the model's reply was cut off")
        return reply.text

    def _step(self, name: str, detail: str) -> None:
        self._answer.steps.append(Step(name, detail))


def _same(query: str, other: str) -> bool:
    return [it.keyword or it.text for it in tokens(query)] == [it.keyword or it.text for it in tokens(other)]
