"""What holds throughout one document: its subject, its names' broad classes and its short names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from builder.language.analysis import HEADED, NOT_A_PERSON, TOPIC, UNBOUND, Analysis
from builder.language.evidence import Mention
from builder.language.keys import name_key, qualified, unaccented

_PERSON = "person"
_PEOPLE = (_PERSON, "인물")
_ORGANIZATIONS = ("organization", "조직")
_COMPANY = re.compile(r"(\w{3,}) \w.* (?:Inc|Ltd|Co|Corp|LLC|PLC|GmbH)\.?")
_MODEL = re.compile(r"(?<![^ ])[A-Z]{1,4}-?\d{2,5}[A-Z]?(?![^ ])")
"""The X200 of "Aero X200"."""
_SUFFIXES = frozenset(["Jr.", "Sr.", "Jr", "Sr"])
_LONGEST_CHAIN = 4


class Document:
    """`names` maps each key that stands for another name here to that name."""

    __slots__ = ("headed", "kinds", "mentions", "names", "subject", "types")

    def __init__(self, document: str, analyses: Sequence[Analysis]) -> None:
        self.mentions: dict[str, Mention] = {}
        self.types: dict[str, Mention] = {}
        self.kinds: dict[str, set[str]] = {}
        aliases: dict[str, str] = {}
        # Backwards, so that what the document says first stands.
        for analysis in reversed(analyses):
            self.mentions.update({mention.name: mention for mention in reversed(analysis.mentions)})
            self.types.update(analysis.types)
            aliases.update(analysis.aliases)
        self.names = {short: self.mentions[full] for short, full in aliases.items() if full[0] not in UNBOUND}
        self.subject = self._find_subject(analyses[0])
        self._join_short_forms()
        for analysis in analyses:
            for surname in analysis.surnames:
                if surname not in self.names and not (self.subject and self.subject.name == surname):
                    self._rename(surname, replace(self.mentions[surname], name=qualified(surname, document)))
        self._follow_chains()
        self.subject = self.subject and self.names.get(self.subject.name, self.subject)
        self._note_kinds(analyses)
        self.headed = {it.name.name.partition("(")[0] for one in analyses for it in one.headings if it.name}

    def _find_subject(self, first: Analysis) -> Mention | None:
        """What the title names, or else the subject of the opening sentence."""
        opening = first.opening and self.names.get(first.opening.name, first.opening)
        heading = first.headings[0] if first.headings and first.headings[0].start <= len("# ") else None
        if heading is None or heading.name is None:
            if opening is None or opening.name[0] in UNBOUND:
                return None
            # Beside "heat pumps", an opening "The Heat Pump" is no name.
            kinds = (
                it for it in first.mentions if it.name == opening.name and it.kind == "class" and " " in it.spelling
            )
            return next(kinds, opening)
        title = heading.name
        if opening and opening.name.startswith(title.name + "("):
            return opening
        if title.name in self.names and title.kind == "entity":
            # Others cite the document by its title, even if its text calls that the second name.
            self._rename(self.names.pop(title.name).name, title)
        key, bracket, _ = title.name.partition("(")
        front, comma, region = title.spelling.partition(", ")
        # "Salem, Oregon" is one of the Salems. "Charles, Prince of Wales" is a whole name, which others cite in full.
        if comma and not bracket and opening and self._is_address(front, region, key, opening):
            title = replace(opening, name=qualified(name_key(front, True), region), spelling=front)
        if key != title.name:
            self._rename(key, title)
        if opening and opening.name != title.name and _is_same(opening, title):
            self._rename(opening.name, title)
        return title

    def _is_address(self, front: str, region: str, key: str, opening: Mention) -> bool:
        broad = self.types.get(opening.name)
        if opening.name not in (key, name_key(front, True)) or " of " in region:
            return False
        return broad is not None and broad.name == "place"

    def _rename(self, key: str, name: Mention) -> None:
        self.names[key] = name
        if key in self.types:
            self.types[name.name] = self.types[key]

    def _join_short_forms(self) -> None:
        """Part of a person's, company's or model's name, or a name without accents, if only one shortens to it."""
        fuller: dict[str, list[Mention]] = {}
        subject = self.subject
        for key, kind in self.types.items():
            if kind.name == _PERSON and (person := self.mentions.get(key)) and " " in person.spelling:
                for short in _short_forms(person.spelling):
                    fuller.setdefault(short, []).append(self.names.get(key, person))
            body = self.mentions.get(key) if kind.name in _ORGANIZATIONS else None
            if body and (company := _COMPANY.fullmatch(body.spelling)):
                fuller.setdefault(_key(company[1]), []).append(self.names.get(key, body))
        if (
            subject
            and subject.kind == "entity"
            and " " in subject.spelling
            and (model := _MODEL.search(subject.spelling))
        ):
            fuller.setdefault(_key(model[0]), []).append(subject)
        for key, name in self.mentions.items():
            if not key.isascii() and name.kind == "entity" and unaccented(key) != key:
                fuller.setdefault(unaccented(key), []).append(name)
        for short in fuller.keys() & self.mentions.keys() - self.names.keys():
            names, broad = fuller[short], self.types.get(short)
            if self.mentions[short].kind != "entity" or (subject and subject.name == short):
                continue
            if broad and broad.name != _PERSON and broad != self.types.get(names[0].name):
                continue
            if subject and any(name.name == subject.name for name in names):
                self.names[short] = subject
            elif all(name.name == names[0].name for name in names):
                self.names[short] = names[0]

    def _follow_chains(self) -> None:
        """An abbreviation may stand for a name that the title has since qualified. A circle stands for nothing."""
        names = self.names
        if any(name.name in names for name in names.values()):
            self.names = {}
            for short, name in names.items():
                for _ in range(_LONGEST_CHAIN):
                    name = names.get(name.name, name)
                if name.name not in names:
                    self.names[short] = name

    def _note_kinds(self, analyses: Sequence[Analysis]) -> None:
        names = self.names
        for analysis in analyses:
            for statement in analysis.statements:
                if statement.kind == "is_a":
                    subject, kind = statement.subject, self.mentions[statement.object]
                    subject = names[subject].name if subject in names else subject
                    self.kinds.setdefault(subject, set()).update((kind.name, *kind.heads))

    def look_up(self, key: str, topic: Mention | None) -> Mention | None:
        """What a name that points back stands for, in a section about `topic`."""
        if name := self.names.get(key):
            return name
        if topic is None or key[0] != TOPIC:
            return None
        wanted, broad = key[1:], self.types.get(topic.name)
        if key == HEADED.name:
            fits = topic.kind == "entity" and topic.name.partition("(")[0] in self.headed
            fits = fits and (broad is None or broad.name != "법령")  # A statute lists the figures of other things.
        elif wanted == NOT_A_PERSON:
            fits = broad is None or broad.name != _PERSON
        elif wanted == _PERSON:
            fits = broad.name in _PEOPLE if broad else topic.kind == "entity" and not topic.heads
        else:
            fits = wanted in ("", topic.name.partition("(")[0], *topic.heads) or wanted in self.kinds.get(
                topic.name, ()
            )
            fits = fits or (wanted == "company" and broad is not None and broad.name in _ORGANIZATIONS)
        return topic if fits else None


def _is_same(opening: Mention, title: Mention) -> bool:
    """Whether the opening sentence's subject is the title in other words."""
    if opening.name.partition("(")[0] == title.name.partition("(")[0]:
        return True
    if opening.kind != "entity" or title.kind != "entity":
        return False
    ours, theirs = (name.spelling.replace(",", " ").split() for name in (opening, title))
    if theirs[: len(ours)] == ours != theirs:
        # "Anne" for "Anne of Cleves" and "Bellas Artes" for "Bellas Artes station", not "Acme" for "Acme Report".
        return theirs[len(ours)].islower() or title.spelling.startswith(opening.spelling + ",")
    numbers = [{word for word in words if word.isdigit() or not word.strip("IVX")} for words in (ours, theirs)]
    if all(numbers) and numbers[0].isdisjoint(numbers[1]):
        return False
    if len(theirs) == 1:
        return theirs[0] in (ours[0], ours[-1])
    # "Frank Wright Tuttle" for "Frank Tuttle".
    shared = {word for word in ours if word[0].isupper() and word != "The"}.intersection(theirs)
    # "Maximilian George" for "Max George".
    if ours[-1] == theirs[-1] and len(theirs[0]) > 2 and ours[0].startswith(theirs[0]) and ours[0] != "The":
        return True
    return len(shared) > 1 and (ours[0] == theirs[0] or ours[-1] == theirs[-1] or set(theirs) <= set(ours))


def _short_forms(spelling: str) -> set[str]:
    words = [word for word in spelling.partition(",")[0].partition(" of ")[0].split() if word not in _SUFFIXES]
    if not words:
        return set()
    forms = {words[0], words[-1], " ".join(words[-2:]), f"{words[0]} {words[-1]}"} - {spelling}
    return set(map(_key, forms))


@lru_cache(maxsize=1 << 14)
def _key(spelling: str) -> str:
    return name_key(spelling, True)
