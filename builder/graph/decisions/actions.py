"""What a person can decide. A node is given by its id or by any spelling of its name."""

from typing import Literal

from msgspec import Struct


class _Action(Struct, tag_field="action", forbid_unknown_fields=True):
    pass


class Rename(_Action, tag="rename"):
    """Gives a node a new label, which from then on also names it in documents."""

    node: str
    label: str


class Merge(_Action, tag="merge"):
    """Makes two nodes one. `into` keeps its id and label."""

    node: str
    into: str


class Separate(_Action, tag="separate"):
    """Makes a name that was merged, by a person or as an abbreviation, a node of its own again."""

    name: str


class Distinguish(_Action, tag="distinguish"):
    """Says that two nodes are not the same, which takes them off the list of likely duplicates."""

    node: str
    other: str


class Split(_Action, tag="split"):
    """Says that in these documents the name means a namesake: `Mercury (planet)`, if the qualifier is `planet`."""

    node: str
    qualifier: str
    documents: tuple[str, ...]


class Hide(_Action, tag="hide"):
    """Removes a node and its edges, whatever documents say."""

    node: str


class AddNode(_Action, tag="add"):
    """Adds a node that no document names, or brings a hidden one back."""

    name: str
    kind: Literal["class", "entity", "property"]


class SetKind(_Action, tag="kind"):
    node: str
    kind: Literal["class", "entity"]


class SetParents(_Action, tag="parent"):
    """Makes these a class's only superclasses, or an entity's only types. A parent that does not exist is added."""

    node: str
    parents: tuple[str, ...]


class RemoveParent(_Action, tag="unparent"):
    node: str
    parent: str


class Relate(_Action, tag="relate"):
    """Adds a relation between two nodes. A property that does not exist is added."""

    subject: str
    predicate: str
    object: str


class Unrelate(_Action, tag="unrelate"):
    subject: str
    predicate: str
    object: str


class Define(_Action, tag="define"):
    """Sets a node's definition. An empty text removes it."""

    node: str
    text: str


class Constrain(_Action, tag="constrain"):
    """Sets a property's domain, its range or both. A range may be a datatype such as `xsd:decimal`."""

    property: str
    domain: tuple[str, ...] = ()
    range: tuple[str, ...] = ()


Action = (
    Rename
    | Merge
    | Separate
    | Distinguish
    | Split
    | Hide
    | AddNode
    | SetKind
    | SetParents
    | RemoveParent
    | Relate
    | Unrelate
    | Define
    | Constrain
)
