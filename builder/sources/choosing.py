"""Chooses each table's class, key, label, watermark and columns, where the mapping does not say."""

from collections.abc import Iterable

from msgspec import Struct

from builder.documents.text import clean, one_line
from builder.errors import InputError
from builder.sources import naming, privacy, reflection
from builder.sources.address import SourceError
from builder.sources.mapping import Mapping, TableMapping
from builder.sources.reflection import Shape
from builder.sources.session import Session
from builder.sources.templates import Pattern
from builder.sources.toml_files import listed


class Choice(Struct):
    """What is settled about a table before its links are."""

    shape: Shape
    given: TableMapping
    concept: str
    pattern: Pattern
    label: tuple[str, ...]
    watermark: str | None
    left_out: dict[str, str]
    """Columns, each with the reason."""
    filtered: bool


class UnusableError(InputError):
    """The table is passed over, unless the mapping asks for it by name."""


def choose(session: Session, source: str, mapping: Mapping, former: set[str]) -> tuple[list[Choice], dict[str, str]]:
    """The tables to read, and those passed over, each with the reason. `former` tables may be skipped yet absent."""
    shapes = {
        clean(shape.name): shape for shape in reflection.reflect(session, listed(mapping.schemas), mapping.tables)
    }
    asked = {*listed(mapping.only), *mapping.tables}
    if unknown := (asked | set(listed(mapping.skip))) - shapes.keys() - former.intersection(listed(mapping.skip)):
        raise InputError(f"the source has no table {min(unknown)!r}; it has {_some(shapes)}")
    chosen, skipped = [], {}
    for name, shape in shapes.items():
        if not mapping.wants(name):
            skipped[name] = "the mapping leaves it out"
            continue
        try:
            chosen.append(_choose(session, source, shape, mapping.tables.get(name, TableMapping())))
        except UnusableError as error:
            if name in asked:
                raise InputError(f"{name}: {error}") from None
            skipped[name] = str(error)
    if not chosen:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in list(skipped.items())[:5])
        raise InputError(f"the source has no table that can be read. {reasons}".strip())
    return chosen, skipped


def columns_of(shape: Shape, names: Iterable[str]) -> tuple[str, ...]:
    """These names as the table spells them. A misspelt exclusion must not pass unnoticed."""
    spelled = {clean(name).casefold(): name for name in shape.columns} | {clean(name): name for name in shape.columns}
    found = []
    for name in names:
        if (column := spelled.get(name) or spelled.get(name.casefold())) is None:
            raise InputError(f"{shape.name} has no column {name!r}; it has {_some(shape.columns)}")
        found.append(column)
    return tuple(found)


def _choose(session: Session, source: str, shape: Shape, given: TableMapping) -> Choice:
    pattern = _pattern(source, shape, given)
    left_out = _left_out(session, shape, given, pattern.columns)
    kept = {name: column for name, column in shape.columns.items() if name not in left_out or name in pattern.columns}
    concept = one_line(given.concept) or naming.class_name(shape.table)
    label = naming.label_columns(kept, concept) if given.label is None else columns_of(shape, listed(given.label))
    if given.watermark is None:
        watermark = naming.watermark_column(kept, pattern.columns)
    else:
        watermark = columns_of(shape, [given.watermark])[0] if given.watermark else None
    for name in (*label, *filter(None, [watermark])):
        if name not in kept:
            raise InputError(
                f"{shape.name}.{name} is left out ({left_out[name]}), so it cannot be a label or watermark"
            )
    filtered = reflection.is_filtered(session, shape.schema, shape.table)
    return Choice(shape, given, concept, pattern, label, watermark, left_out, filtered)


def _pattern(source: str, shape: Shape, given: TableMapping) -> Pattern:
    key = columns_of(shape, listed(given.key))
    if given.template:
        pattern = Pattern.parse(given.template)
        pattern = pattern.over(columns_of(shape, pattern.columns))
        if key and set(key) != set(pattern.columns):
            raise InputError(f"{shape.name}: the template {given.template!r} must use the key: {', '.join(key)}")
        return pattern
    linked = {column for it in shape.foreign_keys for column in it.columns}
    if len(shape.foreign_keys) == 2 and linked == shape.columns.keys():  # a join table needs no key of its own
        key = key or shape.key or tuple(shape.columns)
    if not (key := key or shape.key):
        raise UnusableError(
            f'it has no primary key: declare one in the mapping, as key = ["id"] under [tables."{shape.name}"]'
        )
    return Pattern.default(source, shape.name, key)


def _left_out(session: Session, shape: Shape, given: TableMapping, key: tuple[str, ...]) -> dict[str, str]:
    wanted = columns_of(shape, listed(given.include))
    found = {name: privacy.by_name(column) for name, column in shape.columns.items() if name not in wanted}
    found = {name: f"it holds {what}" for name, what in found.items() if what}
    found |= dict.fromkeys(columns_of(shape, listed(given.exclude)), "the mapping excludes it")
    try:
        sample = reflection.sample(session, shape, [it for it in shape.columns if it not in found or it in key])
    except SourceError as error:
        if error.fault == "unreachable":
            raise
        raise UnusableError(f"it cannot be read: {error}") from None
    for name, what in privacy.by_values(shape.table, sample).items():
        if name not in wanted:
            found.setdefault(name, f"its values show {what}")
    for name in key:
        if name in found and shape.columns[name].datatype != "binary":
            raise UnusableError(
                f"its key {name} is left out ({found[name]}): name it under `include`, or declare another key"
            )
    return {name: found[name] for name in shape.columns if name in found}


def _some(names: Iterable[str]) -> str:
    listing = list(names)
    return ", ".join(listing[:20]) + (", ..." if len(listing) > 20 else "") or "none"
