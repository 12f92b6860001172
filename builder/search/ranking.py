"""Adds up the mass that the seeds and the walk give each chunk, and picks the evidence."""

import numpy as np
from msgspec import Struct

from builder.search.index.entries import Card, decode_card
from builder.search.index.segment import Floats, Ints
from builder.search.scope import Scope
from builder.search.seeds import Pool, Seeds
from builder.search.walk import Step

MOST_HOPPED = 12
"""Chunks that only the walk reached."""
FEWEST_ADAPTIVE, MOST_ADAPTIVE, ADAPTIVE_FLOOR = 3, 12, 0.003
"""With no count given, passages are returned while they score this share of the best."""
_SPARE = 40
"""Candidates beyond the count, to take the place of near-duplicates."""
_ALIKE, _COPY_WORTH = 0.6, 1e-4


class Pick(Struct, frozen=True):
    chunk: int
    document: str
    score: float
    path: list[str]


def masses(scope: Scope, seeds: Seeds, chances: Floats, steps: list[Step]) -> tuple[Pool, Floats]:
    pool = Pool(scope.chunks, seeds.pool.rows, *(step.pool.rows for step in steps))
    mass = pool.total(seeds.pool.rows, chances)
    for step in steps:
        mass += pool.total(step.pool.rows, step.pushed.sum(axis=0))
    hopped = np.flatnonzero(seeds.pool.places(pool.rows) < 0)
    mass[hopped[np.argsort(-mass[hopped], kind="stable")[MOST_HOPPED:]]] = 0
    return pool, mass


def choose(scope: Scope, seeds: Seeds, chances: Floats, steps: list[Step], count: int | None) -> list[Pick]:
    pool, mass = masses(scope, seeds, chances, steps)
    best = np.argsort(-mass, kind="stable")[: min((count or MOST_ADAPTIVE) + _SPARE, np.count_nonzero(mass))]
    rows = pool.rows[best].tolist()
    cards = [decode_card(scope.chunks.payload(row)) for row in rows]
    picked = _diverse(mass[best], cards, count or MOST_ADAPTIVE)
    floor = 0 if count or not picked else picked[0][1] * ADAPTIVE_FLOOR
    picked[FEWEST_ADAPTIVE:] = [(at, score) for at, score in picked[FEWEST_ADAPTIVE:] if score >= floor]
    places = best[[at for at, _ in picked]]
    paths = _paths(scope, seeds, steps, pool.rows[places], mass[places])
    return [
        Pick(chunk, cards[at].document, float(f"{score:.5g}"), path)
        for (at, score), chunk, path in zip(picked, pool.ids[places].tolist(), paths, strict=True)
    ]


def _diverse(scores: Floats, cards: list[Card], count: int) -> list[tuple[int, float]]:
    """Maximal marginal relevance: a chunk loses worth as it nears a copy of one that is already picked."""
    if not cards:
        return []
    sketches = np.frombuffer(b"".join(card.sketch for card in cards), np.uint64).reshape(len(cards), -1)
    shared = np.bitwise_count(sketches[:, None] & sketches).sum(axis=2)
    sizes = shared.diagonal()
    overlap = shared / np.maximum(sizes[:, None] + sizes - shared, 1)
    worth = scores * (((1 - overlap) / (1 - _ALIKE)) ** 2).clip(_COPY_WORTH, 1)
    np.fill_diagonal(worth, -1)
    picked = []
    for _ in range(min(count, len(cards))):
        at = int(scores.argmax())
        picked.append((at, float(scores[at])))
        scores = np.minimum(scores, worth[at])
    return picked


def _paths(scope: Scope, seeds: Seeds, steps: list[Step], rows: Ints, mass: Floats) -> list[list[str]]:
    """The channels that found each chunk, and the hop that brought it most, if that was much."""
    paths = list(seeds.reasons(rows).values())
    if not steps:
        return paths
    sources = [(step, step.pool.places(rows), anchor) for step in steps for anchor in range(len(step.anchors))]
    pushed = np.array([step.pushed[anchor, places] * (places >= 0) for step, places, anchor in sources])
    much = (pushed.max(axis=0) > mass / 4).tolist()
    for at, source in enumerate(pushed.argmax(axis=0).tolist()):
        if much[at] or not paths[at]:
            step, places, anchor = sources[source]
            hop = step.follow(anchor, places[at])
            documents = [decode_card(scope.chunks.payload(row)).document for row in hop.trail[:-1]]
            stops = [part for pair in zip(documents, hop.via, strict=True) for part in pair if part]
            paths[at].append(f"hop: {' → '.join(stops)}")
    return paths
