"""Routes for agents: ontology slices, examples, `ask` and `eval`."""

from builder.api.agent import Route, route, routes
from builder.query.ask.answers import Answer
from builder.query.golden.cases import Case
from builder.query.golden.run import Report
from builder.query.limits import BUDGET
from builder.query.ontology.slices import Slice
from builder.store.examples import Example
from builder.web.access import AllReadable, Caller, Readable, Writable
from builder.web.messages import Body
from builder.web.routing import Json, Router

router = Router(tags=["agents"])

_ONE = "/collections/{collection}"


class Question(Body):
    question: str


class NewExample(Body):
    question: str
    query: str


class Golden(Body):
    cases: list[Case]
    direct: bool = False


@router.get("/routes")
def route_question(question: str, collections: AllReadable) -> list[Route]:
    """The collections that the caller may read, best first for this question."""
    return routes(collections, question)


@router.get("/ontology")
def search_any_ontology(term: str, collections: AllReadable, budget: int = BUDGET, hops: int = 2) -> Slice:
    """A slice from the collection that fits best."""
    return route(collections, term).agent.search_ontology(term, budget=budget, hops=hops)


@router.get(_ONE + "/ontology")
def search_ontology(term: str, collection: Readable, budget: int = BUDGET, hops: int = 2) -> Slice:
    """The part of the ontology that a term or question needs, within a budget of tokens."""
    return collection.agent.search_ontology(term, budget=budget, hops=hops)


@router.get(_ONE + "/ontology/class")
def describe_class(iri: str, collection: Readable, budget: int = BUDGET) -> Slice:
    """One class's neighbourhood."""
    return collection.agent.describe_class(iri, budget=budget)


@router.get(_ONE + "/examples")
def list_examples(collection: Readable, near: str = "") -> list[Example]:
    """Verified examples: all, or the few that are nearest to a question."""
    return collection.agent.examples(near)


@router.post(_ONE + "/examples", status_code=201)
def save_example(collection: Writable, caller: Caller, new: Json[NewExample]) -> Example:
    return collection.agent.save_example(new.question, new.query, author=caller.name)


@router.delete(_ONE + "/examples/{id}")
def remove_example(collection: Writable, id: str) -> None:
    collection.agent.remove_example(id)


@router.post("/ask")
def ask_any(collections: AllReadable, asked: Json[Question]) -> Answer:
    """Asks the collection that fits best."""
    return route(collections, asked.question).agent.ask(asked.question)


@router.post(_ONE + "/ask")
def ask(collection: Readable, asked: Json[Question]) -> Answer:
    """Answers through a metric or SPARQL, with the language model. Look at `status` and `complete`."""
    return collection.agent.ask(asked.question)


@router.post(_ONE + "/eval")
def evaluate(collection: Readable, golden: Json[Golden]) -> Report:
    """Runs golden questions."""
    return collection.agent.eval(golden.cases, direct=golden.direct)
