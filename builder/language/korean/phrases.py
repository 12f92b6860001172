"""A phrase, cut from its sentence after a particle, read into the units that the sentence patterns match.

Phrases repeat far more than sentences do, so remembering their readings spares Kiwi more than half of a long text.
"""

import re
from functools import lru_cache

from msgspec import Struct

from builder.language.broad import LAW
from builder.language.evidence import Mention
from builder.language.korean import words
from builder.language.korean.morphemes import morphemes
from builder.language.korean.names import whole
from builder.language.korean.reader import Reader
from builder.language.korean.units import SIGN, Unit, Word

_MAX_PHRASE = 200
_TITLE = r"[「『《〈][^「」『』《》〈〉]{1,120}[」』》〉]"
_REFERENCE = r"제\d{1,4}[조항호장절편관](?:의\d{1,3})?"
_PARTICLE = "[의에를을와과은는이가]|부터|까지|[^가-힣]|$"
_POINTER = rf"(?:(?:(?:다음 )?각|같은) [조항호목]|[가나다라마바사아자차카타파하]목)(?={_PARTICLE})"
_PARTY = "[갑을](?=(?:[은이을의과]|에게)(?: |$))"
_SET_APART = re.compile(rf"({_TITLE}|(?:{_REFERENCE})+(?:[가-하]목)?|{_POINTER}|{_PARTY})([가-힣]{{0,6}})")
_TITLED = re.compile(rf"({_TITLE}[가-힣]{{0,6}})")
_DOSE = re.compile(rf"\S.{{0,{_MAX_PHRASE}}}(?= |$)|\S{{1,{_MAX_PHRASE}}}")
_REFERENCES = re.compile(_REFERENCE)
# Kiwi needs the word before a bound noun (수, 것, 자), a title or 대한 to read it, so no cut falls there.
_CUT = re.compile(
    r"(?:(?<=[가-힣][을를에는은의])(?<!같은)|(?<=,)"
    r"|(?<=으로|하여|에서|에게|따라|따른|관한|대한|하고|거나|또는)|(?<= 및)) +"
    r"(?![수것자때바등데장씨전](?:[은는이가을를에의로도와과만]|에게|에는)?(?![가-힣])|아니|않|대한 |준하)"
    r"|(?<=[^ ])(?: +|(?<=·))(?=제\d|각 [호목]|같은 [조항호목])"
)
_NOISE = re.compile(r"[^\S ]|[ㄱ-ㅣ\u1100-\u11ff]")
_DOTS = re.compile("[ㆍ\u119e・]")


class Phrase(Struct, frozen=True, gc=False):
    """What a phrase holds. `codes` has one letter a unit."""

    units: tuple[Unit, ...]
    codes: str
    named: tuple[Unit, ...]
    terms: tuple[str, ...]


def plain(text: str) -> str:
    """The text with one kind of middle dot and of space, and spaces for lone jamo (ㅋㅋ). Offsets stay as they are."""
    return _NOISE.sub(" ", _DOTS.sub("·", text))


def phrases(text: str) -> list[Phrase]:
    """The readings of a text's phrases, in order."""
    # The split keeps each title, with its particle, at an odd position.
    stretches = enumerate(_TITLED.split(plain(text)))
    pieces = [
        piece
        for position, stretch in stretches
        for piece in ([stretch] if position % 2 else _CUT.split(stretch.strip()))
    ]
    return [_read(part) for piece in pieces if piece for part in _short(piece)]


def search_terms(text: str) -> list[str]:
    return [term for phrase in phrases(text) for term in phrase.terms]


def units_of(text: str) -> list[Unit]:
    return [unit for phrase in phrases(text) for unit in phrase.units]


def _short(piece: str) -> list[str]:
    """Kiwi's time and memory on unspaced text are safe only in small doses."""
    return [piece] if len(piece) <= _MAX_PHRASE else _DOSE.findall(piece)


def noun_words(text: str) -> list[Word]:
    """Every word of a text that is one name, whatever Kiwi takes its morphemes for."""
    found: list[Word] = []
    reached = -1
    for it in morphemes(text):
        part = text[max(it.start, reached) : it.end]
        if it.start > reached:
            found.append(Word(part, ((part, it.tag),)))
        elif part:
            found[-1] = Word(found[-1].text + part, (*found[-1].parts, (part, it.tag)))
        reached = max(reached, it.end)
    return found


@lru_cache(maxsize=1 << 17)
def _read(text: str) -> Phrase:
    units: list[Unit] = []
    terms: list[str] = []
    while match := _SET_APART.match(text):
        _set_apart(match[1], match[2], units, terms)
        text = text[match.end() :].lstrip()
    if text:
        Reader(text, units, terms).read()
    return Phrase(
        tuple(units),
        "".join([unit.code for unit in units]),
        tuple([unit for unit in units if unit.name and not unit.faint]),
        tuple(terms),
    )


def _set_apart(text: str, tail: str, units: list[Unit], terms: list[str]) -> None:
    """A title in brackets, or a reference such as 제3조제1항, and its particles."""
    if text in ("갑", "을"):  # A party to a contract, who is no one until the document says who.
        units.append(Unit("E", text, Mention("?" + text, text, "entity")))
    elif text[0] not in "「『《〈":
        units.append(Unit("n", text))
        terms += _REFERENCES.findall(text)
    else:
        title = text[1:-1].strip()
        name = whole(title, (), "entity")
        units.append(Unit("E", title, name, LAW if title.endswith(words.LAW_ENDINGS) else None) if name.name else SIGN)
        terms += search_terms(title)
    if tail:
        # Any noun will do to carry the particles, if it ends as they require.
        units += _read(("나무" if tail[0] in "는가를와로라란다였" else "책상") + tail).units[1:]
