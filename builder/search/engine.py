"""One search, from the question to its result."""

from builder.documents import clean
from builder.embedding import embed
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


def checked(question: str) -> str:
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(f"a question has at most {MAX_QUESTION_LENGTH:,} characters, not {len(question):,}")
    if not (question := " ".join(clean(question).split())):
        raise InputError("the question is empty")
    return question


def search(scope: Scope, question: str, options: Options) -> Result:
    parsed, links, seeds = seed(scope, question, options)
    _, chances = seeds.start()
    steps = walk(scope, seeds, chances) if "graph" in options.channels else []
    evidence = passages(
        scope.view, choose(scope, seeds, chances, steps, options.evidence), _terms(parsed), options.length
    )
    lists = listings(scope, question, parsed.spans, links) if "graph" in options.channels else []
    named = _named(scope, outermost(links))
    # What a class takes part in matters only when the question is not about something more particular.
    central = [it for it in named if it.kind == "entity"] or [it for it in named if not lists]
    pending, failed = unbuilt(scope.view)
    return Result(
        question=question,
        ms=0.0,
        evidence=evidence,
        nodes=[shown(label) for label in named],
        facts=facts(scope, central, question) if central else [],
        listings=lists,
        pending=pending,
        failed=failed,
        reindexing=scope.is_stale,
    )


def seed(scope: Scope, question: str, options: Options) -> tuple[Question, list[Link], Seeds]:
    """The question as parsed, its links, and what the channels that are on make of them."""
    channels, model = options.channels, scope.model
    if set(channels) == {"vector"} and not model:
        if scope.view.collection.model:
            raise UnavailableError("the first vectors are still being indexed: use the other channels meanwhile")
        raise InputError(f"{scope.view.collection.name} has no vectors: `ontobuild model` gives it some")
    parsed = parse_question(question) if set(channels) != {"vector"} or options.length else Question("", [])
    links = link(scope, question, parsed.spans) if "graph" in channels else []
    vector = embed(model, [question], query=True)[0] if "vector" in channels and model and scope.chunks.count else None
    count = max(SEEDS, options.evidence or 0)
    return parsed, links, Seeds(scope, _terms(parsed) if "lexical" in channels else [], vector, links, count)


def _terms(parsed: Question) -> list[str]:
    return list(dict.fromkeys(parsed.terms.split()))


def _named(scope: Scope, links: list[Link]) -> list[Label]:
    """Entities before classes, and longer names first."""
    links = sorted(links, key=lambda it: (not it.entities, it.start - it.end))
    labels = list(dict.fromkeys(label for it in links for label in it.labels))
    present = scope.mentioned(labels)
    return [label for label in labels if label.node in present][:_MOST_NODES]
