"""One sentence, and the ways in which it records what it says."""

from msgspec.structs import replace

from builder.language.analysis import MAX_DEFINITION_LENGTH, NOT_A_PERSON, TOPIC
from builder.language.broad import OTHER
from builder.language.english.classes import PERSON, PLACE
from builder.language.english.names import anaphor
from builder.language.english.tokens import CODES, Line
from builder.language.evidence import Mention, Value
from builder.language.keys import predicate, qualified, unqualified
from builder.language.lexicon import is_common_noun, tags, words
from builder.language.values import parse_value
from builder.language.wordlists import pairs

NAME = r'"?E=*+"?'
PHRASE = r"[jn]{0,5}[ns]"
BRACKET = r"(?:\([^()]{0,60}+(?:\([^()]{0,20}+\)[^()]{0,40}+){0,2}\))"

_SAME = pairs(words("verbs", "same"))
_INVERSE = pairs(words("verbs", "inverse"))
_RANGES = dict.fromkeys(words("verbs", "to a person"), PERSON) | dict.fromkeys(words("verbs", "to a place"), PLACE)
_WORKS = words("nouns", "works")
_METACLASSES = words("nouns", "metaclasses")
_OF_A_PERSON = words("verbs", "of a person")


def _property(spelling: str) -> Mention:
    return predicate(_SAME.get(spelling, spelling))


def _is_ordinary(title: str) -> bool:
    """Whether a title could as well be a class."""
    parts = title.lower().rstrip("!?").split() or [""]
    return (
        len(parts) < 3
        and is_common_noun(parts[-1])
        and all(part in tags() and CODES[part] in "nxszj" for part in parts)
    )


class Discourse:
    """What a passage's pronouns and definite nouns can point back at."""

    __slots__ = ("gender", "kinds", "person", "thing")

    def __init__(self) -> None:
        self.person: Mention | None = anaphor(PERSON.name)
        self.thing: Mention | None = anaphor(NOT_A_PERSON)
        self.gender = ""
        self.kinds: dict[str, Mention] = {}

    def he_or_she(self, word: str) -> Mention | None:
        """The person in focus, unless the passage has been calling them by the other pronoun."""
        gender = "she" if word in ("she", "her") else "he"
        self.gender = self.gender or gender
        return self.person if gender == self.gender else None


class Sentence:
    __slots__ = ("discourse", "end", "line", "span", "start", "subject", "types", "verb")

    def __init__(self, line: Line, start: int, end: int, discourse: Discourse) -> None:
        self.line, self.start, self.end, self.discourse = line, start, end, discourse
        self.span = line.offsets(start, end)
        self.types = line.passage.analysis.types
        self.subject: Mention | None = None
        self.verb = start
        """Where the subject's first verb stands, once the subject is known."""

    def state(self, kind: str, subject: Mention, link: Mention | None, target: Mention | Value | str) -> None:
        self.line.passage.state(kind, subject, link, target, *self.span)

    def is_a(self, subject: Mention, kind: Mention, quoted: bool = False) -> None:
        head = kind.spelling.rpartition(" ")[2]
        if subject.name == kind.name or (subject.kind == "class" and head in _METACLASSES):
            return
        self.state("is_a", subject, None, kind)
        # The film "Comedy" is a namesake of the class of comedies, and must not merge with it.
        is_work = (quoted or head in _WORKS) and subject.kind == "entity" and subject.name[0] != TOPIC
        if is_work and _is_ordinary(subject.spelling):
            work = replace(subject, name=qualified(unqualified(subject.name), head))
            self.line.passage.shorten(subject.name, work)
            self.types[work.name] = OTHER

    def relate(self, subject: Mention, spelling: str, target: Mention) -> None:
        # "Ann Lee wrote poems" stays as it is: not every poem is written by her.
        if spelling in _INVERSE and subject.kind == target.kind == "entity":
            subject, spelling, target = target, _INVERSE[spelling], subject
        link = _property(spelling)
        self.line.passage.state("relation", subject, link, target, *self.span)
        if link.spelling in _RANGES and target.kind == "entity":
            self.types.setdefault(target.name, _RANGES[link.spelling])
        if link.spelling in _OF_A_PERSON and subject.kind == "entity":
            self.types.setdefault(subject.name, PERSON)

    def measure(self, subject: Mention, spelling: str, start: int, end: int) -> bool:
        """Record the date or amount that those tokens spell, if they spell one."""
        text, after_verb = self.line.text(start, end), " " in spelling
        value = Value("gYear", text) if self.line.shape[start] == "Y" and after_verb else parse_value(text)
        if value is None or (value.datatype in ("integer", "decimal") and after_verb and not value.unit):
            return False
        # "born in 1901" and "born on 3 May 1901" are one property, and not the one of "born in Oslo".
        if not value.unit and spelling.endswith(" in"):
            spelling = spelling.removesuffix("in") + "on"
        self.state("value", subject, _property(spelling), value)
        return True

    def define(self, subject: Mention) -> None:
        self.state("definition", subject, None, self.line.text(self.start, self.end)[:MAX_DEFINITION_LENGTH])
