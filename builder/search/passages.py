"""Turns picked chunks into passages: their text, cut to length, and where they lie in their documents."""

import re
from bisect import bisect_left

from builder.search.grams import sentence_starts, stems
from builder.search.ranking import Pick
from builder.search.results import Passage
from builder.store.search import chunk_texts, places
from builder.store.view import GraphView


def passages(view: GraphView, picks: list[Pick], terms: list[str], length: int | None) -> list[Passage]:
    texts = chunk_texts(view, [pick.chunk for pick in picks])
    located = places(view, {pick.document for pick in picks}, texts)
    found = []
    for pick in picks:
        (title, place), text = located[pick.chunk], texts[pick.chunk]
        start, end = place.start, place.end
        if length is not None and len(text) > length:
            body = text[len(text) - (end - start) :]  # without the table header that was put in front
            first, last = _window(body, terms, length)
            text, start, end = body[first:last], start + first, start + last
        found.append(
            Passage(
                document=pick.document,
                text=text,
                score=pick.score,
                title=title,
                heading=place.heading,
                page=place.page,
                start=start,
                end=end,
                path=pick.path,
            )
        )
    return found


def _window(text: str, terms: list[str], length: int) -> tuple[int, int]:
    """The earliest stretch that holds the most of the question's terms, from a sentence's start if one will do."""
    wanted = stems(terms)
    # A Korean term may stand anywhere in a compound, but "bor" of born must not match Harbor.
    patterns = [r"(?<![a-z])" * stem.isascii() + re.escape(stem) for stem in wanted]
    found = [[it.start() for it in re.finditer(pattern, text, re.IGNORECASE)] for pattern in patterns]

    def held(start: int) -> float:
        reach = start + length
        inside = [(its, stem) for its, stem in zip(found, wanted, strict=True) if its]
        return sum(
            1 / len(its) for its, stem in inside if bisect_left(its, start) < bisect_left(its, reach - len(stem))
        )

    words = sorted({text.rfind(" ", 0, max(its[0] - length // 3, 0)) + 1 for its in found if its})
    start = max(sentence_starts(text) + words, key=held)
    end = min(start + length, len(text))
    space = text.rfind(" ", end - length // 5, end + 1) if end < len(text) else -1
    return start, space if space > start else end
