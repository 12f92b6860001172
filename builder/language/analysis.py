"""Analysis: what a chunk's text says when read alone, and the passages through which extractors fill it."""

from msgspec import Struct, field

from builder.language.evidence import Mention, Statement, Value

TOPIC = "@"
"""Stands for whatever the section or document is about: the subject of "It was founded in 1901".

A name that starts with it points back at something: `@film` is "the film". Resolve replaces it with the document's
alias of that name, or with the topic if that is of the class, and otherwise drops it with all that is said of it.
"""
NOT_A_PERSON = "-"
"""The class that "it" asks of the topic."""
UNBOUND = TOPIC + "?"
"""First characters of names that mean nothing until resolved. `?` opens one that only an alias can resolve."""
HEADED = Mention(TOPIC + "#", "", "entity")
"""The topic, if it is an entity that a title or a heading names."""
MAX_DEFINITION_LENGTH = 280


class Heading(Struct, frozen=True, array_like=True, gc=False):
    """A `#` line. Level 1 on a document's first line is its title."""

    level: int
    start: int
    name: Mention | None
    """None if the heading names nothing: "Introduction", "제1장 총칙"."""


class Analysis(Struct, array_like=True, gc=False):
    """Stored once a chunk. It may repeat itself and name TOPIC; `resolve` settles both."""

    mentions: list[Mention] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    types: dict[str, Mention] = field(default_factory=dict)
    """A name's broad class: person, organization or place."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Short name to full name, true in this document only."""
    surnames: list[str] = field(default_factory=list)
    """Names that are only a surname ("Dr. Lee"), which no other document shares."""
    capitalised: dict[str, Mention | None] = field(default_factory=dict)
    """Names in ordinary words: the class that each seems to be (Heat Pumps), or None if grammar shows a proper name."""
    headings: list[Heading] = field(default_factory=list)
    opening: Mention | None = None
    """The subject of the first sentence, which an untitled document is taken to be about."""
    terms: str = ""
    """Normalised content words and morphemes, joined by spaces, for lexical search, which reads the last field."""


class Passage(Struct, gc=False):
    """A line of prose, a heading's text or a table cell, with the analysis that its findings go to.

    The offsets that the methods take count from the start of `text`.
    """

    text: str
    offset: int
    analysis: Analysis
    is_label: bool = False
    """A heading or cell. Its extractor sets `subject` if the whole text is one name, and then records only terms."""
    is_heading: bool = False
    is_title: bool = False
    is_item: bool = False
    """A line that a bullet or a word such as "Note:" opened."""
    qualifier: str = ""
    """What a title's bracket held: it is no part of `text`."""
    subject: Mention | None = None
    """Of prose, the name that the first sentence defines or has as its subject."""
    terms: list[str] = field(default_factory=list)

    def mention(self, name: Mention) -> None:
        self.analysis.mentions.append(name)

    def classify(self, name: Mention, broad: Mention) -> None:
        """Record that a mentioned name is a person, an organization or a place."""
        self.analysis.types.setdefault(name.name, broad)

    def shorten(self, short: str, full: Mention) -> None:
        """Record that the key `short` stands for `full` throughout this document, and nowhere else."""
        if short != full.name:
            self.analysis.mentions.append(full)
            self.analysis.aliases.setdefault(short, full.name)

    def state(
        self,
        kind: str,
        subject: Mention | None,
        predicate: Mention | None,
        target: Mention | Value | str,
        start: int,
        end: int,
    ) -> None:
        """Record a statement and mention its names. No subject means TOPIC; `start` and `end` bound the sentence."""
        mentions = self.analysis.mentions
        if subject:
            mentions.append(subject)
        if predicate:
            mentions.append(predicate)
        if isinstance(target, Mention):
            mentions.append(target)
            text = target.name
        else:
            text = target if isinstance(target, str) else target.encode()
        self.analysis.statements.append(
            Statement(
                kind,
                subject.name if subject else TOPIC,
                predicate.name if predicate else "",
                text,
                self.offset + start,
                self.offset + end,
            )
        )


Chunk = list[Passage]
"""Those of a chunk's passages that are in one language, in order."""


class Span(Struct, frozen=True, gc=False):
    """A run of a question's words that could be a name."""

    start: int
    end: int
    key: str


class Question(Struct, gc=False):
    """A question's search terms, as in an Analysis, and every span that could be a name."""

    terms: str
    spans: list[Span]
