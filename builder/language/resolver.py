"""Resolve: one document's analyses to its evidence, with titles, headings and short names applied."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from builder.language.analysis import TOPIC, UNBOUND, Analysis, Heading
from builder.language.broad import ENGLISH, OTHER
from builder.language.document import Document
from builder.language.evidence import Evidence, Mention, Statement

_BROAD_CLASSES = frozenset([ENGLISH.person.name, ENGLISH.organization.name, ENGLISH.place.name])
_NAMES_A_NODE = frozenset(["is_a", "alias", "relation"])
"""Kinds of statement whose object is a name."""


def resolve(document: str, analyses: Sequence[Analysis]) -> list[Evidence]:
    """One Evidence a chunk, in order. `document` is its id, which keeps its bare surnames apart from others'."""
    if not analyses:
        return []
    whole = Document(document, analyses)
    sections: list[Heading] = []
    evidence = [_Chunk(whole, sections, analysis).evidence() for analysis in analyses]
    _add_full_name(whole, analyses[0], evidence[0])
    return evidence


def _add_full_name(document: Document, analysis: Analysis, evidence: Evidence) -> None:
    """Lets other documents reach "Frank Tuttle" as "Frank Wright Tuttle", the name that its first sentence gives."""
    opening, title = analysis.opening, document.subject
    if not opening or not title or document.names.get(opening.name) is not title:
        return
    said = next((it for it in analysis.statements if it.subject == opening.name), None)
    known = any(it.kind == "alias" and it.subject == opening.name for it in evidence.statements)
    if said and not known and opening.spelling.count(" ") > max(title.spelling.count(" "), 1):
        evidence.mentions[:] = [*(it for it in evidence.mentions if it.spelling != opening.spelling), opening]
        evidence.statements.append(Statement("alias", opening.name, "", title.name, said.start, said.end))


class _Chunk:
    """Builds one chunk's evidence, and moves `sections`, the headings in force, past the chunk."""

    __slots__ = ("about", "analysis", "document", "mentions", "spelled", "starts", "topics")

    def __init__(self, document: Document, sections: list[Heading], analysis: Analysis) -> None:
        self.document, self.analysis = document, analysis
        self.mentions: dict[str, Mention] = {}
        self.spelled: dict[str, str] = {}
        self.about: dict[str, Mention] = {document.subject.name: document.subject} if document.subject else {}
        self.starts: list[int] = []
        self.topics: list[Mention | None] = []
        headings = analysis.headings
        if not headings or headings[0].start > headings[0].level + 1:
            self._enter(sections, 0)
        for heading in headings:
            while sections and sections[-1].level >= heading.level:
                sections.pop()
            sections.append(heading)
            self._enter(sections, heading.start)

    def _enter(self, sections: list[Heading], start: int) -> None:
        """The topic is the nearest heading that names a thing: "Maintenance" does not displace "Acme X200"."""
        document = self.document
        names = [document.names.get(it.name.name, it.name) for it in sections if it.name]
        names = [name for name in names if name.name[0] not in UNBOUND]
        self.about.update({name.name: name for name in names[-1:]})
        topic = document.subject or (names[-1] if names else None)
        self.starts.append(start)
        self.topics.append(next((name for name in reversed(names) if name.kind == "entity"), topic))

    def evidence(self) -> Evidence:
        names, mentions = self.document.names, self.mentions
        for mention in self.analysis.mentions:
            key = mention.name
            if key in names:
                name = mentions.setdefault(names[key].name, names[key])
                if mention.kind == "entity" and key[0] not in UNBOUND and mention.spelling != name.spelling:
                    self.spelled[key] = mention.spelling
            elif key[0] in UNBOUND:
                continue
            elif mention.kind == "class" and " " in mention.spelling:
                # Beside "heat pump", "Heat Pump" is no name.
                name = mentions[key] = mention
            else:
                name = mentions.setdefault(key, mention)
            if mention.role == "about":
                self.about[name.name] = name
        statements = self._statements()
        mentions.update(self.about)
        return Evidence(self._votes(statements), statements)

    def _statements(self) -> list[Statement]:
        names, found = self.document.names, {}
        for it in self.analysis.statements:
            subject, target = it.subject, it.object
            if it.kind == "alias" and subject[0] not in UNBOUND:
                if target in names and names[target].name == subject:
                    subject, target = target, subject
                # Other documents know the short name by its own key.
                self.mentions.setdefault(subject, self.document.mentions[subject])
            elif subject in names or subject[0] in UNBOUND:
                subject = self._bind(subject, it.start) or self._kind_meant(it)
            if it.kind in _NAMES_A_NODE:
                if target[0] in UNBOUND or (target in names and it.kind != "is_a"):
                    target = self._bind(target, it.start)
                elif target in names:
                    self.mentions.setdefault(target, self.document.mentions[target])
                if target == subject:
                    continue
            key = (it.kind, subject, it.predicate, target)
            if subject and target and key not in found:
                found[key] = it if subject is it.subject and target is it.object else Statement(*key, it.start, it.end)
        return [*found.values(), *self._declarations(list(found.values()))]

    def _bind(self, key: str, position: int) -> str:
        name = self.document.look_up(key, self.topics[max(bisect_right(self.starts, position) - 1, 0)])
        return self.mentions.setdefault(name.name, name).name if name else ""

    def _kind_meant(self, statement: Statement) -> str:
        """ "The compressor feeds the condenser", where no compressor has been named, speaks of compressors."""
        subject, known = self.document.subject, self.document.mentions
        kind, target = self.mentions.get(statement.subject.removeprefix(TOPIC)), known.get(statement.object)
        if not kind or not target or kind.kind != "class" or target.kind != "class" or set(kind.heads) & _BROAD_CLASSES:
            return ""
        return "" if subject and subject.kind == "entity" and statement.kind == "is_a" else kind.name

    def _declarations(self, statements: list[Statement]) -> list[Statement]:
        """ "person, born in, place", from each relation between two names of a known broad class."""
        types, found = self.document.types, {}
        for it in statements:
            if it.kind == "relation" and it.subject in types and it.object in types:
                key = (types[it.subject].name, it.predicate, types[it.object].name)
                if key[0] and key[2] and key not in found:
                    found[key] = Statement("declaration", *key, it.start, it.end)
        return list(found.values())

    def _votes(self, statements: list[Statement]) -> list[Mention]:
        """The mentions, each entity with its broad class as its last head; their short spellings; those classes."""
        types, votes, implied = self.document.types, {}, {}
        used = {it.predicate for it in statements}
        for key, name in self.mentions.items():
            if name.kind == "property" and key not in used:
                continue
            broad = types.get(key)
            heads = _typed_heads(name, broad) if broad else name.heads
            role = "about" if key in self.about else name.role
            unchanged = heads is name.heads and role == name.role
            votes[key] = name if unchanged else Mention(key, name.spelling, name.kind, heads, role)
            if broad and broad.name:
                implied[broad.name] = broad
        short = [
            replace(votes[self.document.names[key].name], spelling=spelling, role="named")
            for key, spelling in self.spelled.items()
            if key not in votes
        ]
        return [*votes.values(), *dict.fromkeys(short), *(broad for key, broad in implied.items() if key not in votes)]


def _typed_heads(name: Mention, broad: Mention) -> tuple[str, ...]:
    """What the text says outranks the name's last word: Tom Lake is no lake, nor is the song "Moon River" a river."""
    if name.kind != "entity" or broad.name in name.heads:
        return name.heads
    if broad == OTHER:
        return ()
    return (broad.name,) if broad == ENGLISH.person else (*name.heads, broad.name)
