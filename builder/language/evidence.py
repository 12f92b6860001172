"""Evidence: what one chunk, decision or table schema says. It is all that derive ever sees."""

from typing import Literal

from msgspec import Struct

Kind = Literal["class", "entity", "property"]
Role = Literal["named", "about", "implied"]

PROPERTY_PREFIX = "p:"
DATATYPE_PREFIX = "xsd:"
FROM_LLM = -1
MAX_NAME_LENGTH = 160
"""In characters. Three names share one index entry, and PostgreSQL's holds about 2,700 bytes."""


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """One vote for how a name is spelled, what kind it is and where its morphemes part."""

    name: str
    """The identity: a name key, `key(qualifier)` for a namesake, or `p:key` for a property."""
    spelling: str
    kind: Kind
    heads: tuple[str, ...] = ()
    """Keys of the classes that the name could attach to, nearest first: 저축은행, then 은행."""
    role: Role = "named"
    """`about` if the chunk's document or section is about the name; `implied` if the text never spells it."""


class Statement(Struct, frozen=True, array_like=True, gc=False):
    """One claim about a name.

    | kind | subject | predicate | object |
    |---|---|---|---|
    | `is_a` | name | | class |
    | `alias` | the short name | | the full name, which it joins unless it also stands for another |
    | `definition` | name | | its text |
    | `relation` | name | property | name |
    | `value` | name | property | `Value.encode()` |
    | `declaration` | class | property | class, or a datatype such as `xsd:decimal` |

    Every name in a document's statement is also a mention of the same evidence. A decision has a rank, need not
    mention what it names, and may also say:

    | kind | subject | predicate | object |
    |---|---|---|---|
    | `label`, `kind` | name | | its new label; `class` or `entity` |
    | `hide` | name | | |
    | `merge`, `apart` | name | | the name that it joins; that it no longer joins |
    | `parent`, `unparent` | name | | a parent, in place of those inferred; a class that is not its parent |
    | `unrelate` | name | property | name |
    | `domain`, `range` | property | | class or datatype, in place of those derived |

    Of the `parent`, `domain` and `range` statements about one node, only those of the highest rank count.
    """

    kind: str
    subject: str
    predicate: str
    object: str
    start: int = 0
    end: int = 0
    """Where the sentence that says so lies in the chunk's text."""
    rank: int = 0
    """0 from a rule, `FROM_LLM`, or the position of a person's decision: the highest wins."""


class Evidence(Struct, array_like=True, gc=False):
    """Mentions and statements, without repeats, in an order that depends on the input alone."""

    mentions: list[Mention]
    statements: list[Statement]


class Value(Struct, frozen=True, gc=False):
    """A typed literal."""

    datatype: str
    """An XML Schema type's local name: string, integer, decimal, boolean, date, dateTime, gYear, gYearMonth..."""
    lexical: str
    unit: str = ""

    def encode(self) -> str:
        return f"{self.datatype}|{self.unit}|{self.lexical}"

    @classmethod
    def decode(cls, text: str) -> "Value":
        datatype, unit, lexical = text.split("|", 2)
        return cls(datatype, lexical, unit)
