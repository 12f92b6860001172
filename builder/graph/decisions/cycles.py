"""Refuses a decision that would put a class above itself. Only the classes above those it names are read."""

from collections.abc import Callable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from builder import language
from builder.errors import InputError
from builder.graph.decisions.effects import Term
from builder.store.graph import HEAD, GraphTables, Name


def refuse_cycle(
    tables: GraphTables,
    start: Iterable[str],
    above: Callable[[str, Name], Iterable[str]],
    added: Mapping[str, Name] = {},
) -> None:
    """`above` gives a class's parents as they would be. `added` are classes that the decision would bring."""
    parents: dict[str, list[str]] = {}
    labels: dict[str, str] = {}
    level = set(start)
    while level:
        for key, name in sorted((tables.names(level) | {it: added[it] for it in level & added.keys()}).items()):
            parents[key], labels[key] = sorted(set(above(key, name)) - {key}), name.label
        level = {parent for key in level for parent in parents.get(key, ())} - parents.keys() - level
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        path = [labels[key] for key in reversed(error.args[1])]
        cycle = " → ".join(path if len(path) < 50 else [*path[:10], "…", *path[-10:]])
        raise InputError(f"that would make a cycle, each a kind of the next: {cycle}") from None


def as_added(tables: GraphTables, term: Term) -> Name:
    """A class that does not exist yet, under the head that it would attach to."""
    (mention,) = language.analyse_terms([term.spelling], "class")
    known = tables.names(mention.heads)
    heads = [(known[head].node, HEAD) for head in mention.heads if head in known and known[head].kind == "class"]
    return Name(label=term.spelling, parents=tuple(heads[:1]))


def shown(name: Name) -> list[str]:
    """The parents that the graph shows."""
    return [parent for parent, _ in name.parents]


def refuse_decided_cycle(tables: GraphTables, touched: Iterable[str]) -> None:
    """After derive, which would otherwise settle the cycle by dropping what somebody decided."""
    nodes = {name.node for name in tables.names(set(touched)).values() if name.kind == "class"}
    refuse_cycle(tables, nodes, lambda _, name: [parent for parent, basis in name.candidates if basis < HEAD])
