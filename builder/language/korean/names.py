"""From a run of nouns to the names in it: entities, classes, their heads and their broad types."""

from collections.abc import Sequence
from functools import lru_cache

from builder.language import english
from builder.language.evidence import MAX_NAME_LENGTH, Kind, Mention
from builder.language.keys import name_key
from builder.language.korean import words
from builder.language.korean.morphemes import is_known_name, split_compound
from builder.language.korean.shapes import (
    COMPANY_MARK,
    ORGANIZATION,
    PERSON,
    PLACE,
    broad_class,
    device,
    has_known_ending,
    is_korean_name,
    is_proper,
    is_public_body,
    is_thing,
    is_title,
    modifies,
)
from builder.language.korean.units import SIGN, Unit, Word
from builder.language.korean.words import ending, is_sino_korean

_MAX_CLASS_WORDS = 3
_MAX_HEADS = 12
_BUSINESS = (words.TRADES & words.ORGANIZATIONS) - words.BODIES - {"회사"} | words.LINES_OF_BUSINESS | words.COMPANIES


@lru_cache(maxsize=1 << 16)
def nouns(run: tuple[Word, ...]) -> tuple[Unit, ...]:
    """The names in a run of words that no particle parts: 누리온텍 | 김민수 | 대표."""
    found: list[Unit] = []
    position = common = 0
    run = _with_company_marks(run)
    while position < len(run):
        end, named = _surname(run, position) or _entity(run, position) or (position + 1, ())
        if named:
            found += _common(run[common:position])
            found += named
            common = end
        position = end
    found += _common(run[common:])
    return tuple(unit if unit.name is None or unit.name.name else SIGN for unit in found)


def _with_company_marks(run: tuple[Word, ...]) -> tuple[Word, ...]:
    """주식회사 누리온텍 and 누리온텍 주식회사 are read as ㈜누리온텍 is."""
    at = next((position for position, word in enumerate(run) if word.text in words.COMPANY_FORMS), None)
    if at is None:
        return run
    for name in (at + 1, at - 1):
        if 0 <= name < len(run) and is_proper(run[name]) and not is_public_body(run[name].text):
            marked = Word(COMPANY_MARK + run[name].text, run[name].parts)
            return (*run[: min(at, name)], marked, *run[max(at, name) + 1 :])
    return run


def whole(spelling: str, run: Sequence[Word], kind: Kind) -> Mention:
    """The name of that spelling, whose heads are the tails of the run."""
    key = name_key(spelling, kind == "entity")
    tails = dict.fromkeys(name_key(tail, False) for tail in _tails(run, kind))
    heads = tuple(tail for tail in tails if len(tail) > 1 and tail != key and not tail.isdigit())
    return Mention(key, spelling[:MAX_NAME_LENGTH], kind, heads)


def entity(run: Sequence[Word]) -> Unit:
    """The run as one entity that is not a person."""
    text = " ".join(word.text for word in run)
    spelling = text.replace(COMPANY_MARK, "").strip()
    return Unit(
        "E", spelling, whole(spelling, run, "entity"), ORGANIZATION if text != spelling else broad_class(run[-1])
    )


def _tails(run: Sequence[Word], kind: Kind) -> list[str]:
    """Every ending of the run that starts at a morpheme boundary and could be its head, longest first."""
    parts = [noun for word in run for part, tag in word.parts for noun in split_compound(part, tag)]
    last, tag = run[-1].parts[-1] if run else ("", "")
    if kind == "entity" and run and ending(run[-1].text, _BUSINESS):  # 현대자동차 is no 자동차.
        return []
    # The end of 고조 유방 or 찰스 다윈 is no kind of thing.
    if kind == "entity" and tag == "NNP" and parts[-1] == last:
        known = ending(last, words.ORGANIZATIONS) or ending(last, words.PLACES)
        return [known] if known else []
    cuts = range(max(1, len(parts) - _MAX_HEADS), len(parts))
    tails = ["".join(parts[cut:]) for cut in cuts if parts[cut - 1] not in words.DENYING]
    return [*tails, device(last)] if kind == "class" else tails


def _title_at(run: Sequence[Word], position: int) -> str:
    """The title or honorific at that place in the run, after any 전 or 신임."""
    for word in run[position : position + 2]:
        if word.text in words.HONORIFICS or (is_title(word.text) and not is_proper(word)):
            return word.text
        if word.text not in words.TITLE_LINKS:
            break
    return ""


def _surname(run: Sequence[Word], position: int) -> tuple[int, tuple[Unit, ...]] | None:
    """신 회장, 김씨 and A씨 name someone within their document only."""
    word = run[position]
    surname, title, end = word.text[0], word.text[1:].removeprefix("모"), position + 1
    if not (surname in words.SURNAMES or "A" <= surname <= "Z") or word.text in words.TITLES:
        return None
    if not title:
        title = _title_at(run, end)
        end += 1 if title and run[end].text == title else 2
    elif len(word.parts) == 1 or not (title in words.HONORIFICS or title in words.TITLES):
        return None
    if not title or (title != "씨" and (word.parts[0][1] not in ("NNP", "SL") or word.text in words.TITLE_LINKS)):
        return None
    return end, (Unit("P", f"{surname} {title}", Mention(surname_key(surname, title), surname, "entity"), PERSON),)


def surname_key(name: str, title: str) -> str:
    """No name key holds a middle dot, so 이 사장 is never taken for 이사장."""
    return f"{name[0]}·{title}"


def is_surname(name: Mention) -> bool:
    return "·" in name.name


def _entity(run: Sequence[Word], start: int) -> tuple[int, tuple[Unit, ...]] | None:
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
    end = _with_head(run, end) if not is_korean_name(first) else end
    return end, (entity(run[start:end]),)


def _person(spelling: str) -> Unit:
    return Unit("P", spelling, Mention(name_key(spelling, True), spelling[:MAX_NAME_LENGTH], "entity"), PERSON)


def _leads(run: Sequence[Word], start: int) -> bool:
    """A word that only its neighbour shows to be a name: 톰 행크스, 정재영 씨."""
    word = run[start]
    if len(word.text) == 1:
        return word.parts[0][1] == "NNP" and start + 1 < len(run) and is_proper(run[start + 1])
    title = _title_at(run, start + 1)
    if title == "씨":
        return len(word.text) == 3 or not (word.text in words.EMPTY or is_thing(word))
    is_cut_up = len(word.parts) > 1 and word.parts[-1][1] != "XSN"
    return bool(title) and is_cut_up and len(word.text) == 3 and word.text[0] in words.COMMON_SURNAMES


def _continues(previous: Word, word: Word) -> bool:
    if word.text in words.COUNTRIES or previous.text in words.COUNTRIES:
        return word.text in words.STATE_BODIES and previous.text in words.COUNTRIES
    if _split_word(word) or is_title(word.text):
        return False
    if broad_class(previous) is PLACE and word.text[-1] in "동구리면읍" and is_proper(word):
        return True
    if is_korean_name(previous) or is_korean_name(word):
        other = word if is_korean_name(previous) else previous
        # 라이언 and 마리오 only look Korean.
        return (
            is_proper(other)
            and not is_sino_korean(other.text)
            and not broad_class(other)
            and not _is_common_surname(previous, word)
        )
    if broad_class(previous) is ORGANIZATION:
        return False
    if device(word.text):
        return False
    if is_proper(word) or word.parts[0][1] == "NNP":
        return True
    # Kiwi spells out a foreign name that it does not know as a string of one-syllable nouns.
    return len(word.parts) > 1 and len(word.parts) == len(word.text) and word.parts[-1][1] != "SN"


def _is_common_surname(*pair: Word) -> bool:
    return any(is_korean_name(word) and word.text[0] in words.COMMON_SURNAMES for word in pair)


def _with_head(run: Sequence[Word], end: int) -> int:
    """Takes in the common nouns that complete a name: 서울 중앙 지법, 인천 공항."""
    reach = 1 if broad_class(run[end - 1]) is ORGANIZATION else 2
    for position in range(end, min(end + reach, len(run))):
        text = run[position].text
        if is_proper(run[position]) or text in words.EMPTY or is_title(text):
            break
        completes = position == end and text in words.COMPLETING
        if completes or (has_known_ending(text) and not ending(text, words.TRADES)):
            return position + 1
    return end


def _is_person(run: Sequence[Word], start: int, end: int) -> bool:
    if broad_class(run[end - 1]):
        return False
    title = _title_at(run, end)
    if title in words.HONORIFICS:
        return True
    if start and is_title(run[start - 1].text):
        return True
    if is_korean_name(run[start]):
        return any(_title_at(run, position) for position in range(end, end + 3))
    if title and len(run[start].text) == 3 and run[start].text[0] in words.COMMON_SURNAMES:
        return True
    # One foreign word before a title is as often a country or a club: 프랑스 대통령.
    return bool(title) and end - start > 1


def _split_word(word: Word) -> tuple[Unit, ...]:
    """A proper noun and a common one written together: 송강호씨, 한국영화."""
    text = word.text
    if len(word.parts) > 1 and word.parts[-1][0] == "씨":
        return (_person(text[:-1]), Unit("n", "씨"))
    cut = max((index + 1 for index, (_, tag) in enumerate(word.parts) if tag in ("NNP", "SL")), default=0)
    if not cut or cut == len(word.parts) or COMPANY_MARK in text or is_public_body(text) or broad_class(word):
        return ()
    front, back = _word(word.parts[:cut]), _word(word.parts[cut:])
    if is_korean_name(word) or not is_proper(front):
        return ()
    if is_korean_name(front) and (back.text in words.TITLES or back.text in words.HONORIFICS):
        return (_person(front.text), *_common([back]))
    if back.text in words.OF_A_PLACE:
        return (entity([front]), Unit("n", back.text))
    if len(back.parts[0][0]) == 1 or back.parts[0][1] == "SN":
        return ()
    is_loanword = back.parts[0][1] == "NNG" and not is_sino_korean(back.text)
    if is_loanword and len(front.text) == len(back.text) == 2 and not broad_class(front):  # A brand: 미르가드.
        return ()
    return (entity([front]), *_common([back]))


def _word(parts: tuple[tuple[str, str], ...]) -> Word:
    return Word("".join(part for part, _ in parts), parts)


def _latin(run: Sequence[Word], start: int) -> tuple[int, tuple[Unit, ...]] | None:
    end = start + 1
    while end < len(run) and run[end].text.isascii() and run[end].text not in words.TITLES:
        end += 1
    spelling = " ".join(word.text for word in run[start:end])
    name = english.latin_name(spelling)
    if name is None:
        return end, (Unit("n", spelling),)
    if spelling.isupper() and spelling.isalpha() and end + 1 == len(run) and run[end].text in words.DEVICES:
        return end + 1, (_class(run[start:]),)  # API 게이트웨이
    if name.kind == "entity" and (longer := _with_head(run, end)) > end:
        return longer, (entity(run[start:longer]),)
    return end, (Unit("E" if name.kind == "entity" else "C", spelling, name),)


def _common(run: Sequence[Word]) -> list[Unit]:
    """The classes in a run of common nouns. One ends at the last noun that is a kind of thing."""
    found: list[Unit] = []
    end = len(run)
    while end:
        start = end - 1
        if is_thing(run[start]):
            while start and end - start < _MAX_CLASS_WORDS and modifies(run[start - 1]):
                start -= 1
            found.append(_class(run[start:end]))
        elif is_title(text := run[start].text):
            found.append(Unit("T", text, whole(text, run[start:end], "class"), faint=True))
        elif text not in words.POINTING or end == len(run):
            found.append(Unit("n", text))
        end = start
    return found[::-1]


def _class(run: Sequence[Word]) -> Unit:
    spelling = " ".join(word.text for word in run)
    if len(run) > 1 and ending(spelling, words.BODIES) and is_known_name(spelling.replace(" ", "")):
        return entity(run)  # 개인정보 보호위원회
    name = english.latin_name(spelling) if spelling.isascii() and spelling.islower() else whole(spelling, run, "class")
    return Unit("n" if name is None else "T" if is_title(spelling) else "C", spelling, name)
