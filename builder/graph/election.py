"""Elects a group's kind, label, heads and comment from its tallies. Ties break by value, never by arrival."""

from collections import Counter

from builder.graph.ledger import Ledger
from builder.graph.tally import IS_A_OF
from builder.store.graph import HEAD, STATED, Name, Parent, Said, Spelling

MUCH_USED = (25, 250)
"""At each of these numbers of chunks, a class with no head needs one more statement before it takes a parent."""


def elect(ledger: Ledger, key: str) -> None:
    root = ledger.edit(key)
    if root.root:
        _clear(root)
        return
    if root.members:
        group = [root, *(ledger.edit(member) for member in root.members)]
        spellings = dict(sum((Counter(name.spellings) for name in group), Counter()))
        said = dict(sum((Counter(name.said) for name in group), Counter()))
    else:
        group, spellings, said = [root], root.spellings, root.said
    decided = {kind: value for kind, value, rank in sorted(said, key=_by_rank) if rank} if said else {}
    if spellings and "hide" not in decided:
        # The full name, or the one that a person merged into, names the group.
        root.kind, root.label, heads = _vote(root.spellings or spellings)
        root.node, root.mentions = key, sum(name.chunks for name in group) if root.members else root.chunks
        if said:
            _hear(root, said, decided, heads)
        else:
            root.comment, root.fixed, root.wishes = "", (), tuple([(head, HEAD) for head in heads])
        root.aliases = _aliases(spellings, root.label)
    else:
        _clear(root)
        root.node, root.kind, root.fixed = "", "", ()
    for member in group[1:]:
        member.node, member.kind, member.fixed = root.node, root.kind, root.fixed


def _clear(name: Name) -> None:
    name.label, name.aliases, name.comment, name.mentions, name.wishes = "", (), "", 0, ()


def _by_rank(said: Said) -> tuple[int, str]:
    return said[2], said[1]


def _vote(spellings: dict[Spelling, int]) -> tuple[str, str, tuple[str, ...]]:
    if len(spellings) == 1:
        ((label, kind, heads),) = spellings
        return kind, label, heads
    kinds: dict[str, int] = {}
    for (_, kind, _), votes in spellings.items():
        kinds[kind] = kinds.get(kind, 0) + votes
    winner = min(kinds, key=lambda kind: (-kinds[kind], kind))
    labels: dict[str, int] = {}
    partings: dict[tuple[str, ...], int] = {}
    for (label, kind, heads), votes in spellings.items():
        if kind == winner:
            labels[label] = labels.get(label, 0) + votes
            partings[heads] = partings.get(heads, 0) + votes
    label = min(labels, key=lambda label: (-labels[label], *_preference(label, winner)))
    # A mention that shows no head says nothing against one that does.
    return winner, label, min(partings, key=lambda heads: (not heads, -partings[heads], -len(heads), heads))


def _preference(label: str, kind: str) -> tuple[int, int, str]:
    """Among equals: an entity's fullest name, with the fewest spaces; otherwise the shortest, in lower case."""
    if kind == "entity":
        return label.count(" ") - len(label), len(label), label
    return 0, len(label), label.swapcase()


def _aliases(spellings: dict[Spelling, int], label: str) -> tuple[str, ...]:
    if len(spellings) == 1 and next(iter(spellings))[0] == label:
        return ()
    return tuple(sorted({spelling for spelling, _, _ in spellings} - {label}))


def _statements_needed(name: Name) -> int:
    """A much-used bare noun has several senses and a large subtree: "plastics such as film" must not move it all."""
    return 1 + sum(name.mentions >= mentions for mentions in MUCH_USED)


def _hear(root: Name, said: dict[Said, int], decided: dict[str, str], heads: tuple[str, ...]) -> None:
    """Applies what the text states and what people decided."""
    ranked = sorted(said, key=lambda it: (-said[it], it))
    stated = ("is_a", IS_A_OF.get(root.kind))
    root.label = decided.get("label", root.label)
    root.kind = root.kind if root.kind == "property" else decided.get("kind", root.kind)
    root.comment = decided.get("definition", next((text for kind, text, _ in ranked if kind == "definition"), ""))
    newest = {kind: rank for kind, _, rank in sorted(said, key=_by_rank)} if decided else {}
    root.fixed = tuple((part, newest[part]) for part in ("domain", "range") if part in decided)
    wishes: list[Parent] = [(head, HEAD) for head in heads]
    needed = _statements_needed(root) if root.kind == "class" and not heads else 1
    wishes += [(it[1], STATED) for it in ranked if it[0] in stated and (it[2] or said[it] >= needed)]
    if decided:
        wishes += sorted((parent, rank) for kind, parent, rank in said if kind == "parent" and rank == newest[kind])
        wishes += sorted((parent, -rank) for kind, parent, rank in said if kind == "unparent")
    root.wishes = tuple(wishes)
