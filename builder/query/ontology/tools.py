"""Searching an ontology, and describing one of its classes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from builder.checks import check_counts
from builder.documents import clean
from builder.errors import InputError, NotFoundError, UnavailableError
from builder.language import Question, Span, name_key, parse_question
from builder.language.evidence import PROPERTY_PREFIX
from builder.query.contract import metrics_of
from builder.query.limits import BUDGET, MAX_BUDGET, MIN_BUDGET
from builder.query.namespace import Namespace
from builder.query.ontology import linking, slices, terms
from builder.query.ontology.matching import Match, match
from builder.query.ontology.neighbourhood import FAN, Neighbourhood
from builder.query.ontology.slices import Slice
from builder.query.replica import OpenView, Replica
from builder.search.index.shelf import Shelf
from builder.search.results import MAX_QUESTION_LENGTH
from builder.store.elements import Node
from builder.store.view import GraphView

_MEMBERS = 5


def checked_text(text: str) -> str:
    text = " ".join(clean(text).split())
    if not 0 < len(text) <= MAX_QUESTION_LENGTH:
        raise InputError(f"a question or term has 1 to {MAX_QUESTION_LENGTH:,} characters")
    return text


class Ontology:
    """Safe to share between threads."""

    def __init__(self, open_view: OpenView, folder: Path) -> None:
        self._open_view, self._replica = open_view, Replica(open_view, folder, terms.write)
        self._loaded: tuple[Path, Shelf] | None = None

    def search(self, text: str, budget: int = BUDGET, hops: int = 2, entities: Mapping[str, float] = {}) -> Slice:
        text = checked_text(text)
        check_counts(MIN_BUDGET, MAX_BUDGET, budget=budget or 0)
        check_counts(1, 2, hops=hops or 0)
        with self._index() as (view, shelf):
            question = _parsed(view, text)
            around, found = Neighbourhood(view), _matches(view, shelf, text, question)
            requires = {metric.iri: metric.requires for metric in metrics_of(view)}
            for it in found:
                if it.term.kind == "class":
                    around.add_class(it.term.id, it.score)
                elif it.term.kind == terms.METRIC:
                    around.add_metric(it.term.id, requires[it.term.id], it.score)
            around.add_entities({**linking.named_in(view, text, question), **entities})
            around.add_properties({it.term.id: it.score for it in found if it.term.kind == "property"})
            around.join()
            if len(question.terms.split()) > 1 or text.endswith("?"):
                around.add_tables()
            around.widen(hops=hops)
            return slices.write(view, around.worth, budget)

    def describe(self, name: str, budget: int = BUDGET) -> Slice:
        name = checked_text(name)
        check_counts(MIN_BUDGET, MAX_BUDGET, budget=budget or 0)
        with self._open_view() as view:
            node, around = _node(view, name), Neighbourhood(view)
            if node.kind == "class":
                around.add_class(node.id, 1)
                around.add_members(node.id, _MEMBERS)
            elif node.kind == "entity":
                around.add_entities({node.id: 1})
            else:
                around.add_properties({node.id: 1})
            around.widen(hops=1, children=FAN)
            for metric in metrics_of(view):
                if node.id in metric.requires:
                    around.add_metric(metric.iri, [node.id], 0.6)
            return slices.write(view, around.worth, budget)

    def matches(self, text: str) -> list[Match]:
        text = checked_text(text)
        with self._index() as (view, shelf):
            return _matches(view, shelf, text, _parsed(view, text))

    def fit(self, text: str) -> float:
        """How much of a question this collection has terms and names for."""
        text = checked_text(text)
        with self._index() as (view, shelf):
            question = _parsed(view, text)
            found = _matches(view, shelf, text, question)
            best = dict.fromkeys(terms.words(view.collection.domain), 1.0)
            for it in found:
                best |= {word: max(it.score, best.get(word, 0)) for word in it.words}
            named = linking.named_in(view, text, question)
            for key, node in view.nodes(named).items():
                best |= {word: max(named[key], best.get(word, 0)) for word in terms.words(node.label)}
        return sum(best.get(word, 0) for word in terms.words(text)) + max((it.score for it in found), default=0)

    @contextmanager
    def _index(self) -> Iterator[tuple[GraphView, Shelf]]:
        for _ in range(2):  # The second time, a damaged index has been made again.
            with self._replica.current() as (view, state):
                if (shelf := self._load(state)) is not None:
                    yield view, shelf
                    return
                self._replica.discard(state)
        raise UnavailableError(f"the cache in {state.parent} cannot be read")

    def _load(self, state: Path) -> Shelf | None:
        if (loaded := self._loaded) and loaded[0] == state:
            return loaded[1]
        if (shelf := terms.load(state)) is not None:
            self._loaded = state, shelf
        return shelf


def _parsed(view: GraphView, text: str) -> Question:
    """A Korean name of the graph has no particle to shed, and the analyser takes a second to load."""
    if terms.HANGUL.fullmatch(text) and view.lookup([key := name_key(text, True)]):
        return Question(key, [Span(0, len(text), key)])
    return parse_question(text)


def _matches(view: GraphView, shelf: Shelf, text: str, question: Question) -> list[Match]:
    return match(shelf, view.collection.model, text, question.terms.split())


def _node(view: GraphView, name: str) -> Node:
    """The node of an IRI, a prefixed name or a spelling."""
    names = Namespace(view)
    ids = names.ids([name.strip("<>"), *names.iris_in(name)]).values()
    keys = [name, name_key(name, False), name_key(name, True), PROPERTY_PREFIX + name_key(name, True)]
    known = view.lookup({*ids, *keys})
    tried = [known.get(key, key) for key in (*ids, *keys)]
    nodes = view.nodes(tried)
    if found := [nodes[key] for key in tried if key in nodes] or linking.candidates(view, name):
        return found[0]
    raise NotFoundError(f"{view.collection.name} has no class {name!r}; search the ontology for it")
