"""What a search takes and gives. Importing this is cheap: it loads no index and no model."""

from typing import Literal

from msgspec import Struct

from builder.checks import check_counts
from builder.errors import InputError

CHANNELS = ("vector", "lexical", "graph")
MAX_QUESTION_LENGTH = 2000
MAX_EVIDENCE = 200
MAX_MEMBERS = 150


class Options(Struct, frozen=True, kw_only=True):
    evidence: int | None = None
    """How many passages to return. Unset, the scores decide."""
    length: int | None = None
    """The most characters to return of a chunk. The part that best matches the question is kept."""
    folder: str = ""
    """Only documents whose id lies under this folder, and what they say."""
    channels: tuple[str, ...] = CHANNELS

    def __post_init__(self) -> None:
        check_counts(1, MAX_EVIDENCE, evidence=self.evidence)
        check_counts(1, length=self.length)
        if not self.channels or not set(self.channels) <= set(CHANNELS):
            raise InputError(f"channels must be among {', '.join(CHANNELS)}, not {','.join(self.channels)!r}")


class Passage(Struct, kw_only=True):
    """A chunk, or the part of it that was asked for."""

    document: str
    text: str
    score: float
    title: str
    heading: str
    page: int | None
    start: int
    end: int
    """Offsets in the document's stored text. A passage that starts inside a table has the header in front."""
    path: list[str]
    """How it was reached: `vector`, `lexical`, `names: 국민은행`, `hop: a.txt → 국민은행`."""


class Node(Struct, frozen=True):
    id: str
    label: str
    kind: str


class Fact(Struct, frozen=True):
    """An edge of a node that the question names."""

    subject: Node
    predicate: str
    object: Node | str
    """A node, or a value as it would be written: `500 USD`."""
    sources: tuple[str, ...]
    """Up to three documents or rows that say so."""

    def __str__(self) -> str:
        target = self.object if isinstance(self.object, str) else self.object.label
        return f"{self.subject.label} — {self.predicate} → {target}"


class Member(Struct, frozen=True):
    node: Node
    value: str = ""
    """Its value of the property by which the listing is filtered or sorted."""

    def __str__(self) -> str:
        return f"{self.node.label}: {self.value}" if self.value else self.node.label


class Listing(Struct, kw_only=True):
    """The members of a class that the question names, through its subclasses."""

    of: Node
    conditions: list[str]
    """What was applied, in words: `Total > 20`, `highest Total first`."""
    ignored: list[str]
    """Words of the question that were not applied. If there are any, the total may not be what was asked for."""
    total: int
    """Exact, however many `members` holds."""
    rows: int
    names: int
    """How much of the total is database rows, and how much is names found in text."""
    members: list[Member]
    cut: bool
    subclass_total: int
    subclasses: list[Node]
    """Its kinds, most mentioned first, which `total` does not count. Given only when there is no condition."""

    def __str__(self) -> str:
        units = ((self.rows, "database row{}"), (self.names, "name{} found in text"))
        counted = [f"{count:,} {unit.format('s' * (count != 1))}" for count, unit in units if count]
        conditions = f" ({', '.join(self.conditions)})" if self.conditions else ""
        parts = [
            f"{self.of.label}{conditions}: {' and '.join(counted) or 'no members'}",
            f"the first {len(self.members)} listed" if self.cut else "",
            f"{self.subclass_total:,} subclass{'es' * (self.subclass_total != 1)}" if self.subclass_total else "",
            f"not applied: {', '.join(self.ignored)}" if self.ignored else "",
        ]
        return "; ".join(filter(None, parts))


class Citation(Struct, frozen=True):
    marker: str
    """As it stands in the answer: `S2` for the second passage, `R1` for a fact, `L1` for a listing."""
    kind: Literal["passage", "fact", "listing"]
    index: int
    """Into the result's `evidence`, `facts` or `listings`."""


class Answer(Struct, kw_only=True):
    text: str
    sufficient: bool
    """False if the evidence does not answer the question."""
    citations: list[Citation]
    nodes: list[Node]
    """Those of the evidence that the answer names."""
    warnings: list[str]
    """What the check found: a citation of nothing, a number that no cited evidence holds."""


class Result(Struct, kw_only=True):
    question: str
    ms: float
    evidence: list[Passage]
    """Best first."""
    nodes: list[Node]
    """What the question names."""
    facts: list[Fact]
    listings: list[Listing]
    pending: int
    failed: int
    """Documents that are not in the collection yet, or could not be read: no count includes them."""
    reindexing: bool = False
    """The index is being read again. Every document is searched, but the order of passages may yet change."""
    answer: Answer | None = None
