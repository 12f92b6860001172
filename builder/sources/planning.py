"""Turns the choices for a source's tables into plans: foreign keys to links, columns to properties."""

from collections.abc import Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from builder.errors import InputError
from builder.language import analyse_terms
from builder.language.evidence import PROPERTY_PREFIX, Kind, Mention
from builder.sources import naming
from builder.sources.choosing import Choice, columns_of
from builder.sources.mapping import LinkMapping
from builder.sources.reflection import ForeignKey
from builder.sources.templates import Pattern
from builder.sources.toml_files import listed
from builder.store.plans import Column, Link, Lookup, Plan, Template


class _Reference(Struct):
    name: str
    target: Mention
    pattern: Pattern
    columns: tuple[str, ...]
    """Those of its own table that it takes the place of."""
    parent: Choice | None = None
    lookup: Lookup | None = None
    spelled_by: Lookup | None = None


def term(spelling: str, kind: Kind) -> Mention:
    (mention,) = analyse_terms([spelling], kind)
    if not mention.name.removeprefix(PROPERTY_PREFIX):
        raise InputError(f"{spelling!r} cannot name a {kind}: it has no letter or digit")
    return mention


def make_plans(choices: list[Choice], others: Sequence[Plan]) -> list[Plan]:
    """Parents first. `others` are the plans of the collection's other sources."""
    references = {it.shape.name: _references(it, choices, others) for it in choices}
    parents = {it.parent.shape.name for its in references.values() for it in its if it.parent}
    plans = {it.shape.name: _plan(it, references[it.shape.name], it.shape.name in parents) for it in choices}
    check_templates(list(plans.values()), others)
    ordered: dict[str, Plan] = {}
    while waiting := [name for name in plans if name not in ordered]:
        needs = {name: {it.parent.shape.name for it in references[name] if it.parent} - {name} for name in waiting}
        ready = [name for name in waiting if needs[name] <= ordered.keys()]
        ordered |= {name: plans[name] for name in ready or waiting[:1]}  # a cycle may start anywhere
    return list(ordered.values())


def check_templates(plans: Sequence[Plan], others: Sequence[Plan]) -> None:
    for place, plan in enumerate(plans):
        for other in (*plans[:place], *others):
            if plan.key.covers(other.key.prefix):
                raise InputError(
                    f"{plan.name}: its template {plan.key.text!r} could give the same id as {other.key.text!r}, of the "
                    f"table {other.name}. Start each with its own text, and join them by a link if they are related"
                )


def _references(choice: Choice, choices: list[Choice], others: Sequence[Plan]) -> list[_Reference]:
    declared = [_declared(choice, name, link, choices, others) for name, link in choice.given.links.items()]
    taken = {column for it in declared for column in it.columns}
    taken.update(columns_of(choice.shape, listed(choice.given.exclude)))
    found = [_foreign(choice, it, choices) for it in choice.shape.foreign_keys if taken.isdisjoint(it.columns)]
    position = list(choice.shape.columns).index
    return sorted([*declared, *filter(None, found)], key=lambda it: ([*map(position, it.columns)], it.target.name))


def _foreign(choice: Choice, key: ForeignKey, choices: list[Choice]) -> _Reference | None:
    # SQLite reports a reference as it was typed: in any case, and perhaps with no columns.
    named = [it for it in choices if (it.shape.schema, it.shape.table.casefold()) == (key.schema, key.table.casefold())]
    if (parent := min(named, key=lambda it: it.shape.table != key.table, default=None)) is None:
        return None
    try:
        local, remote = columns_of(choice.shape, key.columns), columns_of(parent.shape, key.remote or parent.shape.key)
    except InputError:  # nor does it check that they exist
        return None
    if len(local) != len(remote):
        return None
    renamed = _renamed(choice)
    name = renamed.get(local[0], "") if len(local) == 1 else ""
    reference = _Reference(
        name or naming.link_name(local, parent.concept), term(parent.concept, "class"), parent.pattern, local, parent
    )
    lookup = Lookup(parent.shape.schema, parent.shape.table, local, remote)
    if set(parent.pattern.columns) <= set(remote):
        reference.pattern = parent.pattern.over([local[remote.index(it)] for it in parent.pattern.columns])
        reference.spelled_by = lookup
    else:
        reference.lookup = lookup
    return reference


def _declared(
    choice: Choice, name: str, link: LinkMapping, choices: list[Choice], others: Sequence[Plan]
) -> _Reference:
    target, where = term(link.target, "class"), f"{choice.shape.name}: the link {name!r}"
    if bool(link.template) == bool(link.columns):
        raise InputError(f"{where} needs either a template or columns")
    if link.template:
        pattern = Pattern.parse(link.template)
    else:
        known = [(it.master, it.key.parts) for it in others if it.concept.name == target.name]
        known += [
            (it.given.master, it.pattern.parts) for it in choices if term(it.concept, "class").name == target.name
        ]
        shapes = {parts for master, parts in known if master} or {parts for _, parts in known}
        if len(shapes) != 1:
            raise InputError(
                f"{where} needs a template: {'several tables give' if shapes else 'no table gives'} {link.target}"
            )
        pattern = Pattern(shapes.pop(), listed(link.columns))
        if len(pattern.parts) != len(pattern.columns) + 1:
            raise InputError(f"{where} needs as many columns as the key of {link.target} has")
    columns = columns_of(choice.shape, pattern.columns)
    for column in columns:
        if column in choice.left_out and choice.shape.columns[column].datatype != "binary":
            raise InputError(f"{where} uses {column}, which is left out ({choice.left_out[column]})")
    return _Reference(name, target, pattern.over(columns), columns)


def _plan(choice: Choice, references: list[_Reference], is_parent: bool) -> Plan:
    shape, key = choice.shape, choice.pattern.columns
    linking = {column for it in references for column in it.columns}
    join = len(references) == 2 and linking == shape.columns.keys() == set(key)
    join = join and not (is_parent or choice.given.concept or any(it.lookup for it in references))
    needed = {*key, *(column for it in references if not it.lookup for column in it.columns)}
    shown = set() if join else shape.columns.keys() - choice.left_out.keys() - (linking - {*key, *choice.label})
    stored = [name for name in shape.columns if name in shown or name in needed or name == choice.watermark]
    used: set[str] = set()
    verbs = [_property(it.name, used) for it in references]
    renamed = _renamed(choice)
    columns = [
        replace(shape.columns[name], property=_property(renamed.get(name) or naming.words(name), used))
        if name in shown
        else shape.columns[name]
        for name in stored
    ]
    links = [Link(verb, it.target, _bind(it, stored, columns)) for verb, it in zip(verbs, references, strict=True)]
    return Plan(
        shape.name,
        shape.schema,
        shape.table,
        _property(naming.words(shape.table), set()) if join else term(choice.concept, "class"),
        tuple(columns),
        choice.pattern.bind(stored.index),
        tuple(links),
        () if join else tuple(map(stored.index, choice.label)),
        None if choice.watermark is None else stored.index(choice.watermark),
        join,
        enforced=bool(shape.key) and set(shape.key) <= set(key),
        master=choice.given.master,
        filtered=choice.filtered,
    )


def _bind(reference: _Reference, stored: list[str], columns: list[Column]) -> Template:
    """Adds the parent's key to `columns` if it has to be looked up, and marks those that the parent spells."""
    if reference.parent is None or reference.lookup is None:
        for place in map(stored.index, reference.pattern.columns):
            if columns[place].native == "COLLATED" and reference.spelled_by:
                columns[place] = replace(columns[place], spelled_by=reference.spelled_by)
        return reference.pattern.bind(stored.index)
    start, wanted = len(columns), reference.pattern.columns
    columns += [replace(reference.parent.shape.columns[name], lookup=reference.lookup) for name in wanted]
    return reference.pattern.bind(lambda name: start + wanted.index(name))


def _renamed(choice: Choice) -> dict[str, str]:
    given = choice.given.properties
    return dict(zip(columns_of(choice.shape, given), given.values(), strict=True))


def _property(spelling: str, used: set[str]) -> Mention:
    """`a_b` and `ab` have one key, yet are two columns. Adds the result to `used`."""
    spelling = spelling or "column"
    candidates = (term(f"{spelling} {number}" if number > 1 else spelling, "property") for number in count(1))
    mention = next(it for it in candidates if it.name not in used)
    used.add(mention.name)
    return mention
