"""Links a question to nodes: by the keys of its spans, then by pieces of labels for what is spelled otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from builder.language import Span
from builder.language.values import MONTHS
from builder.search.grams import grams
from builder.search.index.entries import Label
from builder.search.index.segment import Field
from builder.search.scope import Scope

_NAMESAKES = 5
_COMMON = 2000
"""A key or piece that more labels have singles none of them out."""
_LOOSE_LINKS = 2
_KOREAN_SHARE, _LATIN_SHARE = 0.6, 0.5
_NAME_LIKE = re.compile(r"[가-힣]+(?: [가-힣]+)*|[A-ZÀ-Þ][^\W가-힣]+")


class Link(Struct, frozen=True, gc=False):
    start: int
    end: int
    key: str
    """Empty for a loose link, which matched only pieces of its label."""
    labels: list[Label]
    """More than one for namesakes."""

    @property
    def entities(self) -> list[Label]:
        return [label for label in self.labels if label.kind == "entity"]


def link(scope: Scope, question: str, spans: Sequence[Span]) -> list[Link]:
    """Every span that names a class or an entity, those inside longer ones included."""
    found = _bearers(scope, spans)
    links, capitalises = [], any(map(str.isupper, question[1:]))
    for span, labels in (_confirmed(scope, spans, found) if scope.is_stale else found).items():
        # One who writes names with capitals does not mean the film Taken by "taken".
        spelling = question[span.start : span.end]
        common = capitalises and spelling.isascii() and spelling.isalpha() and spelling.islower()
        if things := [
            it for it in labels if it.kind == "class" or (it.kind == "entity" and not (common and it.text.istitle()))
        ]:
            links.append(Link(span.start, span.end, span.key, things))
    return links + list(_loose(scope, question, links))


def outermost(links: Sequence[Link]) -> list[Link]:
    """Those that lie inside no longer one, in the question's order."""
    kept: list[Link] = []
    for it in sorted(links, key=lambda it: (it.start, -it.end)):
        if not kept or it.end > kept[-1].end or (it.start, it.end) == (kept[-1].start, kept[-1].end):
            kept.append(it)
    return kept


def _bearers(scope: Scope, spans: Sequence[Span]) -> dict[Span, list[Label]]:
    hits = scope.labels.look_up(Field.ABOUT, [span.key for span in spans], _COMMON)
    order = np.lexsort((scope.labels.ids(hits.rows), hits.features))
    holders = defaultdict(list)
    for place, row in zip(hits.features[order].tolist(), hits.rows[order].tolist(), strict=True):
        holders[spans[place]].append(row)
    found = {}
    for span, rows in holders.items():
        # A name with no qualifier comes before its namesakes.
        own = scope.described([span.key]) if len(rows) > _NAMESAKES else {}
        found[span] = list(dict.fromkeys([*own.values(), *map(scope.label, rows[:_NAMESAKES])]))
    return found


def _confirmed(scope: Scope, spans: Sequence[Span], found: dict[Span, list[Label]]) -> dict[Span, list[Label]]:
    """What a stale index found, as the graph has it now, and the nodes and rows that have those very keys."""
    keys = {span.key for span in spans}
    nodes, rows = scope.view.lookup(keys), scope.view.rows_named(keys, _NAMESAKES)
    ids = {
        span: [*(it.node for it in found.get(span, ())), nodes.get(span.key, ""), *rows.get(span.key, ())]
        for span in spans
    }
    labels = scope.described(set().union(*ids.values()))
    return {span: [labels[it] for it in dict.fromkeys(its) if it in labels] for span, its in ids.items()}


def _loose(scope: Scope, question: str, exact: list[Link]) -> Iterator[Link]:
    """Labels that are mostly present in what no key matched: 누리온택 for 누리온텍, Zeppelin for Led Zeppelin."""
    unmatched = _blanked(question, exact)
    new = {piece for run in _NAME_LIKE.finditer(unmatched) if _is_telling(run) for piece in grams(run[0])}
    if not new:
        return
    runs = list(_NAME_LIKE.finditer(question))
    run_of = {piece: run for run in runs for piece in grams(run[0])}
    hits = scope.labels.look_up(Field.GRAM, run_of, _COMMON)
    rows, first, back, counts = np.unique(hits.rows, return_index=True, return_inverse=True, return_counts=True)
    shares = counts / hits.sizes[first]
    adds = np.bincount(back, np.array([piece in new for piece in run_of])[hits.features], len(rows)) > 0
    likely = adds & (shares >= _LATIN_SHARE) & (hits.sizes[first] > 1)
    linked, taken = {label.node for it in exact for label in it.labels}, 0
    for row in scope.labels.best_of(rows[likely], (shares + counts / 100)[likely], 10).tolist():
        label = scope.label(row)
        if scope.is_stale and label not in scope.described([label.node]).values():
            continue
        pieces = set(grams(label.text))
        enough = label.text.isascii() or len(pieces & run_of.keys()) >= _KOREAN_SHARE * len(pieces)
        kinds = ("entity",) if label.text.isascii() else ("entity", "class")
        if enough and label.kind in kinds and label.node not in linked and pieces & new and taken < _LOOSE_LINKS:
            places = [at for piece in pieces & run_of.keys() for at in _place(run_of[piece], piece)]
            yield Link(min(places), max(places), "", [label])
            new, taken = new - pieces, taken + 1


def _is_telling(run: re.Match[str]) -> bool:
    """Any question starts with a capital, so that says nothing unless the word is all there is."""
    telling = run.start() > 0 or not run[0].isascii() or run[0] == run.string.rstrip("?. ")
    return telling and run[0].lower() not in MONTHS


def _place(run: re.Match[str], piece: str) -> tuple[int, int]:
    found = None if piece.isascii() else re.search(" ?".join(piece), run[0])
    return (run.start() + found.start(), run.start() + found.end()) if found else run.span()


def _blanked(question: str, links: list[Link]) -> str:
    for it in links:
        question = question[: it.start] + "_" * (it.end - it.start) + question[it.end :]
    return question.replace("_", "\n")
