"""Turns changed claims and parents into signed changes of the edges' weights."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from builder.graph.ledger import ABSENT, Ledger
from builder.language.evidence import DATATYPE_PREFIX
from builder.store.graph import Claim, Counts, EdgeKey, GraphTables, Name

REMOVED = -(1 << 40)
"""The weight of a person's removal of a relation. As a plain addend it follows merges like any other claim."""

Deltas = defaultdict[EdgeKey, int]


def update(ledger: Ledger, tables: GraphTables, gone: list[Claim], come: list[Claim], counts: Counts) -> set[str]:
    """Writes claims and edges, and returns the nodes whose outgoing edges changed."""
    names, deltas = ledger.now, Deltas(int)
    # Every name in a stored claim has a row (see `tally`), so a new name has no old claims to reroute.
    remapped = [
        key
        for key, old in ledger.before.items()
        if (old.node != names[key].node or old.fixed != names[key].fixed) and old is not ABSENT
    ]
    rerouted = tables.claims_naming(remapped)
    ledger.load(_names_in((*rerouted, *gone, *come)))
    _project(rerouted, ledger.was, -1, deltas)
    _project(rerouted, names.__getitem__, 1, deltas)
    _project(gone, names.__getitem__, -1, deltas)
    _project(come, names.__getitem__, 1, deltas)
    tables.replace_claims(gone, come)
    for key, old in ledger.before.items():
        new = names[key]
        if old.parents != new.parents or old.kind != new.kind:
            for name, sign in ((old, -1), (new, 1)):
                for parent, _ in name.parents:
                    deltas[key, "subclass" if name.kind == "class" else "type", "", parent] += sign
    return _write(ledger, tables, deltas, counts)


def _names_in(claims: Iterable[Claim]) -> set[str]:
    found: set[str] = set()
    for claim in claims:
        found.update((claim[0], claim[2]) if claim[1] == "value" else (claim[0], claim[2], claim[3]))
    return found


def _project(claims: Iterable[Claim], look_up: Callable[[str], Name], sign: int, deltas: Deltas) -> None:
    for subject, kind, predicate, target, _, _, _, rank in claims:
        if kind == "is_a" or not (start := look_up(subject).node):
            continue
        literal = kind == "value" or target.startswith(DATATYPE_PREFIX)
        if not (end := target if literal else look_up(target).node):
            continue
        if kind in ("domain", "range"):
            if not rank or (kind, rank) in look_up(subject).fixed:
                deltas[start, kind, "", end] += sign
        elif (verb := look_up(predicate)).node:
            if kind == "declaration":
                _declare(start, verb, end, rank, sign, deltas)
            elif kind == "value":
                deltas[start, kind, verb.node, end] += sign
            elif start != end:
                deltas[start, "relation", verb.node, end] += sign * (REMOVED if kind == "unrelate" else 1)


def _declare(start: str, verb: Name, end: str, rank: int, sign: int, deltas: Deltas) -> None:
    fixed = dict(verb.fixed)
    if not fixed or rank >= max(fixed.values()):
        deltas[start, "declaration", verb.node, end] += sign
    for part, target in (("domain", start), ("range", end)):
        if part not in fixed:
            deltas[verb.node, part, "", target] += sign


def _write(ledger: Ledger, tables: GraphTables, deltas: Deltas, counts: Counts) -> set[str]:
    moved = {edge: delta for edge, delta in deltas.items() if delta}
    ledger.load(edge[0] for edge in moved)
    stored = tables.weights([edge for edge in moved if ledger.was(edge[0]).node])
    rows, subjects = [], set()
    for edge, delta in moved.items():
        old = stored.get(edge, 0)
        if new := old + delta:
            rows.append((*edge, new))
        if step := (new > 0) - (old > 0):
            subjects.add(edge[0])
            counts.relations += step * (edge[1] == "relation")
            counts.triples += step * (edge[1] != "declaration")  # in RDF, its domain and range edges say it
    tables.replace_edges(stored, rows)
    return subjects
