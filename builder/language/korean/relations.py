"""Typed, directed relations and values, from the particles that mark each name's part in a clause."""

import re
from itertools import product

from builder.language.broad import LAW
from builder.language.evidence import Mention
from builder.language.keys import predicate
from builder.language.korean import words
from builder.language.korean.roles import find_roles
from builder.language.korean.sentences import Sentence
from builder.language.korean.shapes import PLACE
from builder.language.korean.units import verb_property
from builder.language.values import parse_value

_TOPIC = re.compile(r"(?:(?P<person>P)(?:[nE]{0,2}T|n)|(?:[PECT][&w]){0,6}[PECT])t")  # 김민수 대표는; A와 B는
_SUBJECT = re.compile(r"(?:(P)[nE]{0,2}T|([PECT]))s")  # 누리온텍이
_CLAUSE = re.compile(r"[^FJMKy]*y?[FJMK]&?")  # Everything up to a verb
_PARTNER = re.compile(r"((?:[PECT][&w]){0,8}[PECT])(?:e(?=o))?([olrwx])")  # 펌프와 밸브 등을
_COMPLEMENT = re.compile("[orw]")
_DESCRIPTION = re.compile(r"([^FJMKyts!]{1,30})Mn?[CT](?:y[FJ]|r&)")  # 펌프를 만드는 회사이다
_PARTY = re.compile("((?:[PE][&w]){0,8}[PE])[lx]")  # 새솔전자에
_IDIOM = re.compile(r"[PE]([lw])[Cn]o$")  # 수원에 본사를
_ANNOUNCING = re.compile("Kn?Q?F-?$")
_ANNOUNCED = re.compile(r"다고 (?:지난 )?(?:\d\d?일 )?(?:밝혔|발표했|공시했)(?:다|습니다)\.?$")
_QUOTE = re.compile('["“]')
_AGENT = re.compile(r"([PE])T?lK(?=[aQl]*[FJM])")  # 김민수에 의해
_BOUGHT_FROM = predicate("구매처")


def find_relations(sentence: Sentence, last: Mention | None) -> Mention | None:
    """Records the sentence's relations and values. Returns its topic, if that is one name.

    `last` is the entity that the sentence before spoke of, and the subject of this one if it has none.
    """
    codes = sentence.codes
    after_topic = codes.find("t") + 1
    topics = _topics(sentence, after_topic) if after_topic else []
    carried = [last] if last else []
    if sentence.is_asserted:
        find_roles(sentence, topics, carried)
        if len(topics) == 1:
            _description(sentence, topics, after_topic)
        if topics or not after_topic:
            _clauses(sentence, topics or (carried if _continues(sentence, last) else []), after_topic)
    return topics[0] if len(topics) == 1 else None


def _continues(sentence: Sentence, last: Mention | None) -> bool:
    """Whether the sentence leaves out a subject that can act. After 태국은, "즐길 수 있다" is said of visitors."""
    end = sentence.codes.rfind("F")
    if last is None or end < 0 or "s" in sentence.codes or sentence.units[end].mood:
        return False
    return sentence.passage.analysis.types.get(last.name) not in (PLACE, LAW)


def _topics(sentence: Sentence, end: int) -> list[Mention]:
    match = _TOPIC.search(sentence.codes, max(0, end - 16), end)
    if match is None:
        return []
    if sentence.codes[match.start() - 1 : match.start() + 1] == "gC":  # A side of something: 게임의 배경.
        return []
    if sentence.units[end - 2].text in words.ATTRIBUTES and "y" in sentence.codes[end : end + 4]:  # 본관은 덕수이며
        return []
    if match["person"]:
        return sentence.members(match.start(), match.start() + 1)
    return sentence.members(match.start(), end - 1)


def _clauses(sentence: Sentence, topics: list[Mention], start: int) -> None:
    """The topic is the subject of the last verb, and of those joined to it by -고, -며 and the like."""
    units, codes = sentence.units, sentence.codes
    end = _announced(sentence, topics) or codes.rfind("F") + 1
    if end <= start or "t" in codes[start:end]:
        return
    last, is_nested = units[end - 1], False
    for clause in reversed(list(_CLAUSE.finditer(codes, start, end))):
        position = clause.end() - 1 - clause[0].endswith("&")
        verb = units[position]
        # A clause before a modifier may belong to that modifier, unless a comma closes it.
        is_nested = (verb.code != "J" and position < end - 1) or (is_nested and not clause[0].endswith("J&"))
        if is_nested and verb.code != "K":
            continue
        if is_nested or verb.mood == "unreal" or "!" in clause[0]:
            return
        if verb.text not in words.LIGHT and "y" not in clause[0]:
            relation = verb_property(verb, "may" in (verb.mood, last.mood) and not verb.duty)
            _clause(sentence, topics, relation, clause.start(), position)


def _announced(sentence: Sentence, topics: list[Mention]) -> int:
    """Where the news ends in "X는 Y를 인수했다고 14일 밝혔다", or 0. What X announces of itself counts as fact."""
    match = _ANNOUNCING.search(sentence.codes) if topics and topics[0].kind == "entity" else None
    if not match or "s" in sentence.codes or _QUOTE.search(sentence.text):
        return 0
    return match.start() + 1 if _ANNOUNCED.search(sentence.text) else 0


def _description(sentence: Sentence, topics: list[Mention], start: int) -> None:
    """In "X는 펌프를 만드는 회사이다" it is X that makes them."""
    if match := _DESCRIPTION.match(sentence.codes, start):
        verb, last = sentence.units[match.end(1)], sentence.units[match.end() - 1]
        is_fact = verb.mood in ("", "passive") and not last.mood and last.text in ("이", ",")
        if is_fact and verb.text not in words.LIGHT and sentence.units[match.end(1) + 1].text not in words.REPORTING:
            _clause(sentence, topics, verb_property(verb), start, match.end(1))


def _clause(sentence: Sentence, subjects: list[Mention], relation: Mention, start: int, end: int) -> None:
    """The clause whose verb stands at `end`."""
    units, codes = sentence.units, sentence.codes
    verb = units[end]
    if "s" in codes[start:end]:
        own = _SUBJECT.search(codes, start, end)
        if subjects or own is None or codes[own.start() - 1 : own.start()] in ("&", "w"):
            return
        subjects, start = sentence.members(own.start(), own.start() + 1), own.end()
    if not verb.mood and (idiom := _idiom(sentence, start, end)):
        for subject in subjects:
            sentence.state("relation", subject, *idiom)
        return
    if verb.text in words.DATED and verb.mood != "may" and "o" not in codes[start:end]:
        _date(sentence, subjects, relation, start, end)
    for subject, partner in product(subjects, _partners(sentence, start, end) if subjects else ()):
        sentence.state("relation", subject, relation, partner)
    for subject in subjects:
        for source in _parties(sentence, start, end, ("에서", "로부터", "에게서")) if verb.text in words.TAKING else ():
            sentence.state("relation", subject, _BOUGHT_FROM, source)
        for recipient in _parties(sentence, start, end, ("에", "에게")) if verb.text in words.GIVING else ():
            sentence.state("relation", subject, predicate(verb.text + "처"), recipient)
        if agent := _agent(sentence, start, end):
            sentence.state("relation", agent, relation, subject)


def _idiom(sentence: Sentence, start: int, end: int) -> tuple[Mention, Mention] | None:
    """Where the object, not the verb, names the relation: 수원에 본사를 두다, X와 공급 계약을 체결하다."""
    units = sentence.units
    match = _IDIOM.search(sentence.codes, start, end) if units[end].text in ("두", "체결", "맺") else None
    if match is None or (target := units[match.start()].name) is None:
        return None
    noun = units[match.end() - 2].text
    fits = noun in words.ATTRIBUTES if match[1] == "l" else words.ending(noun, words.AGREEMENTS)
    return (predicate(noun), target) if fits else None


def _parties(sentence: Sentence, start: int, end: int, particles: tuple[str, ...]) -> list[Mention]:
    """The X of "X에 납품한다" and of "X에서 구매한다". Only what is exported goes to a place."""
    verb = sentence.units[end]
    match = None if verb.mood else _PARTY.search(sentence.codes, start, end)
    if match is None or sentence.units[match.end(1)].text not in particles:
        return []
    excluded = (LAW,) if verb.text == "수출" else (LAW, PLACE)
    return [it.name for it in sentence.listed(match, 1) if it.name and it.broad not in excluded]


def _agent(sentence: Sentence, start: int, end: int) -> Mention | None:
    """The X of "X에 의해 설립되었다" and of "X에 인수되었다"."""
    units = sentence.units
    if units[end].text == "인수" and units[end].mood == "passive" and sentence.codes[max(end - 2, 0) : end] == "El":
        return units[end - 2].name
    match = _AGENT.search(sentence.codes, max(0, start - 4), end + 1) if units[end].mood == "passive" else None
    return units[match.start()].name if match and units[match.end() - 1].text == "의하" else None


def _partners(sentence: Sentence, start: int, end: int) -> list[Mention]:
    """What the verb at `end` acts on."""
    units, codes = sentence.units, sentence.codes
    verb, found = units[end], []
    for match in _PARTNER.finditer(codes, start, end):
        if match[2] == "o":
            # In "A를 B로 지정한다" and "A를 B와 구분한다" the verb does not simply act on A.
            takes = verb.mood != "passive" and not _COMPLEMENT.search(codes, match.end(), end)
        elif match[2] == "x":
            is_also = units[match.end() - 1].text == "도" and match.end() == end and "o" not in codes[start:end]
            takes = is_also and verb.text in words.TRANSITIVE and not verb.mood
        else:
            takes = verb.text in words.PARTNERS.get(units[match.end() - 1].text, ()) and "o" not in codes[start:end]
        if takes:
            found += sentence.members(match.start(1), match.end(1))
    return found


def _date(sentence: Sentence, subjects: list[Mention], relation: Mention, start: int, end: int) -> None:
    """Korean leaves a known subject out, so with none the date is that of whatever the document is about."""
    position = sentence.codes.find("Q", start, end)
    value = parse_value(sentence.units[position].text) if position >= 0 else None
    if value and value.datatype in ("date", "gYear", "gYearMonth"):
        for subject in subjects or (None,):
            sentence.state("value", subject, relation, value)
