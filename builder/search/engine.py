"""One search, from the question to its result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from builder.documents import clean
from builder.embedding import Vectors, embed
from builder.errors import InputError, UnavailableError
from builder.language import Question, parse_question
from builder.search.facts import facts, shown
from builder.search.index.entries import Label
from builder.search.linking import Link, link, outermost
from builder.search.listings import listings
from builder.search.passages import passages
from builder.search.ranking import choose
from builder.search.results import MAX_QUESTION_LENGTH, Options, Result
from builder.search.scope import Scope
from builder.search.seeds import SEEDS, Seeds
from builder.search.walk import walk
from builder.store.search import unbuilt

_MOST_NODES = 8
_beside = ThreadPoolExecutor(1, "embed-question")


def checked(question: str) -> str:
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(f"a question has at most {MAX_QUESTION_LENGTH:,} characters, not {len(question):,}")
    if not (question := " ".join(clean(question).split())):
        raise InputError("the question is empty")
    return question


def search(scope: Scope, question: str, options: Options) -> Result:
    vector = embedding(scope, question, options)
    parsed, links = read(scope, question, options)
    lists = listings(scope, question, parsed.spans, links) if "graph" in options.channels else []
    named = _named(scope, outermost(links))
    # What a class takes part in matters only when the question is not about something more particular.
    central = [it for it in named if it.kind == "entity"] or [it for it in named if not lists]
    found = facts(scope, central, question) if central else []
    pending, failed = unbuilt(scope.view)

    seeds = seed(scope, parsed, links, vector(), options)
    _, chances = seeds.start()
    steps = walk(scope, seeds, chances) if "graph" in options.channels else []
    picks = choose(scope, seeds, chances, steps, options.evidence)
    return Result(
        question=question,
        ms=0.0,
        evidence=passages(scope.view, picks, _terms(parsed), options.length),
        nodes=[shown(label) for label in named],
        facts=found,
        listings=lists,
        pending=pending,
        failed=failed,
        reindexing=scope.is_stale,
    )


def embedding(scope: Scope, question: str, options: Options) -> Callable[[], Vectors | None]:
    """Call it for the question's vector. The model runs on another core meanwhile, if the graph is to be read."""
    if set(options.channels) == {"vector"} and not scope.model:
        if scope.view.collection.model:
            raise UnavailableError("the first vectors are still being indexed: use the other channels meanwhile")
        raise InputError(f"{scope.view.collection.name} has no vectors: `ontobuild model` gives it some")
    if not ("vector" in options.channels and scope.model and scope.chunks.count):
        return lambda: None

    def vector() -> Vectors:
        return embed(scope.model, [question], query=True).ravel()

    if "graph" not in options.channels:
        return vector
    try:
        running = _beside.submit(vector)
    except RuntimeError:  # The main thread has ended, and the pool with it.
        return vector
    # If the thread has not got to it, because it is busy or a fork left it behind, this one does the work.
    return lambda: vector() if running.cancel() else running.result()


def read(scope: Scope, question: str, options: Options) -> tuple[Question, list[Link]]:
    needs_terms = set(options.channels) != {"vector"} or options.length
    parsed = parse_question(question) if needs_terms else Question("", [])
    return parsed, link(scope, question, parsed.spans) if "graph" in options.channels else []


def seed(scope: Scope, parsed: Question, links: list[Link], vector: Vectors | None, options: Options) -> Seeds:
    terms = _terms(parsed) if "lexical" in options.channels else []
    return Seeds(scope, terms, vector, links, max(SEEDS, options.evidence or 0))


def _terms(parsed: Question) -> list[str]:
    return list(dict.fromkeys(parsed.terms.split()))


def _named(scope: Scope, links: list[Link]) -> list[Label]:
    """Entities before classes, and longer names first."""
    links = sorted(links, key=lambda it: (not it.entities, it.start - it.end))
    labels = list(dict.fromkeys(label for it in links for label in it.labels))
    present = scope.mentioned(labels)
    return [label for label in labels if label.node in present][:_MOST_NODES]
