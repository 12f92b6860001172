"""The steps of derive, in order."""

from collections.abc import Callable, Mapping, Set

from builder.graph import edges, election, groups, hierarchy, tally
from builder.graph.ledger import Ledger
from builder.store.changes import Change
from builder.store.graph import Counts, GraphTables, Name, Unit
from builder.walks import reached


def derive(tables: GraphTables, units: Mapping[int, Unit | None], watched: Set[str] = frozenset()) -> Change:
    """Makes these units the graph's evidence under their ids; `None` takes one away. Repeating it changes nothing.

    The result lists as `moved` the classes that came under one of the `watched` classes, or left one.
    """
    stored = tables.units(units)
    old = {key: unit for key, unit in stored.items() if unit != units[key]}
    new = {key: unit for key, unit in units.items() if unit is not None and unit != stored.get(key)}
    if not old and not new:
        return Change()
    tables.replace_units(old, new)

    ledger, touched = Ledger(tables), tally.names_in(old) | tally.names_in(new)
    ledger.load(touched)
    for key in touched:
        ledger.edit(key)
    old_links, old_claims = tally.count(ledger, old, -1)
    new_links, new_claims = tally.count(ledger, new, 1)
    tables.replace_links(old_links, new_links)

    for key in groups.regroup(ledger, touched):
        election.elect(ledger, key)
    hierarchy.attach(ledger, tables)
    counts = Counts()
    changed = edges.update(ledger, tables, old_claims, new_claims, counts)

    for key, was in ledger.before.items():
        if _description(was) != _description(name := ledger.now[key]):
            changed.add(key)
            _count(counts, was, -1)
            _count(counts, name, 1)
    ledger.save()
    tables.add_counts(counts)
    moved = _moved(ledger, watched) if watched else set()
    return Change(changed, {*old, *new}, tallied=ledger.before.keys() - changed, moved=moved)


def _moved(ledger: Ledger, watched: Set[str]) -> set[str]:
    reparented = {
        key for key, was in ledger.before.items() if was.kind == "class" and was.parents != ledger.now[key].parents
    }

    def load_parents(level: set[str]) -> list[str]:
        ledger.load(level)
        return [parent for key in level for parent, _ in (*ledger.was(key).parents, *ledger.now[key].parents)]

    reached(reparented, load_parents)  # one query a level, whatever the number of classes
    return {key for key in reparented if watched & (_above(key, ledger.was) ^ _above(key, ledger.now.__getitem__))}


def _above(key: str, look_up: Callable[[str], Name]) -> set[str]:
    def parents(level: set[str]) -> list[str]:
        return [parent for child in level for parent, _ in look_up(child).parents]

    return reached(parents({key}), parents)


def _description(name: Name) -> tuple[object, ...]:
    return name.node, name.kind, name.label, name.aliases, name.comment, name.members


def _count(counts: Counts, name: Name, sign: int) -> None:
    if not name.node or name.root:
        return
    counts.triples += sign * (2 + len(name.aliases) + bool(name.comment))
    if name.kind == "class":
        counts.classes += sign
    elif name.kind == "entity":
        counts.entities += sign
    else:
        counts.properties += sign
