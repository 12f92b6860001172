"""Searching an ontology, and describing one of its classes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.language import Question, name_key, parse_question
from builder.language.evidence import PROPERTY_PREFIX
from builder.query.contract import metrics_of, prefixes_of
from builder.query.ontology import linking, slices, terms
from builder.query.ontology.matching import Match, match
from builder.query.ontology.neighbourhood import FAN, Neighbourhood
from builder.query.ontology.slices import BUDGET, Slice, checked_budget
from builder.query.replica import OpenView, Replica
from builder.query.sparql.text import iris
from builder.rdf.triples import Vocabulary
from builder.search.index.shelf import Shelf
from builder.search.results import MAX_QUESTION_LENGTH
from builder.store.view import GraphView, Node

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
        text, budget = checked_text(text), checked_budget(budget)
        if hops not in (1, 2):
            raise InputError(f"a slice has 1 or 2 hops, not {hops}")
        question = parse_question(text)
        with self._index() as (view, shelf):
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
        name, budget = checked_text(name), checked_budget(budget)
        with self._open_view() as view:
            node, around = _node(view, name), Neighbourhood(view)
            if node.kind == "class":
                around.add_class(node.id, 1)
                around.add_members(node.id, _MEMBERS)
            else:
                (around.add_entities if node.kind == "entity" else around.add_properties)({node.id: 1})
            around.widen(hops=1, children=FAN)
            for metric in metrics_of(view):
                if node.id in metric.requires:
                    around.add_metric(metric.iri, [node.id], 0.6)
            return slices.write(view, around.worth, budget)

    def matches(self, text: str) -> list[Match]:
        text = checked_text(text)
        with self._index() as (view, shelf):
            return _matches(view, shelf, text, parse_question(text))

    def fit(self, text: str) -> float:
        """How much of a question this collection has terms and names for."""
        text = checked_text(text)
        question = parse_question(text)
        with self._index() as (view, shelf):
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
        with self._replica.current() as (view, state):
            if (loaded := self._loaded) is None or loaded[0] != state:
                if (shelf := terms.load(state)) is None:
                    raise self._replica.discard(state)
                loaded = self._loaded = state, shelf
            yield view, loaded[1]


def _matches(view: GraphView, shelf: Shelf, text: str, question: Question) -> list[Match]:
    return match(shelf, view.collection.model, text, question.terms.split())


def _node(view: GraphView, name: str) -> Node:
    """The node of an IRI, a prefixed name or a spelling."""
    vocabulary, written = (
        Vocabulary(view.collection.domain),
        [name.strip("<>"), *iris(name, prefixes_of(view)).values()],
    )
    ids = [node for iri in written if (node := vocabulary.node_id(iri))]
    keys = [name, name_key(name, False), name_key(name, True), PROPERTY_PREFIX + name_key(name, True)]
    known = view.lookup({*ids, *keys})
    tried = [known.get(key, key) for key in (*ids, *keys)]
    nodes = view.nodes(tried)
    if found := [nodes[key] for key in tried if key in nodes] or linking.candidates(view, name):
        return found[0]
    raise NotFoundError(f"{view.collection.name} has no class {name!r}; search the ontology for it")
