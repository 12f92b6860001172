"""Counts evidence in or out of the names' tallies."""

from collections.abc import Mapping
from typing import TypeVar

from builder.graph.ledger import Ledger
from builder.language.evidence import DATATYPE_PREFIX
from builder.store.graph import ROLES, Claim, Link, Unit

CLAIMED = frozenset({"is_a", "relation", "value", "declaration", "domain", "range", "unrelate"})
"""Statements that are kept one by one, because an edge names them as its evidence."""
NOT_TALLIED = frozenset({"relation", "value", "declaration", "unrelate"})
IS_A_OF = {"class": "subclass", "entity": "type"}
"""A text's `is_a` is tallied by what it took the name for: the frigate President says nothing of presidents."""

_IMPLIED = ROLES["implied"]
Vote = TypeVar("Vote")


def names_in(units: Mapping[int, Unit]) -> set[str]:
    found = {mention.name for unit in units.values() for mention in unit.evidence.mentions}
    found.update(it.subject for unit in units.values() for it in unit.evidence.statements)
    found.update(key for unit in units.values() if unit.origin != "document" for key in _claimed_names(unit))
    return found


def _claimed_names(unit: Unit) -> set[str]:
    claims = [it for it in unit.evidence.statements if it.kind in CLAIMED]
    found = {key for it in claims for key in (it.subject, it.predicate, "" if it.kind == "value" else it.object)}
    return {key for key in found if key and not key.startswith(DATATYPE_PREFIX)}


def count(ledger: Ledger, units: Mapping[int, Unit], sign: int) -> tuple[list[Link], list[Claim]]:
    """Moves the tallies by `sign` for each unit, and returns the links and claims that the units stand for."""
    links: list[Link] = []
    claims: list[Claim] = []
    names = ledger.now
    for unit, content in units.items():
        roles: dict[str, int] = {}
        for mention in content.evidence.mentions:
            key, role = mention.name, ROLES[mention.role]
            if role < roles.get(key, 3):
                roles[key] = role
            _move(names[key].spellings, (mention.spelling, mention.kind, mention.heads), sign)
        for key, role in roles.items():
            links.append((key, role, unit))
            if role != _IMPLIED:
                names[key].chunks += sign
        kinds: dict[str, str] = {}
        claimed: dict[tuple[str, str, str, str], tuple[int, int, int, int]] = {}
        for it in content.evidence.statements:
            if it.kind in CLAIMED:
                claimed.setdefault((it.subject, it.kind, it.predicate, it.object), (unit, it.start, it.end, it.rank))
            if it.kind == "is_a" and content.origin == "document":
                kinds = kinds or {mention.name: mention.kind for mention in content.evidence.mentions}
                _move(names[it.subject].said, (IS_A_OF.get(kinds.get(it.subject, ""), "is_a"), it.object, 0), sign)
            elif it.kind not in NOT_TALLIED:
                _move(names[it.subject].said, (it.kind, it.object, max(it.rank, 0)), sign)
        if content.origin != "document":
            # A decision may name what no text mentions yet. The name keeps a row, so that its arrival finds the claim.
            for key in _claimed_names(content):
                _move(names[key].said, ("claimed", "", 0), sign)
        claims += [what + where for what, where in claimed.items()]
    return links, claims


def _move(tally: dict[Vote, int], vote: Vote, by: int) -> None:
    if total := tally.get(vote, 0) + by:
        tally[vote] = total
    else:
        del tally[vote]
