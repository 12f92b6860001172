"""From a run of nouns to the names in it: entities, classes, their heads and their broad types."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from builder.language import english
from builder.language.evidence import MAX_NAME_LENGTH, Kind, Mention
from builder.language.keys import name_key
from builder.language.korean import words
from builder.language.korean.morphemes import is_known_name, is_verbal, reads_as_common, split_compound
from builder.language.korean.words import ending, is_sino_korean

PERSON, ORGANISATION, PLACE, LAW = (
    Mention(word, word, "class", (), "implied") for word in ("인물", "조직", "장소", "법령")
)
COMPANY_MARK = "㈜"
_MAX_CLASS_WORDS = 3
_MAX_WORD_LENGTH = 30
_MAX_HEADS = 12


class Word(NamedTuple):
    """The nouns of one word, without its particles."""

    text: str
    parts: tuple[tuple[str, str], ...]
    """Each morpheme as written, with its tag."""


class Noun(Struct, frozen=True, gc=False):
    """A stretch of a noun run, with what it names, if anything."""

    code: str
    """P a person, E another entity, T a title, C another class, n no name."""
    text: str
    name: Mention | None = None
    broad: Mention | None = None
    faint: bool = False
    """A title that is also an action (감독, 대표) is mentioned only when a statement needs it."""


@lru_cache(maxsize=1 << 16)
def nouns(run: tuple[Word, ...]) -> tuple[Noun, ...]:
    """The names in a run of words that no particle parts: 누리온텍 | 김민수 | 대표."""
    found: list[Noun] = []
    position = common = 0
    while position < len(run):
        end, named = _surname(run, position) or _entity(run, position) or (position + 1, ())
        if named:
            found += _common(run[common:position])
            found += named
            common = end
        position = end
    return (*found, *_common(run[common:]))


def whole(spelling: str, run: Sequence[Word], kind: Kind) -> Mention:
    """The name of that spelling, whose heads are the tails of the run."""
    heads = tuple(dict.fromkeys(name_key(tail, False) for tail in _tails(run)))
    key = name_key(spelling, kind == "entity")
    return Mention(key, spelling[:MAX_NAME_LENGTH], kind, tuple(head for head in heads if head != key)[-_MAX_HEADS:])


def entity(run: Sequence[Word]) -> Noun:
    """The run as one entity that is not a person."""
    text = " ".join(word.text for word in run)
    spelling = text.strip(COMPANY_MARK + " ")
    return Noun("E", spelling, whole(spelling, run, "entity"), ORGANISATION if text != spelling else _broad(run[-1]))


def is_action(noun: str) -> bool:
    return noun not in words.THINGS and is_verbal(noun)


def is_title(word: str) -> bool:
    return bool(ending(word, words.TITLES))


@lru_cache(maxsize=1 << 16)
def is_proper(word: Word) -> bool:
    text = word.text
    if text.isascii():
        return len(text) > 1 and not text.islower() and text[0].isalpha() and text not in words.TITLES
    if len(text) > _MAX_WORD_LENGTH or text in words.EMPTY or text in words.TITLES or len(text) < 2:
        return False
    if (
        text in words.COUNTRIES
        or text in words.REGIONS
        or COMPANY_MARK in text
        or _is_public_body(text)
        or _is_korean_name(word)
    ):
        return True
    if len(word.parts) > 1 and (word.parts[-1][0] == "씨" or (_has_known_ending(text) and word.parts[0][1] == "SL")):
        return True
    if len(word.parts) > 1 and ending(text, words.BODIES) and is_known_name(text):
        return True
    return any(tag == "NNP" and len(part) > 1 and not _is_headword(part) for part, tag in word.parts)


def _is_headword(part: str) -> bool:
    """A common noun that Kiwi tags as proper."""
    if part[-1] in words.PLACE_ENDINGS | words.ORGANISATION_ENDINGS or _has_known_ending(part):
        return False
    return reads_as_common(part)


def _has_known_ending(text: str) -> bool:
    return bool(ending(text, words.ORGANISATIONS) or ending(text, words.PLACES))


def _is_public_body(text: str) -> bool:
    """A body of the state or its head (기상청장), or a nationwide one (한국소비자원)."""
    if text in words.STATE_BODIES or (len(text) > 3 and text[:-1] in words.STATE_BODIES and text[-1] == "장"):
        return True
    if text.startswith(words.NATIONWIDE) and (body := ending(text, words.BODIES)):
        return len(text) - len(body) > 2
    if text[-1] == "군" and text[:-1] in words.COUNTRIES:
        return True
    return len(text) > 4 and (text.endswith(("부장관", "부차관")) or bool(ending(text[2:], words.SOLE_BODIES)))


def _tails(run: Sequence[Word]) -> list[str]:
    """Every ending of the run that starts at a morpheme boundary and could be its head, longest first."""
    parts = [noun for word in run for part, tag in word.parts for noun in split_compound(part, tag)]
    tails = []
    for position in range(1, len(parts)):
        if parts[position - 1] not in words.DENYING and len(tail := "".join(parts[position:])) > 1:
            tails.append(tail)
    last, tag = run[-1].parts[-1] if run else ("", "")
    if tag == "NNP" and (known := ending(last, words.ORGANISATIONS) or ending(last, words.PLACES)):
        tails.append(known)
    return tails


def _broad(word: Word) -> Mention | None:
    text = word.text
    if text in words.COUNTRIES or text in words.REGIONS or ending(text, words.PLACES):
        return PLACE
    if ending(text, words.ORGANISATIONS) or text in words.STATE_BODIES:
        return ORGANISATION
    if len(text) > 2 and text[-1] in words.PLACE_ENDINGS | words.ORGANISATION_ENDINGS and _starts_with_place(text):
        return PLACE if text[-1] in words.PLACE_ENDINGS else ORGANISATION
    return None


def _starts_with_place(text: str) -> bool:
    """순천시 and 서울대 are a proper noun and an ending; 김민주 is not, though it ends like 텍사스주."""
    if len(text) == 3 and text[0] in words.SURNAMES and text[-1] not in "시군읍역항대청당":
        return False
    if text[-1] not in "시군주현섬역대" and not is_sino_korean(text):
        return False
    return is_known_name(text[:-1])


def _is_korean_name(word: Word) -> bool:
    """A surname and two syllables, which Kiwi keeps whole or cuts anywhere."""
    text = word.text
    if len(text) != 3 or text[0] not in words.SURNAMES or not is_sino_korean(text):
        return False
    if word.parts[-1][1] == "XSN" and word.parts[0] != (text[0], "NNP"):
        return False
    if len(word.parts) == 1 and text[0] not in words.COMMON_SURNAMES and reads_as_common(text):
        return False
    return (
        (len(word.parts) == 3 or any(tag == "NNP" for _, tag in word.parts)) and not _broad(word) and not is_title(text)
    )


def _title_at(run: Sequence[Word], position: int) -> str:
    """The title or honorific at that place in the run, after any 전 or 신임."""
    for word in run[position : position + 2]:
        if word.text in words.HONORIFICS or (is_title(word.text) and not is_proper(word)):
            return word.text
        if word.text not in words.TITLE_LINKS:
            break
    return ""


def _surname(run: Sequence[Word], position: int) -> tuple[int, tuple[Noun, ...]] | None:
    """신 회장 and 김씨 stand for a name that only their document can supply."""
    word = run[position]
    surname, title, end = word.text[0], word.text[1:].removeprefix("모"), position + 1
    if surname not in words.SURNAMES or word.text in words.TITLE_LINKS:
        return None
    if not title:
        title = _title_at(run, end)
        end += 1 if title and run[end].text == title else 2
    elif len(word.parts) == 1 or not (title == "씨" or (title in words.TITLES and word.parts[0][1] == "NNP")):
        return None
    spelling = f"{surname} {title}"
    return (end, (Noun("P", spelling, Mention(surname_key(surname, title), spelling, "entity")),)) if title else None


def surname_key(name: str, title: str) -> str:
    return f"?{name[0]}{title}"


def _entity(run: Sequence[Word], start: int) -> tuple[int, tuple[Noun, ...]] | None:
    """The entity that starts at that word, and the word after its last."""
    first = run[start]
    if not is_proper(first) and not _leads(run, start):
        return None
    if first.text.isascii():
        return _latin(run, start)
    if split := _split_word(first):
        return start + 1, split
    end = start + 1
    while end < len(run) and _continues(run[end - 1], run[end]):
        end += 1
    if _is_person(run, start, end):
        return end, (_person(" ".join(word.text for word in run[start:end])),)
    end = _with_head(run, end) if not _is_korean_name(first) else end
    return end, (entity(run[start:end]),)


def _person(spelling: str) -> Noun:
    return Noun("P", spelling, Mention(name_key(spelling, True), spelling[:MAX_NAME_LENGTH], "entity"), PERSON)


def _leads(run: Sequence[Word], start: int) -> bool:
    """A word that only its neighbour shows to be a name: 톰 행크스, 정재영 씨."""
    word = run[start]
    if len(word.text) == 1:
        return word.parts[0][1] == "NNP" and start + 1 < len(run) and is_proper(run[start + 1])
    title = _title_at(run, start + 1)
    if title == "씨":
        return word.text not in words.EMPTY and not is_title(word.text) and not _is_thing(word) or len(word.text) == 3
    return (
        bool(title)
        and len(word.text) == 3
        and word.text[0] in words.COMMON_SURNAMES
        and len(word.parts) > 1
        and word.parts[-1][1] != "XSN"
    )


def _continues(previous: Word, word: Word) -> bool:
    if word.text in words.COUNTRIES or previous.text in words.COUNTRIES:
        return word.text in words.STATE_BODIES and previous.text in words.COUNTRIES
    if _split_word(word) or is_title(word.text):
        return False
    if _broad(previous) is PLACE and word.text[-1] in "동구리면읍" and is_proper(word):
        return True
    if _is_korean_name(previous) or _is_korean_name(word):
        other = word if _is_korean_name(previous) else previous
        # 라이언 and 마리오 only look Korean.
        return (
            is_proper(other)
            and not is_sino_korean(other.text)
            and not _broad(other)
            and not _is_common_surname(previous, word)
        )
    if _broad(previous) is ORGANISATION:
        return False
    if is_proper(word) or word.parts[0][1] == "NNP":
        return True
    # Kiwi spells out a foreign name that it does not know as a string of one-syllable nouns.
    return len(word.parts) > 1 and len(word.parts) == len(word.text) and word.parts[-1][1] != "SN"


def _is_common_surname(*pair: Word) -> bool:
    return any(_is_korean_name(word) and word.text[0] in words.COMMON_SURNAMES for word in pair)


def _with_head(run: Sequence[Word], end: int) -> int:
    """Takes in the common nouns that complete a name: 서울 중앙 지법, 인천 공항."""
    reach = 1 if _broad(run[end - 1]) is ORGANISATION else 2
    for position in range(end, min(end + reach, len(run))):
        text = run[position].text
        if is_proper(run[position]) or text in words.EMPTY or is_title(text):
            break
        if _has_known_ending(text) and not ending(text, words.TRADES):
            return position + 1
    return end


def _is_person(run: Sequence[Word], start: int, end: int) -> bool:
    if _broad(run[end - 1]):
        return False
    title = _title_at(run, end)
    if title in words.HONORIFICS:
        return True
    if start and is_title(run[start - 1].text):
        return True
    if _is_korean_name(run[start]):
        return any(_title_at(run, position) for position in range(end, end + 3))
    # One foreign word before a title is as often a country or a club: 프랑스 대통령.
    return bool(title) and end - start > 1


def _split_word(word: Word) -> tuple[Noun, ...]:
    """A proper noun and a common one written together: 송강호씨, 한국영화."""
    text = word.text
    if len(word.parts) > 1 and word.parts[-1][0] == "씨":
        return (_person(text[:-1]), Noun("n", "씨"))
    cut = max((index + 1 for index, (_, tag) in enumerate(word.parts) if tag in ("NNP", "SL")), default=0)
    if not cut or cut == len(word.parts) or COMPANY_MARK in text or _is_public_body(text) or _broad(word):
        return ()
    front, back = _word(word.parts[:cut]), _word(word.parts[cut:])
    if _is_korean_name(word) or not is_proper(front):
        return ()
    if _is_korean_name(front) and (back.text in words.TITLES or back.text in words.HONORIFICS):
        return (_person(front.text), *_common([back]))
    if back.text in words.OF_A_PLACE:
        return (entity([front]), Noun("n", back.text))
    if len(back.parts[0][0]) == 1 or back.parts[0][1] == "SN":
        return ()
    return (entity([front]), *_common([back]))


def _word(parts: tuple[tuple[str, str], ...]) -> Word:
    return Word("".join(part for part, _ in parts), parts)


def _latin(run: Sequence[Word], start: int) -> tuple[int, tuple[Noun, ...]] | None:
    end = start + 1
    while end < len(run) and run[end].text.isascii() and run[end].text not in words.TITLES:
        end += 1
    spelling = " ".join(word.text for word in run[start:end])
    name = english.latin_name(spelling)
    if name is None:
        return end, (Noun("n", spelling),)
    if name.kind == "entity" and (longer := _with_head(run, end)) > end:
        return longer, (entity(run[start:longer]),)
    return end, (Noun("E" if name.kind == "entity" else "C", spelling, name),)


def _common(run: Sequence[Word]) -> list[Noun]:
    """The classes in a run of common nouns. One ends at the last noun that is a kind of thing."""
    found: list[Noun] = []
    end = len(run)
    while end:
        start = end - 1
        if _is_thing(run[start]):
            while start and end - start < _MAX_CLASS_WORDS and _modifies(run[start - 1]):
                start -= 1
            found.append(_class(run[start:end]))
        elif is_title(text := run[start].text):
            found.append(Noun("T", text, whole(text, run[start:end], "class"), faint=True))
        elif text not in words.POINTING or end == len(run):
            found.append(Noun("n", text))
        end = start
    return found[::-1]


def _class(run: Sequence[Word]) -> Noun:
    spelling = " ".join(word.text for word in run)
    name = english.latin_name(spelling) if spelling.isascii() and spelling.islower() else whole(spelling, run, "class")
    return Noun("n" if name is None else "T" if is_title(spelling) else "C", spelling, name)


def _modifies(word: Word) -> bool:
    text = word.text
    return (
        1 < len(text) <= _MAX_WORD_LENGTH
        and text not in words.EMPTY
        and word.parts[-1][1] != "XSN"
        and not is_title(text)
    )


@lru_cache(maxsize=1 << 16)
def _is_thing(word: Word) -> bool:
    text = word.text
    last, tag = word.parts[-1]
    if len(text) == 1:
        return text in words.SHORT and tag == "NNG"
    if text in words.EMPTY or len(text) > _MAX_WORD_LENGTH or tag in ("NNB", "SN", "SH", "NP", "NR"):
        return False
    if text in words.THINGS or text.isascii():
        return True
    if ending(text, words.FORMULAIC) or (len(word.parts) > 1 and last in words.MODIFYING):
        return False
    if len(word.parts) > 1 and len(text) > 3:
        return last not in words.EMPTY
    return not is_verbal(text)
