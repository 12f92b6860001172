"""What the graph is read as: nodes, edges and their evidence."""

from msgspec import Struct

from builder.language.evidence import Value


class Node(Struct, frozen=True, gc=False):
    id: str
    kind: str
    """class, entity or property."""
    label: str
    aliases: tuple[str, ...] = ()
    comment: str = ""
    mentions: int = 0
    """How many chunks name it."""
    names: tuple[str, ...] = ()
    """The name keys that it stands for: its id, then any that were merged into it."""
    table: str = ""
    """For a database row, where it is from: `shop.orders`."""


class Edge(Struct, frozen=True, order=True, gc=False):
    subject: str
    kind: str
    """type, subclass, relation, value, declaration, domain or range."""
    predicate: str
    """A property's id; empty for type, subclass, domain and range."""
    object: str
    """A node's id; or an encoded `Value`; or, as a range, a datatype such as `xsd:decimal`."""

    @property
    def value(self) -> Value:
        return Value.decode(self.object)


class Link(Struct, frozen=True, gc=False):
    """A place that names a node."""

    unit: int
    role: str
    origin: str
    source: str


class Support(Struct, frozen=True, gc=False):
    """One reason for an edge."""

    origin: str
    """rule, llm, database or person."""
    source: str = ""
    chunk: int | None = None
    sentence: str = ""
    """Empty when the reason is the name itself: its head noun."""


class Description(Struct, gc=False):
    """A node and all that starts from it."""

    node: Node
    edges: list[Edge]
