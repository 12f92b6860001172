"""Finds whole proper names, and reads from a name's own words what it names."""

import re
from functools import lru_cache
from operator import itemgetter

from msgspec import Struct

from builder.language.analysis import TOPIC
from builder.language.english.capitals import note_capitals
from builder.language.english.chains import CHAIN, NameKind, cut
from builder.language.english.classes import ORGANIZATION, PERSON, PLACE, common
from builder.language.english.tokens import HEAD_SECTIONS, Line
from builder.language.evidence import MAX_NAME_LENGTH, Mention
from builder.language.keys import name_key
from builder.language.lexicon import is_common_noun, singular, singular_phrase, words

_PERSON = re.compile(
    r"(?:G[GI]*|I+|J)f*[GPQNT][GPf]*[RJ]?"  # Ann B. Lee
    r"|G+R?ot?[^H]+|G+R|G+tQ"  # Anne of Cleves, Henry VIII, Peter the Great
    r"|[GP][^Ho,]*(?:o[^,]*)?,[1Q]?N.*|N[GP]R?(?:o.*)?"  # John, 2nd Earl of Mar; Queen Anne
)
# What would make a title only the start of a longer name
_LONGER = re.compile(r"[PQGHRJK=]|f+[PQG]|,1?No|(?<=[GR])o[PQG]")
_NUMBERED = re.compile(r"Q|[PQ](?:[0RF]|I.?)")
"""The codes of "Figure 3" and "Exhibit A"."""
_LOOSE_MARK = re.compile(r"(?<=\w)(?: ?(?=-\w|['’]s\b|,)|(?=- \w))(.) ?(?<!, )")
"""The stray spaces of "Baden- Durlach" and "Macy 's"."""

COUNTRIES = frozenset(name_key(name, True) for name in words("names", "countries"))
STATES = frozenset(name_key(name, True) for name in words("names", "states"))
_PLACES = COUNTRIES | STATES | {name_key(name, True) for name in words("names", "cities")}
_NEVER_ALONE = words("names", "never alone")
_EVENTS = words("names", "events")
_LEADING = words("names", "leading")
_DOCUMENT_PARTS = words("names", "headings")
_FIXED = frozenset(name_key(phrase, True).rstrip("s") for phrase in words("nouns", "fixed"))
_HEADS = {
    word: (() if "," in section else (word.lower(),), {"org": ORGANIZATION, "pla": PLACE}.get(section[:3]))
    for section in HEAD_SECTIONS
    for word in words("names", section)
}


class Named(Struct, frozen=True, gc=False):
    """A name, and its broad class if its words show one."""

    name: Mention
    broad: Mention | None = None


class Title(Struct, frozen=True, gc=False):
    """The entity that a chunk's title names, and its tokens."""

    words: list[str]
    name: Mention


def mark_names(line: Line, title: Title | None) -> None:
    """Record each name under its first token, and overwrite it in the shape. A title is taken whole."""
    if title:
        _mark_title(line, title.words, title.name)
    if "Officer" in line.words or "Head" in line.words:
        _mark_chiefs(line)
    shape, codes = line.shape, list(line.shape)
    for chain in CHAIN.finditer(shape):
        origin = chain.start()
        for start, end, kind in cut(chain[0]):
            start, end = start + origin, end + origin
            if kind == "office":
                # "is the CEO of Acme" reads as "is the owner of Acme" does.
                line.words[start:end] = [word if word.isupper() else word.lower() for word in line.words[start:end]]
                codes[start:end] = "n".rjust(end - start, "j")
                continue
            is_determined = start and shape[start - 1] in "tqaY" and kind != "quoted"
            if is_determined and (found := _after_determiner(line, start, end)):
                start, name = found
            elif kind != "none" and (proper := _proper_name(line, start, end, kind)):
                name = proper
            else:
                continue
            line.names[start] = name
            codes[start:end] = "E".ljust(end - start, "=")
    line.shape = "".join(codes)


def _proper_name(line: Line, start: int, end: int, kind: NameKind) -> Mention | None:
    """The name that those words spell, if any. What they show of it goes to the analysis."""
    shape, analysis = line.shape, line.passage.analysis
    # "North" alone names nothing, nor does the field in "(Owner: Ann Lee)".
    is_one_word = end - start == 1 and kind != "quoted"
    if is_one_word and (line.words[start] in _NEVER_ALONE or shape[start - 1 : end + 1] == "(Q:"):
        return None
    named = entity(line.text(start, end), shape[start:end], kind)
    if not (name := named.name).name:
        return None
    if named.broad:
        analysis.types.setdefault(name.name, named.broad)
    if kind == "surname":
        analysis.surnames.append(name.name)
    elif shape[start] == "Q" and end - start > 1:
        note_capitals(line, start, end, name)
    return name


def _mark_chiefs(line: Line) -> None:
    """A Chief Financial Officer, or a Head of Sales, is an office however it is capitalised."""
    codes = list(line.shape)
    for start, word in enumerate(line.words):
        if word == "Chief" and line.words[start + 2 : start + 3] == ["Officer"] and codes[start + 1] == "Q":
            line.words[start : start + 3] = [part.lower() for part in line.words[start : start + 3]]
            codes[start : start + 3] = "jnn"
        elif word == "Head" and line.shape[start + 1 : start + 3] == "oQ" and start and codes[start - 1] in ",(tbp":
            line.words[start], codes[start] = "head", "n"
    line.shape = "".join(codes)


def _after_determiner(line: Line, start: int, end: int) -> tuple[int, Mention] | None:
    """Where the word in front changes what capitals mean: the name's start, and the name."""
    shape, before, word = line.shape, line.shape[start - 1], line.words[start]
    if before == "Y":
        is_event = line.words[end - 1] in _EVENTS and shape[start - 2 : start - 1] == "t"
        return (start - 1, entity(line.text(start - 1, end), shape[start - 1 : end], "name").name) if is_event else None
    if end - start == 1:
        # "the Company" points back at a name.
        noun = word.lower()
        is_noun = before != "a" and shape[start] in "QH" and is_common_noun(noun) and singular(noun) == noun
        return (start, anaphor(noun)) if is_noun else None
    # "A Heat Pump moves heat" is about a kind of thing, whatever its capitals.
    if before == "a" and not shape[start:end].strip("Q") and shape[end : end + 1] in tuple("bwyzm."):
        return start, common(singular_phrase(line.text(start, end).lower()))
    return None


def _mark_title(line: Line, title: list[str], name: Mention) -> None:
    first, size, tokens = title[0], len(title), line.words
    openers = (first, first.lower())
    if openers[0] not in tokens and openers[1] not in tokens:
        return
    shape, codes = line.shape, list(line.shape)
    for start in [position for position, token in enumerate(tokens) if token in openers]:
        end = start + size
        if tokens[start + 1 : end] != title[1:] or codes[start] == "=" or _LONGER.match(shape, end):
            continue
        # A first word is in lower case here either because it opens a sentence or because it is an ordinary word.
        is_ordinary = first != "The" and line.text(start, start + 1)[0] != first[0]
        if not is_ordinary and not (start and shape[start - 1] in "PQGHI"):
            line.names[start] = name
            codes[start:end] = "E".ljust(size, "=")
            note_capitals(line, start, end, name)
    line.shape = "".join(codes)


@lru_cache(maxsize=1 << 12)
def anaphor(noun: str) -> Mention:
    """A stand-in for the thing of that kind which the document is about, or has defined."""
    return Mention(TOPIC + noun, noun, "entity")


@lru_cache(maxsize=1 << 16)
def entity(spelling: str, codes: str, kind: NameKind) -> Named:
    """The entity of that spelling. Its key is empty if it names only a part of a document: "Figure 3"."""
    if not spelling.replace(" ", "").isalpha():
        spelling = _LOOSE_MARK.sub(itemgetter(1), spelling)
    spelling = " ".join(spelling.split())[:MAX_NAME_LENGTH]
    if len(codes) == 1 and len(spelling) > 2 and spelling[-1] == "s" and spelling[:-1].isupper() and spelling.isalpha():
        spelling = spelling[:-1]  # LLMs
    if codes[-1] == "I" and codes[-2:] != "II":
        spelling = spelling.rstrip(".")
    key = name_key(spelling, True)
    heads: tuple[str, ...] = ()
    broad = None
    if kind in ("name", "quoted") and len(codes) > 1 and key.rstrip("s") in _FIXED:
        return Named(common(singular_phrase(spelling.lower())))  # Third Party
    if kind == "name" and _is_document_part(spelling, codes):
        key = ""
    elif kind == "person" or (kind == "surname" and codes != "G"):
        broad = PERSON
    elif key in _PLACES:
        broad = PLACE
    elif kind == "quoted":
        pass
    elif codes[-1] == "K":
        broad = ORGANIZATION
    elif "H" in codes:
        heads, broad = _read_head(spelling.split(), codes)
    elif _PERSON.fullmatch(codes) or '"' in codes:
        broad = PERSON
    return Named(Mention(key, spelling, "entity", heads), broad)


def _is_document_part(spelling: str, codes: str) -> bool:
    """ "Figure 3", "Next Steps"."""
    if codes == "QQ":
        return spelling.lower().removesuffix("s") in _DOCUMENT_PARTS
    return bool(_NUMBERED.fullmatch(codes)) and spelling.partition(" ")[0].lower() in _DOCUMENT_PARTS


def _read_head(parts: list[str], codes: str) -> tuple[tuple[str, ...], Mention | None]:
    link = next((position for position, word in enumerate(parts) if word in ("of", "for")), len(parts))
    head = parts[link - 1]
    if head not in _HEADS and parts[0] in _LEADING and len(parts) == 2:
        head = parts[0]
    # Tom Lake may well be a person.
    return _HEADS.get(head, ((), None)) if codes not in ("GH", "GIH") else ((), None)
