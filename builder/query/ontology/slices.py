"""Writes the most valuable pieces of a neighbourhood as text for a prompt, until the budget is spent."""

import re
from collections.abc import Mapping

from msgspec import Struct

from builder.language.evidence import DATATYPE_PREFIX
from builder.language.keys import name_key
from builder.query.contract import metrics_of
from builder.query.namespace import Namespace
from builder.store.classes import mixed
from builder.store.elements import Edge
from builder.store.view import GraphView

_LONGEST_COMMENT = 240
_ALIASES, _DATATYPES = 3, 4
_CHEAPEST_LINE = 4
_VERBS = {"type": "a", "subclass": "rdfs:subClassOf", "same_as": "owl:sameAs", "requires": "ops:requires"}
_MIXED = " (rows and names from text; only rows have columns)"
_PIECE = re.compile(r"[a-z]{1,4}|[A-Z]{1,2}|  |[^ ]")


class SliceTerm(Struct, frozen=True):
    iri: str
    name: str
    """As a query writes it: `:invoice`."""
    kind: str
    """class, property, entity or metric."""
    label: str


class Slice(Struct, kw_only=True):
    collection: str
    text: str
    """For a prompt. This is what the budget bounds."""
    tokens: int
    terms: list[SliceTerm]
    """Every term that the text names, most relevant first."""
    cut: bool
    """The neighbourhood holds more than the budget did."""


def tokens(text: str) -> int:
    """An estimate that errs high: a token for four small letters, two capitals, an indent, or any other character."""
    return len(_PIECE.findall(text))


def write(view: GraphView, worth: Mapping[Edge, float], budget: int) -> Slice:
    ranked = sorted(worth, key=lambda edge: (-worth[edge], edge))
    pieces = ranked[: budget // _CHEAPEST_LINE]
    writer = _Writer(view, {part for edge in pieces for part in (edge.subject, edge.predicate, edge.object)})
    blocks: dict[str, list[str]] = {}
    named: dict[str, None] = {}
    left, cut = budget, len(pieces) < len(ranked)
    for edge in pieces:
        parts = [it for it in (edge.subject, edge.predicate, edge.object) if it and not it.startswith(DATATYPE_PREFIX)]
        if not all(part in writer.terms for part in parts):  # such as a class that a metric requires, and no source has
            continue
        lines = [] if edge.subject in blocks else [writer.heading(edge.subject, left)]
        lines += [writer.line(edge)] if edge.kind else []
        if (cost := sum(tokens(line) + 1 for line in lines)) > left:
            cut = True
            continue
        left -= cost
        blocks.setdefault(edge.subject, []).extend(lines)
        named |= dict.fromkeys(parts)
    text = "\n".join(line for block in blocks.values() for line in block)
    terms = [writer.terms[part] for part in named]
    return Slice(collection=view.collection.name, text=text, tokens=tokens(text), terms=terms, cut=cut)


class _Writer:
    def __init__(self, view: GraphView, ids: set[str]) -> None:
        self._view, self._nodes = view, view.nodes(ids - {""})
        self._names = names = Namespace(view)
        self.terms: dict[str, SliceTerm] = {}
        self._mixed = mixed(view, ids, subclasses=True)
        self._notes: dict[str, tuple[tuple[str, ...], str]] = {}
        for key, node in self._nodes.items():
            iri = names.iri(key)
            self.terms[key] = SliceTerm(iri, names.short(iri), node.kind, node.label)
            others = tuple(it for it in node.aliases if name_key(it, False) != name_key(node.label, False))
            self._notes[key] = others[:_ALIASES], node.comment
        for metric in metrics_of(view):
            self.terms[metric.iri] = SliceTerm(metric.iri, names.short(metric.iri), "metric", metric.label)
            self._notes[metric.iri] = (), metric.definition

    def heading(self, key: str, room: int) -> str:
        bare = f"{self.terms[key].kind} {self._named(key)}{_MIXED * (key in self._mixed)}"
        if self.terms[key].kind == "property":  # It stands under no class, so no line says what it holds.
            held = self._names.datatypes(self._view, self._nodes[key])[:_DATATYPES]
            bare = " ".join([bare, *map(self._names.short, held)])
        return whole if tokens(whole := bare + self._noted(key)) * 2 <= room else bare

    def line(self, edge: Edge) -> str:
        target = self.terms[edge.object].name if edge.object in self.terms else edge.object
        match edge.kind:
            case "declaration":
                return f"  {self._named(edge.predicate)} {target}{self._noted(edge.predicate)}"
            case "uses" | "used":
                return f"  {'subject' if edge.kind == 'uses' else 'object'} of {self._named(edge.predicate)}"
        return f"  {_VERBS[edge.kind]} {target}"

    def _named(self, key: str) -> str:
        """The label is left out where the name spells it. An entity's is what a query would match, so it stays."""
        term = self.terms[key]
        spelled = term.name.rpartition(":")[2].replace("_", "") == name_key(term.label, True)
        return term.name if spelled and term.kind != "entity" else f"{term.name} {_quoted(term.label)}"

    def _noted(self, key: str) -> str:
        aliases, comment = self._notes[key]
        also = f" also {', '.join(map(_quoted, aliases))}" if aliases else ""
        return also + (f" # {' '.join(comment.split())[:_LONGEST_COMMENT]}" if comment else "")


def _quoted(text: str) -> str:
    return '"' + " ".join(text.replace("\\", "\\\\").replace('"', '\\"').split()) + '"'
