"""Attaches each node to its parents, in both directions: a new class also takes old names under it."""

from builder.graph.ledger import Ledger
from builder.store.graph import HEAD, STATED, GraphTables, Name, Parent

STATED_PARENTS = 2
"""How many parents a class takes from the text. An entity takes them all."""


def _as_class(name: Name) -> str:
    return name.node if name.kind == "class" else ""


def attach(ledger: Ledger, tables: GraphTables) -> None:
    names = ledger.now
    moved, flipped = set(), []
    unwished: list[tuple[str, str]] = []
    wished: list[tuple[str, str]] = []
    for key, old in ledger.before.items():
        new = names[key]
        if old.kind != new.kind or old.node != new.node:
            if _as_class(old) != _as_class(new):
                flipped.append(key)
            if old.wishes or new.wishes:
                moved.add(key)
        if old.wishes != new.wishes:
            moved.add(key)
            had, has = {parent for parent, _ in old.wishes}, {parent for parent, _ in new.wishes}
            unwished += [(parent, key) for parent in had - has]
            wished += [(parent, key) for parent in has - had]
    moved |= tables.wishing_for(sorted(flipped))
    tables.replace_wishes(unwished, wished)
    ledger.load(moved)
    ledger.load(parent for key in moved for parent, _ in names[key].wishes)

    unsettled: set[str] = set()
    for key in moved:
        candidates, was = _candidates(names, key), ledger.was(key)
        if candidates != was.candidates or was.kind != names[key].kind:
            name = ledger.edit(key)
            name.candidates = name.parents = candidates
            if "class" in (was.kind, name.kind):
                unsettled.add(key)
                unsettled.update(parent for parent, _ in was.candidates)  # a cycle through them may have opened
    _settle(ledger, unsettled)


def _candidates(names: dict[str, Name], key: str) -> tuple[Parent, ...]:
    """A person's choice if there is one; otherwise the nearest head, then what the text states."""
    child = names[key]
    found = [(it.node, basis) for wish, basis in child.wishes if (it := names[wish]).kind == "class" and it.node != key]
    if len(found) < 2:
        return tuple(found) if found and found[0][1] > 0 else ()
    last_word = {parent: rank for parent, rank in sorted(found, key=lambda it: abs(it[1])) if rank < HEAD}
    if decided := sorted((parent, rank) for parent, rank in last_word.items() if rank > 0):
        return tuple(decided)
    heads = [parent for parent, basis in found if basis == HEAD]
    # A farther head is an ancestor already.
    stated = list(dict.fromkeys(parent for parent, basis in found if basis == STATED and parent not in heads))
    chosen = [(parent, HEAD) for parent in heads[:1]]
    chosen += [(parent, STATED) for parent in (stated[:STATED_PARENTS] if child.kind == "class" else stated)]
    return tuple(parent for parent in chosen if parent[0] not in last_word)


def _settle(ledger: Ledger, start: set[str]) -> None:
    """Takes the candidate edges above `start` in a fixed order, and drops each that would close a cycle.

    Whether an edge is dropped depends on its strongly connected component alone, and that lies wholly above it,
    so the outcome is the same whichever classes the walk began from.
    """
    names, classes = ledger.now, set[str]()
    while start:
        ledger.load(start)
        classes |= start
        start = {parent for key in start for parent, _ in names[key].candidates} - classes
    # The newest decision first, then heads, then statements.
    ranked = sorted(
        (basis if basis >= HEAD else -basis, place, key, parent)
        for key in classes
        for place, (parent, basis) in enumerate(names[key].candidates)
    )
    above: dict[str, list[str]] = {}
    has_children, dropped = set(), set()
    for _, _, child, parent in ranked:
        if child in has_children and _reaches(above, parent, child):
            dropped.add((child, parent))
        else:
            above.setdefault(child, []).append(parent)
            has_children.add(parent)
    for key in classes:
        candidates = names[key].candidates
        parents = tuple(it for it in candidates if (key, it[0]) not in dropped) if dropped else candidates
        if parents != names[key].parents:
            ledger.edit(key).parents = parents


def _reaches(above: dict[str, list[str]], start: str, goal: str) -> bool:
    seen, todo = {start}, [start]
    while todo:
        for parent in above.get(todo.pop(), ()):
            if parent == goal:
                return True
            if parent not in seen:
                seen.add(parent)
                todo.append(parent)
    return False
