"""Finding the verified examples that are nearest to a question."""

import math
from collections import Counter
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from builder.embedding import embed, packed
from builder.query.ontology.terms import words
from builder.store import examples
from builder.store.examples import Example
from builder.store.view import GraphView

NEAREST = 3


def example_id(question: str) -> str:
    """Case, spacing and the closing mark do not make another question. Any other sign might: `> 10`, `< 10`."""
    return blake2b(" ".join(question.casefold().split()).rstrip(" ?.!？").encode(), digest_size=6).hexdigest()


@lru_cache(maxsize=10_000)
def vector(model: str, question: str) -> bytes:
    return packed(embed(model, [question], query=True))[0] if model else b""


def exact(view: GraphView, question: str) -> Example | None:
    wanted = example_id(question)
    return next((it for it in examples.every(view.connection, view.collection.id) if it.id == wanted), None)


def nearest(view: GraphView, question: str, count: int = NEAREST) -> list[Example]:
    """Best first, by shared words and by meaning. With vectors off, one that shares no word is left out."""
    if not (saved := examples.every(view.connection, view.collection.id)):
        return []
    scores = np.array(_overlaps(_words(question), [_words(it.question) for it in saved]))
    if model := view.collection.model:
        stored = examples.vectors(view.connection, view.collection.id, model)
        packed = [vector(model, question), *(stored.get(it.id) or vector(model, it.question) for it in saved)]
        rows = np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float32)
        scores = scores / 2 + rows[1:] @ rows[0]
    same = example_id(question)
    order = sorted(range(len(saved)), key=lambda at: (saved[at].id != same, -scores[at]))
    return [saved[at] for at in order[:count] if scores[at] > 0 or saved[at].id == same]


@lru_cache(maxsize=10_000)
def _words(question: str) -> frozenset[str]:
    return frozenset(words(question))


def _overlaps(asked: frozenset[str], saved: list[frozenset[str]]) -> list[float]:
    """Jaccard's index, with rare words weighing more."""
    uses = Counter(word for its in (asked, *saved) for word in its)
    rarity = {word: math.log(2 + len(saved) / count) for word, count in uses.items()}
    return [
        math.fsum(rarity[it] for it in asked & its) / (math.fsum(rarity[it] for it in asked | its) or 1)
        for its in saved
    ]
