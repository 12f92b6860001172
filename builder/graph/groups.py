"""Which names are one thing.

Each name points to at most one other: by a person's merge, or as an abbreviation of exactly one full name.
Following the pointers leads to the root of its group, and the root's key is the node's id.
"""

from builder.graph.ledger import Ledger
from builder.store.graph import Name


def pointer(name: Name) -> tuple[int, str] | None:
    """The rank of the decision, or 0, and the name pointed to."""
    joins = [(rank, target) for kind, target, rank in name.said if kind in ("merge", "alias")]
    # A hidden "ABC" must not take with it the company that a later document calls so.
    if not joins or any(kind == "hide" for kind, _, _ in name.said):
        return None
    parted = [(rank, target) for kind, target, rank in name.said if kind == "apart"]
    joins = [(rank, target) for rank, target in joins if not any(at > rank and other == target for at, other in parted)]
    if not joins:
        return None
    if max(joins)[0]:
        return max(joins)
    # "ACT" the territory must not take "act" the deed with it, and one "ABC" must not join two others.
    unambiguous = len(joins) == 1 and len({kind for _, kind, _ in name.spellings}) == 1
    return joins[0] if unambiguous else None


def regroup(ledger: Ledger, touched: set[str]) -> set[str]:
    """Moves names between groups, and returns the root of every group that needs a new election."""
    names = ledger.now
    grouped = {key for key in touched if (name := names[key]).root or name.members or (name.said and pointer(name))}
    old_roots = {names[key].root or key for key in grouped}
    affected = _load_groups(ledger, old_roots)
    reached = affected
    while reached:
        reached = {to[1] for key in reached if (to := pointer(names[key]))}.difference(names)
        ledger.load(reached)
    roots = {key: _root(ledger, key) for key in affected}
    _load_groups(ledger, set(roots.values()))
    for key, root in roots.items():
        _join(ledger, key, root)
    return (touched - grouped) | affected | set(roots.values())


def _load_groups(ledger: Ledger, roots: set[str]) -> set[str]:
    ledger.load(roots)
    everyone = roots.union(*(ledger.now[root].members for root in roots))
    ledger.load(everyone)
    return everyone


def _root(ledger: Ledger, key: str) -> str:
    path: dict[str, int] = {}
    while key not in path:
        ledger.load([key])
        if (to := pointer(ledger.now[key])) is None:
            return key
        path[key], key = to
    cycle = list(path)[list(path).index(key) :]
    return min(cycle, key=lambda member: (path[member], member))  # the weakest pointer gives way


def _join(ledger: Ledger, key: str, root: str) -> None:
    old = ledger.now[key].root or key
    if old == root:
        return
    ledger.edit(key).root = "" if root == key else root
    if old != key:
        left = ledger.edit(old)
        left.members = tuple(member for member in left.members if member != key)
    if root != key:
        joined = ledger.edit(root)
        joined.members = tuple(sorted((*joined.members, key)))
