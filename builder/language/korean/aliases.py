"""What brackets and titles say about the name before them: its short form, its other spelling, its head."""

import re

from builder.language import english
from builder.language.analysis import Passage
from builder.language.evidence import Mention
from builder.language.keys import abbreviates, name_key, predicate
from builder.language.korean import words
from builder.language.korean.names import is_surname, surname_key
from builder.language.korean.phrases import phrases, search_terms
from builder.language.korean.sentences import Sentence, read
from builder.language.korean.shapes import ORGANIZATION, PERSON
from builder.language.korean.units import Unit
from builder.language.values import parse_value

_HEREAFTER = re.compile(
    r"""이하 (?:[^"“'‘]{0,30}["“'‘]([^"”'’]{1,40})["”'’]|([^ ,]{1,20}?)(?:이?라고? ?(?:한다|함))?$)"""
)
_LABEL = re.compile(r"^(?:영어|영문|약칭|줄여서|한자): ?|^(?:약칭|줄여서) ")
_LATIN = re.compile(r"[A-Za-z][A-Za-z0-9 .&'-]{1,80}")
_TITLED = re.compile("P[nE]{0,2}T|Pn|TP(?![nET])")  # 신동빈 롯데 회장; 신동빈 씨
_SECOND_PARTY = re.compile(r"[와과] \S+(?: \S+)?")
_OF_SOMEONE = re.compile("PT?$")
_DAY = r"\d{3,4}년 \d\d?월 \d\d?일"
_LIFE = re.compile(rf"(?:^|, )({_DAY}) ?~ ?({_DAY})?")
_OF_A_PERSON = re.compile("[PE]t[^t]{0,40}T[y&r]")  # X는 … 배우이다
_LOOK_BACK = 150


def find_aliases(sentence: Sentence) -> None:
    """Reads each aside, and links bare surnames to the people named in full."""
    named_up_to = -1
    for position, aside in sentence.asides:
        before = _before(sentence.text, position)
        if short := _HEREAFTER.search(aside):
            # In 'A(이하 "갑")와 B(이하 "을")', B is no member of a list that one name sums up.
            is_second = named_up_to >= 0 and bool(_SECOND_PARTY.fullmatch(sentence.text, named_up_to, position))
            _shorten(sentence, before[-1:] if is_second else before, short[1] or short[2])
            named_up_to = position
            aside = aside[: short.start()]
        if "~" in aside:
            _life_dates(sentence, before, aside)
        for part in filter(None, (part.strip() for part in aside.split(","))):
            _explain(sentence, before, _LABEL.sub("", part))
    if "P" in sentence.codes:
        _link_surnames(sentence.passage, sentence.units, sentence.codes)


def _life_dates(sentence: Sentence, before: tuple[Unit, ...], aside: str) -> None:
    """김민수(1948년 9월 28일 ~ 2020년 1월 3일)는 배우이다. Of anything but a person, the dates are not a life's."""
    match, name = _LIFE.search(aside), before[-1].name if before else None
    if not match or not name or name != sentence.units[0].name or not _OF_A_PERSON.match(sentence.codes):
        return
    sentence.passage.classify(name, PERSON)
    for event, text in zip(("출생", "사망"), match.groups(), strict=True):
        if text and (value := parse_value(text)):
            sentence.state("value", name, predicate(event), value)


def _link_surnames(passage: Passage, units: list[Unit], codes: str) -> None:
    """After 신동빈 회장 or 회장 신동빈, both 신 회장 and 신 씨 are he."""
    for match in _TITLED.finditer(codes):
        first, last = units[match.start()], units[match.end() - 1]
        person, title = (first, last.text) if first.code == "P" else (last, first.text)
        if person.name and not is_surname(person.name):
            for called in (title, words.ending(title, words.TITLES) or title, "씨"):
                passage.shorten(surname_key(person.text, called), person.name)


def _before(text: str, position: int) -> tuple[Unit, ...]:
    """The units that end where a bracket opens. Read with a particle, as a name stands in a sentence."""
    found = phrases(text[max(0, position - _LOOK_BACK) : position].rstrip("\"'”’") + "의")
    units = tuple(unit for phrase in found[-3:] for unit in phrase.units)
    return units[:-1] if units and units[-1].code == "g" else ()


def _shorten(sentence: Sentence, before: tuple[Unit, ...], short: str) -> None:
    """이하 "위원회"라 한다. A short name that sums up a list stands for none of its members."""
    sentence.passage.terms += search_terms(short)
    full = before[-1].name if before else None
    if full is None:
        return
    key = name_key(short, True)
    listed = len(short) > 1 and len(before) > 1 and before[-2].code in "&w"
    if listed and len(before) > 2 and before[-3].text.endswith(short):
        return
    if abbreviates(key, full.name) or (full.kind == "entity" and not listed and not short.endswith("등")):
        sentence.passage.shorten(key, full)
        sentence.passage.shorten("?" + key, full)


def _explain(sentence: Sentence, before: tuple[Unit, ...], aside: str) -> None:
    """부산항만공사(BPA), WHO(세계보건기구), 한국전력공사(한전), 순천시(시장 허석), 김민수 연구원(국민은행)."""
    name = before[-1].name if before else None
    if name and _is_latin_form(aside, before) and (other := english.latin_name(aside)):
        sentence.passage.terms += english.search_terms(aside)
        sentence.state("alias", _as_kind(other, name), None, name)
        return
    units, codes = read(sentence.passage, aside)
    _link_surnames(sentence.passage, units, codes)
    last = units[-1].name if units else None
    if name is None or last is None:
        return
    if codes in ("TP", "TE") and name.kind == "entity":
        sentence.state("relation", name, predicate(units[0].text), last)
    elif codes == "E" and units[0].broad is ORGANIZATION and _OF_SOMEONE.search("".join(it.code for it in before)):
        person = next(it.name for it in reversed(before) if it.code == "P")
        sentence.state("relation", person, predicate("소속"), last)
    elif (
        len(codes) == 1
        and name.spelling.isascii()
        and name.spelling.isupper()
        and units[0].broad is ORGANIZATION
        and len(last.name) > 4
    ):
        sentence.state("alias", name, None, last)
    elif len(codes) == 1 and name.kind == "entity" and abbreviates(last.name, name.name):
        if name.name.endswith(last.name) or name.name.startswith(last.name):
            return
        sentence.state("alias", _as_kind(last, name), None, name)


def _is_latin_form(aside: str, before: tuple[Unit, ...]) -> bool:
    """Whether the aside spells the last name in Latin letters, and not a longer phrase: 인간의 친구(man's best friend).

    Initials after a short name or a person's are as often an employer: 손흥민(LAFC).
    """
    last = before[-1]
    if last.text.isascii() or not _LATIN.fullmatch(aside):
        return False
    if aside.isupper():
        return last.code != "P" and len(last.text) > max(3, len(aside)) and aside.isalpha()
    if len(before) == 1:
        return True
    is_whole = before[-2].code not in "PECTnQg" and (last.code in "PE" or len(last.text) > 3)
    return is_whole and aside.count(" ") == last.text.count(" ")


def _as_kind(other: Mention, name: Mention) -> Mention:
    return Mention(other.name, other.spelling, name.kind)
