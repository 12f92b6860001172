"""A plan says how one table of a source becomes part of the graph. A stored row is read by the plan that wrote it."""

from collections.abc import Sequence
from hashlib import blake2b

from msgspec import Struct

from builder.documents.text import one_line
from builder.language.evidence import DATATYPE_PREFIX, MAX_NAME_LENGTH, Evidence, Mention, Statement
from builder.store.cells import Cell, id_part, literal

ROW_PREFIX = "r:"
Cells = Sequence[Cell]


def is_row(node: str) -> bool:
    return node.startswith(ROW_PREFIX)


class Lookup(Struct, frozen=True):
    """How to reach a parent's key when a foreign key refers to other columns of it."""

    schema: str | None
    table: str
    local: tuple[str, ...]
    remote: tuple[str, ...]


class Column(Struct, frozen=True, omit_defaults=True):
    name: str
    datatype: str
    """An XML Schema type's local name; or `char`, which is padded, or `binary`."""
    scale: int = 0
    property: Mention | None = None
    """None if the column is read only for a key, a link or the watermark."""
    lookup: Lookup | None = None
    native: str = ""
    """What needs care in a query: `MONEY`, or MySQL's `ENUM`, `FLOAT` and `COLLATED` text."""
    spelled_by: Lookup | None = None
    """The parent whose spelling is read in its place, where the source takes `a1` for a reference to `A1`."""


class Template(Struct, frozen=True):
    """`customer:{id}` is the parts `customer:` and ``, around the cell at one position."""

    text: str
    parts: tuple[str, ...]
    cells: tuple[int, ...]

    @property
    def prefix(self) -> str:
        """No two tables of a collection share one, so a table's rows are one range of ids."""
        return ROW_PREFIX + self.parts[0]

    def covers(self, prefix: str) -> bool:
        return self.prefix.startswith(prefix) or prefix.startswith(self.prefix)

    def ids(self, rows: Sequence[Cells], columns: Sequence[Column]) -> list[str]:
        """One id a row; "" where a cell of it is NULL."""
        found = [prefix := self.prefix] * len(rows)
        for place, after in zip(self.cells, self.parts[1:], strict=True):
            datatype = columns[place].datatype
            found = [
                f"{start}{id_part(cell, datatype)}{after}" if start and (cell := row[place]) is not None else ""
                for start, row in zip(found, rows, strict=True)
            ]
        return [it if len(it) <= MAX_NAME_LENGTH else f"{prefix}!{_digest(it)}" for it in found]


class Link(Struct, frozen=True):
    """A foreign key, or a declared link to another source's class."""

    property: Mention
    target: Mention
    template: Template


class Plan(Struct, frozen=True, omit_defaults=True):
    name: str
    """As users write it: `orders`, or `sales.orders` outside the default schema."""
    schema: str | None
    table: str
    concept: Mention
    """The rows' class; for a join table, the property of its edges."""
    columns: tuple[Column, ...]
    key: Template
    links: tuple[Link, ...] = ()
    label: tuple[int, ...] = ()
    watermark: int | None = None
    join: bool = False
    """Each row is an edge from the target of the first link to that of the second."""
    enforced: bool = True
    """Whether the source itself keeps the key unique."""
    master: bool = False
    filtered: bool = False
    """Whether row-level security already applied when the plan was made."""

    @property
    def key_columns(self) -> list[str]:
        return [self.columns[place].name for place in self.key.cells]

    def spelled(self, cells: Cells) -> str:
        """What the label columns say, which may be nothing."""
        return self._joined(cells, self.label) if self.label else ""

    def label_of(self, cells: Cells) -> str:
        return self.spelled(cells) or f"{self.concept.spelling} {self._joined(cells, self.key.cells)}"

    def watermark_text(self, top: Cell) -> str | None:
        if self.watermark is None or top is None:
            return None
        return literal(top, self.columns[self.watermark].datatype).lexical

    def mentions(self) -> list[Mention]:
        verbs = [] if self.join else [link.property for link in self.links]
        verbs += [column.property for column in self.columns if column.property]
        return list(dict.fromkeys([self.concept, *(link.target for link in self.links), *verbs]))

    def evidence(self) -> Evidence:
        """The class, its properties and their declarations."""
        if self.join:
            declared = [(self.links[0].target, self.concept, self.links[1].target.name)]
        else:
            declared = [(self.concept, link.property, link.target.name) for link in self.links]
            declared += [(self.concept, it.property, range_of(it)) for it in self.columns if it.property]
        statements = [Statement("declaration", start.name, verb.name, end) for start, verb, end in declared]
        return Evidence(self.mentions(), list(dict.fromkeys(statements)))

    def _joined(self, cells: Cells, places: Sequence[int]) -> str:
        words = [literal(cells[at], self.columns[at].datatype).lexical for at in places if cells[at] is not None]
        return one_line(" ".join(words))[:MAX_NAME_LENGTH].rstrip()


def range_of(column: Column) -> str:
    return DATATYPE_PREFIX + ("string" if column.datatype in ("char", "binary") else column.datatype)


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
