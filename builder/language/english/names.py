"""Finds whole proper names, and reads from a name's own words what it names."""

import re
from functools import lru_cache

from builder.language.analysis import TOPIC
from builder.language.english.classes import ORGANIZATION, PERSON, PLACE, common
from builder.language.english.tokens import HEAD_SECTIONS, Line
from builder.language.evidence import MAX_NAME_LENGTH, Mention
from builder.language.keys import name_key
from builder.language.lexicon import is_common_noun, singular, singular_phrase, words

_WORD = "[PQFGDTNHKIJRM]"
_LINK = r"[op]t?|[c'4at]|,[1Q]?(?=[NK])"
_NICKNAME = r'(?<=[GPI])"[PQG]{1,2}"(?=[PQG])'
# In quotation marks a name is in title case, unless a noun announces it: the film "La dolce vita".
_ANNOUNCED = r'(?<=[nx]")[PQFG][^".?=E]{0,7}?'
_TITLE_CASE = r"[PQFGDTNHIJRM0Y][A-Z0-9@=atopcfb4|&,:'.?-]{0,14}?(?<![a-z4|])"
_QUOTED = rf"(?:{_ANNOUNCED}|{_TITLE_CASE})(?<![&,:-])"
CHAIN = re.compile(
    rf'"(?P<quoted>{_QUOTED})[,.]?"'
    rf"|(?:1(?=[QHTN]))?{_WORD}(?:(?:f{{1,2}}|&|{_LINK}|{_NICKNAME})?{_WORD}){{0,20}}+(?:0(?![-0nsxzyj%2]))?"
)
"""Capitalised words and the small words between them. `cut` decides where the names in it part."""
_PARTS = re.compile(r"([op]t?|[c'4at]|,[1Q]?(?=N))")
_TITLED = re.compile(
    r"(?P<before>.*?)Q{0,2}(?:(?P<honorific>[TN]*T)(?=[GPIJQ])|[TN]*N(?=[GPI][^,]|G$))(?P<name>[^HKo4]*(?:o.*)?)"
)
_PERSON = re.compile(
    r"(?:G[GI]*|I+|J)f*[GPQNT][GPf]*[RJ]?"  # Ann B. Lee
    r"|G+R?ot?[^H]+|G+R|G+tQ"  # Anne of Cleves, Henry VIII, Peter the Great
    r"|[GP][^Ho,]*(?:o[^,]*)?,[1Q]?N.*|N[GP]R?(?:o.*)?"  # John, 2nd Earl of Mar; Queen Anne
)
_OFFICE = re.compile(r"Q?T+|N")
_NO_NAME = re.compile(r"[FMIRKTN1]+0?|[QD]?[TN]+|H")
_LOOSE_MARK = re.compile(r"(?<=\w)(?: ?(?=-\w|['’]s\b|,)|(?=- \w))(.) ?(?<!, )")
"""The stray spaces of "Baden- Durlach" and "Macy 's"."""

COUNTRIES = frozenset(name_key(name, True) for name in words("names", "countries"))
STATES = frozenset(name_key(name, True) for name in words("names", "states"))
_PLACES = COUNTRIES | STATES | {name_key(name, True) for name in words("names", "cities")}
_NEVER_ALONE = words("names", "never alone")
_EVENTS = words("names", "events")
_LEADING = words("names", "leading")
_DOCUMENT_PARTS = words("names", "headings")
_HEADS = {
    word: (() if "," in section else (word.lower(),), {"org": ORGANIZATION, "pla": PLACE}.get(section[:3]))
    for section in HEAD_SECTIONS
    for word in words("names", section)
}


def mark_names(line: Line, title: tuple[list[str], Mention] | None) -> None:
    """Record each name under its first token, and overwrite it in the shape. A title is taken whole."""
    if title:
        _mark_title(line, *title)
    shape, analysis = line.shape, line.passage.analysis
    codes = list(shape)
    for chain in CHAIN.finditer(shape):
        origin, quoted = chain.start(), chain["quoted"]
        for start, end, kind in ((1, len(quoted) + 1, "quoted"),) if quoted else cut(chain[0]):
            start, end = start + origin, end + origin
            before = shape[start - 1] if start else "."
            if kind == "office":
                # "is the CEO of Acme" reads as "is the owner of Acme" does.
                line.words[start:end] = [word if word.isupper() else word.lower() for word in line.words[start:end]]
                codes[start:end] = "n".rjust(end - start, "j")
                continue
            if before in "tqaY" and kind != "quoted" and (found := _after_determiner(line, start, end)):
                start, name, broad = *found, None
            elif kind == "none" or (end - start == 1 and not quoted and line.words[start] in _NEVER_ALONE):
                continue
            else:
                name, broad = entity(line.text(start, end), shape[start:end], kind)
            if name.name:
                line.names[start] = name
                codes[start:end] = "E".ljust(end - start, "=")
                if broad:
                    analysis.types.setdefault(name.name, broad)
                if kind == "surname":
                    analysis.surnames.append(name.name)
    line.shape = "".join(codes)


def _after_determiner(line: Line, start: int, end: int) -> tuple[int, Mention] | None:
    """Where the word in front changes what capitals mean: the name's start, and the name."""
    shape, before, word = line.shape, line.shape[start - 1], line.words[start]
    if before == "Y":
        is_event = line.words[end - 1] in _EVENTS and shape[start - 2 : start - 1] == "t"
        return (start - 1, entity(line.text(start - 1, end), shape[start - 1 : end], "name")[0]) if is_event else None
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
    openers = (first, first.lower()) if size > 1 else (first,)
    if openers[0] not in tokens and openers[-1] not in tokens:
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
    line.shape = "".join(codes)


_LONGER = re.compile(r"[PQGHRJK=]|f+[PQG]|,1?No|(?<=[GR])o[PQG]")


@lru_cache(maxsize=1 << 12)
def anaphor(noun: str) -> Mention:
    """A stand-in for the thing of that kind which the document is about, or has defined."""
    return Mention(TOPIC + noun, noun, "entity")


@lru_cache(maxsize=1 << 14)
def cut(chain: str) -> tuple[tuple[int, int, str], ...]:
    """The names in a chain of capitalised words and small words, from its codes alone: start, end and kind."""
    parts = _PARTS.split(chain)
    found: list[tuple[int, int, str]] = []
    start, end = 0, len(parts[0])
    for link, right in zip(parts[1::2], parts[2::2], strict=True):
        if not _joins(chain[start:end], link, right):
            found += _untitled(chain, start, end)
            start = end + len(link)
        end += len(link) + len(right)
    return (*found, *_untitled(chain, start, end))


def _joins(left: str, link: str, right: str) -> bool:
    """Whether the small word `link` lies inside a name."""
    last = _PARTS.split(left)[-1]
    if link == "c":
        # "Food and Drug Administration", "Department of Health and Human Services".
        inside = right[-1] == "H" if left == last else "H" in left and "H" not in right
        if "No" in left and "c" not in left:
            return right == "P"  # Prince of Waldeck and Pyrmont
        return inside and last in ("Q", "PQ") and right[0] == "Q" and "c" not in left
    if link == "'":
        owner = last[0] == "J" or (last[-1] in "QN" and last[0] != "G")
        return owner and right[0] in "HQ" and right[-1] in "HQ"
    if link == "4":
        return last[-1] == "H" and right[0] in "QD"
    if link[0] == ",":
        return right[0] == "N" and left[0] in "GPNT" and "," not in left and bool(left.strip("NT"))
    if link[0] == "o":
        return _joins_of(left, last, link, right)
    # "Gone with the Wind", "Peter the Great".
    return not right.strip("Q") and (not last.strip("QF") or (link == "t" and right == "Q" and last[-1] in "GP"))


def _joins_of(left: str, last: str, link: str, right: str) -> bool:
    if right[0] in "NT" and len(right) > 1:
        return False
    if last[-1] == "N":
        return "H" not in right and "K" not in right
    if last[-1] in "HR":
        return "o" not in left or last == "H"
    if "o" in left or last[-1] in "TDKJ0F" or "H" in right[1:]:
        return False
    if last[-1] == "Q":
        return last[0] not in "GI" and (right != "H" or last == "Q")
    # "Anne of Cleves", but "Ann Lee of Acme".
    return link == "o" and "H" not in right and (last == "P" or not last.strip("G") or last[0] == "N")


def _untitled(chain: str, start: int, end: int) -> list[tuple[int, int, str]]:
    """Parts "French President Charles de Gaulle" into French and Charles de Gaulle."""
    codes = chain[start:end]
    if _OFFICE.fullmatch(codes):
        return [(start, end, "office")]
    if codes == "G":
        return [(start, end, "surname")]
    if _NO_NAME.fullmatch(codes):
        return [(start, end, "none")]
    if codes[:2] == "DG" and "H" not in codes and len(codes) > 2:
        return [(start, start + 1, "name"), *_untitled(chain, start + 1, end)]
    titled = _TITLED.fullmatch(codes)
    if not titled or "," in titled["before"] or titled["before"][-1:] in ("G", "I"):
        return [(start, end, "name")]
    kind = "person" if len(titled["name"]) > 1 else "surname" if titled["honorific"] else "name"
    if kind == "name":
        return [(start, end, "name")]
    before = titled["before"].rstrip("ot")
    return [
        *(_untitled(chain, start, start + len(before)) if before else ()),
        (start + titled.start("name"), end, kind),
    ]


@lru_cache(maxsize=1 << 16)
def entity(spelling: str, codes: str, kind: str) -> tuple[Mention, Mention | None]:
    """The entity of that spelling, and its broad class if its words show one."""
    spelling = " ".join(_LOOSE_MARK.sub(r"\1", spelling).split())[:MAX_NAME_LENGTH]
    if len(codes) == 1 and len(spelling) > 2 and spelling[-1] == "s" and spelling[:-1].isupper() and spelling.isalpha():
        spelling = spelling[:-1]  # LLMs
    if codes[-1] == "I" and codes[-2:] != "II":
        spelling = spelling.rstrip(".")
    key = name_key(spelling, True)
    heads: tuple[str, ...] = ()
    broad = None
    if kind == "name" and codes in ("Q", "Q0", "QR", "QI") and spelling.partition(" ")[0].lower() in _DOCUMENT_PARTS:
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
    return Mention(key, spelling, "entity", heads), broad


def _read_head(parts: list[str], codes: str) -> tuple[tuple[str, ...], Mention | None]:
    link = next((position for position, word in enumerate(parts) if word in ("of", "for")), len(parts))
    head = parts[link - 1]
    if head not in _HEADS and parts[0] in _LEADING and len(parts) == 2:
        head = parts[0]
    # Tom Lake may well be a person.
    return _HEADS.get(head, ((), None)) if codes not in ("GH", "GIH") else ((), None)
