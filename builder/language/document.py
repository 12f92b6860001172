"""What holds throughout one document: its subject, its names' broad classes and its short names."""

from collections.abc import Sequence

from msgspec.structs import replace

from builder.language.analysis import HEADED, NOT_A_PERSON, TOPIC, UNBOUND, Analysis
from builder.language.broad import ENGLISH, LAW, ORGANIZATIONS, PEOPLE
from builder.language.evidence import Mention
from builder.language.keys import name_key, qualified, unaccented, unqualified
from builder.language.short_forms import is_same, model_key, short_keys

_LONGEST_CHAIN = 4
_PRODUCT = frozenset(["product", "unit", "device", "machine", "appliance"])
"""What a manual calls the model that it is about."""


class Document:
    """By key: `mentions` holds each name's first mention, `types` its broad class, `kinds` the classes that the text
    puts it under, and `names` the other name that it stands for here. `headed` holds the keys that headings name.
    """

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
        self._lower_capitals(analyses)
        self.subject = self.subject and self.names.get(self.subject.name, self.subject)
        self._note_kinds(analyses)
        self.headed = {unqualified(it.name.name) for one in analyses for it in one.headings if it.name}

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
        if opening and opening.name != title.name and is_same(opening, title):
            self._rename(opening.name, title)
        return title

    def _is_address(self, front: str, region: str, key: str, opening: Mention) -> bool:
        is_place = self.types.get(opening.name) == ENGLISH.place
        return is_place and opening.name in (key, name_key(front, True)) and " of " not in region

    def _rename(self, key: str, name: Mention) -> None:
        self.names[key] = name
        if key in self.types:
            self.types[name.name] = self.types[key]

    def _lower_capitals(self, analyses: Sequence[Analysis]) -> None:
        """ "Heat Pumps" are a kind of thing if some line suggests it, and nothing in the document shows a name."""
        hints = [hint for analysis in analyses for hint in analysis.capitalised.items()]
        proper = {key for key, kind in hints if kind is None}
        lowered = {key: kind for key, kind in hints if kind and key not in proper and key not in self.types}
        if lowered:
            self.names = lowered | {short: lowered.get(name.name, name) for short, name in self.names.items()}

    def _fuller_names(self) -> dict[str, list[Mention]]:
        """The names that each key could be short for, or could be without their accents."""
        fuller: dict[str, list[Mention]] = {}
        for key, broad in self.types.items():
            if name := self.mentions.get(key):
                for short in short_keys(name.spelling, broad):
                    fuller.setdefault(short, []).append(self.names.get(key, name))
        if self.subject and (model := model_key(self.subject)):
            fuller.setdefault(model, []).append(self.subject)
        for key, name in self.mentions.items():
            if not key.isascii() and name.kind == "entity" and unaccented(key) != key:
                fuller.setdefault(unaccented(key), []).append(name)
        return fuller

    def _join_short_forms(self) -> None:
        """A short form joins the document's subject if it can, or else the only name that shortens to it."""
        fuller, subject = self._fuller_names(), self.subject
        for short in fuller.keys() & self.mentions.keys() - self.names.keys():
            names, broad = fuller[short], self.types.get(short)
            if self.mentions[short].kind != "entity" or (subject and subject.name == short):
                continue
            if broad not in (None, ENGLISH.person, self.types.get(names[0].name)):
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
        return topic if topic and key[0] == TOPIC and self._fits(key, topic) else None

    def _fits(self, key: str, topic: Mention) -> bool:
        wanted, broad = key[1:], self.types.get(topic.name)
        if key == HEADED.name:
            # A statute lists the figures of other things.
            return topic.kind == "entity" and unqualified(topic.name) in self.headed and broad != LAW
        if wanted == NOT_A_PERSON:
            return broad != ENGLISH.person
        if wanted == ENGLISH.person.name:
            return broad in PEOPLE if broad else topic.kind == "entity" and not topic.heads
        if wanted == "company" and broad in ORGANIZATIONS:
            return True
        if wanted in _PRODUCT and model_key(topic):
            return True
        return wanted in ("", unqualified(topic.name), *topic.heads, *self.kinds.get(topic.name, ()))
