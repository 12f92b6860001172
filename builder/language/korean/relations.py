"""Typed, directed relations and values, from the particles that mark each name's part in a clause."""

import re
from itertools import product

from builder.language.broad import LAW
from builder.language.evidence import Mention
from builder.language.keys import predicate
from builder.language.korean import words
from builder.language.korean.kinds import is_asserted
from builder.language.korean.sentences import Sentence
from builder.language.korean.shapes import ORGANIZATION, PLACE
from builder.language.korean.units import Unit
from builder.language.values import parse_value

_TOPIC = re.compile(r"(?:(?P<person>P)(?:[nE]{0,2}T|n)|(?:[PECT][&w]){0,6}[PECT])t")
_SUBJECT = re.compile(r"(?:(P)[nE]{0,2}T|([PECT]))s")
_CLAUSE = re.compile(r"[^FJMKy]*y?[FJMK]&?")
_PARTNER = re.compile(r"((?:[PECT][&w]){0,8}[PECT])(?:e(?=o))?([olrwx])")
_COMPLEMENT = re.compile("[orw]")
_ATTRIBUTE = re.compile(r"(?:^|(?<=J))&?a?(?:([PECT])g)?([CTn])[ts](?:a?([PEQ])T?(?:y[FJ]|(?<=Q)rF)|([E])l[FJ])")
_DESCRIPTION = re.compile(r"([^FJMKyts!]{1,30})Mn?[CT](?:y[FJ]|r&)")
_ROLE = re.compile(r"([PE])g([CT])(?:yM)?&?([PE])(?=[tsowx&y])")
_ROLE_AFTER = re.compile(r"a?([PE])t[^ts]{0,20}?([PE])g([CT])y[FJ]")
_RELATIVE = re.compile(r"(?<![&wg])([PE])([sl])M[Qn]?([PECT])(?=[tsoywxlr&])")
_RECIPIENT = re.compile("[PE][lx]")
_IDIOM = re.compile(r"[PE]([lw])[Cn]o$")
_TURNED = re.compile(
    r"(?:(?P<thing>[EC])t(?P<doer>[PEC])[sl]|(?P<body>[EC])l(?P<things>(?:[EC][&w]){0,8}[EC])e?o"
    r"|[PEC]t(?P<other>[EC])g?[Cn]??(?P<noun>[Cn])y)(?P<verb>F)-?"
)
_AGENT = re.compile(r"([PE])T?lK(?=[aQl]*[FJM])")
_AFFILIATION = re.compile(r"(?P<a>P)(?P<b>E)n?T|(?P<c>E)g?(?:T(?P<d>P)|(?P<e>P)n?T)")
_LOCATED_IN = predicate("위치")
_MEMBER_OF = predicate("소속")
_HAS_PART = predicate("구성")


def find_relations(sentence: Sentence, last: Mention | None) -> Mention | None:
    """Records the sentence's relations and values. Returns its topic, if that is one name.

    `last` is the entity that the sentence before spoke of, and the subject of this one if it has none.
    """
    codes = sentence.codes
    after_topic = codes.find("t") + 1
    topics = _topics(sentence, after_topic) if after_topic else []
    carried = [last] if last else []
    if is_asserted(sentence):
        if "P" in codes or "E" in codes:
            _beside_names(sentence)
            _relative_clauses(sentence, topics)
        for match in _ATTRIBUTE.finditer(codes):
            _attribute(sentence, match, topics if match.start() >= after_topic else carried)
        _unmarked_roles(sentence)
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


def _unmarked_roles(sentence: Sentence) -> None:
    """Short sentences whose topic is not their subject, or whose predicate is a noun."""
    units, codes = sentence.units, sentence.codes
    if not (match := _TURNED.fullmatch(codes)) or units[match.start("verb")].mood:
        return
    verb = units[match.start("verb")]
    if match["noun"]:
        noun, other = units[match.start("noun")].text, units[match.start("other")]
        if noun.endswith(words.COMPONENTS) and "g" in codes:
            _relate(sentence, other, _HAS_PART, units[0])
        elif noun == "소속" and units[0].code in "PE":
            _relate(sentence, units[0], _MEMBER_OF, other)
        return
    doer, things = ("doer", "thing") if match["doer"] else ("body", "things")
    body, particle = units[match.start(doer) : match.end(doer) + 1]
    # A firm or a team can take 에서 as its subject's particle, which otherwise marks a place.
    is_body = body.broad is ORGANIZATION or body.text.endswith("팀") or (body.code == "E" and not body.broad)
    if verb.text in words.TRANSITIVE and body.name and (particle.code == "s" or (particle.text == "에서" and is_body)):
        for thing in _members(sentence, *match.span(things)):
            sentence.state("relation", body.name, _property(verb.text, verb.native), thing)


def _topics(sentence: Sentence, end: int) -> list[Mention]:
    match = _TOPIC.search(sentence.codes, max(0, end - 16), end)
    if match is None:
        return []
    if sentence.codes[match.start() - 1 : match.start() + 1] == "gC":  # A side of something: 게임의 배경.
        return []
    if match["person"]:
        return _members(sentence, match.start(), match.start() + 1)
    return _members(sentence, match.start(), end - 1)


def _property(stem: str, native: bool, permitted: bool = False) -> Mention:
    """설립, 만들다. A permission is not the deed, so 설치할 수 있다 gives 설치(가능)."""
    return predicate(stem + "다" * native + "(가능)" * permitted)


def _clauses(sentence: Sentence, topics: list[Mention], start: int) -> None:
    """The topic is the subject of the last verb, and of those joined to it by -고 and -며."""
    units, codes = sentence.units, sentence.codes
    end = codes.rfind("F") + 1
    if end <= start or "t" in codes[start:end]:
        return
    last = units[end - 1]
    for clause in reversed(list(_CLAUSE.finditer(codes, start, end))):
        position = clause.end() - 1 - clause[0].endswith("&")
        verb = units[position]
        if (verb.code != "J" and position < end - 1) or verb.mood == "unreal" or "!" in clause[0]:
            return
        if verb.text not in words.LIGHT and "y" not in clause[0]:
            relation = _property(verb.text, verb.native, "may" in (verb.mood, last.mood))
            _clause(sentence, topics, relation, clause.start(), position)


def _description(sentence: Sentence, topics: list[Mention], start: int) -> None:
    """In "X는 펌프를 만드는 회사이다" it is X that makes them."""
    if match := _DESCRIPTION.match(sentence.codes, start):
        verb, last = sentence.units[match.end(1)], sentence.units[match.end() - 1]
        is_fact = verb.mood in ("", "passive") and not last.mood and last.text in ("이", ",")
        if is_fact and verb.text not in words.LIGHT and sentence.units[match.end(1) + 1].text not in words.REPORTING:
            _clause(sentence, topics, _property(verb.text, verb.native), start, match.end(1))


def _clause(sentence: Sentence, subjects: list[Mention], relation: Mention, start: int, end: int) -> None:
    """The clause whose verb stands at `end`."""
    units, codes = sentence.units, sentence.codes
    verb = units[end]
    if "s" in codes[start:end]:
        own = _SUBJECT.search(codes, start, end)
        if subjects or own is None or codes[own.start() - 1 : own.start()] in ("&", "w"):
            return
        subjects, start = _members(sentence, own.start(), own.start() + 1), own.end()
    if not verb.mood and (idiom := _idiom(sentence, start, end)):
        for subject in subjects:
            sentence.state("relation", subject, *idiom)
        return
    if verb.text in words.DATED and verb.mood != "may" and "o" not in codes[start:end]:
        _date(sentence, subjects, relation, start, end)
    for subject, partner in product(subjects, _partners(sentence, start, end) if subjects else ()):
        sentence.state("relation", subject, relation, partner)
    for subject in subjects:
        if recipient := _recipient(sentence, start, end):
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


def _recipient(sentence: Sentence, start: int, end: int) -> Mention | None:
    """The X of "X에 납품한다"."""
    verb = sentence.units[end]
    match = _RECIPIENT.search(sentence.codes, start, end) if verb.text in words.GIVING and not verb.mood else None
    if match is None:
        return None
    body, particle = sentence.units[match.start() : match.end()]
    return body.name if particle.text in ("에", "에게") and body.broad not in (LAW, PLACE) else None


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
            found += _members(sentence, match.start(1), match.end(1))
    return found


def _members(sentence: Sentence, start: int, end: int) -> list[Mention]:
    """The names of a list. In "A 및 B 시설" the first is not whole, so only the last counts."""
    members = sentence.units[start:end:2]
    is_plain = len(members) > 2 and all(joint.text == "," for joint in sentence.units[start + 1 : end : 2])
    if not is_plain and members[-1].code == "C" and " " in members[-1].text and not members[-1].text.isascii():
        members = members[-1:]
    return [member.name for member in members if member.name and not member.faint]


def _date(sentence: Sentence, subjects: list[Mention], relation: Mention, start: int, end: int) -> None:
    """Korean leaves a known subject out, so with none the date is that of whatever the document is about."""
    position = sentence.codes.find("Q", start, end)
    value = parse_value(sentence.units[position].text) if position >= 0 else None
    if value and value.datatype in ("date", "gYear", "gYearMonth"):
        for subject in subjects or (None,):
            sentence.state("value", subject, relation, value)


def _attribute(sentence: Sentence, match: re.Match[str], topics: list[Mention]) -> None:
    """X의 대표는 Y이다, X의 임기는 3년으로 한다, X의 본사는 Y에 있다."""
    units = sentence.units
    attribute, verb = units[match.start(2)].text, units[match.end() - 1]
    if not match[1] and attribute not in words.ATTRIBUTES:
        return
    owner = units[match.start(1)].name if match[1] else next(iter(topics), None)
    target = units[match.start(3) if match[3] else match.start(4)]
    if verb.mood or verb.text not in ("이", "하", "있", "위치") or len(attribute) < 2:
        return
    if target.name:
        sentence.state("relation", owner, predicate(attribute), target.name)
    elif value := parse_value(target.text):
        sentence.state("value", owner, predicate(attribute), value)


def _beside_names(sentence: Sentence) -> None:
    """Relations within a noun phrase: X의 자회사인 Y, 김민수 누리온텍 대표."""
    units, codes = sentence.units, sentence.codes
    for match in _ROLE.finditer(codes):
        if (match[2] == "T" or "y" in match[0]) and not any(unit.mood for unit in units[match.start() : match.end()]):
            _relate(sentence, units[match.start(1)], predicate(units[match.start(2)].text), units[match.start(3)])
    if (after := _ROLE_AFTER.match(codes)) and not units[after.end() - 1].mood:
        owner, role = units[after.start(2)], units[after.start(3)]
        # 대한민국의 기업이다 says where it is, and names no role.
        if owner.broad is PLACE and words.ending(role.text, words.FIRMS):
            _relate(sentence, units[after.start(1)], _LOCATED_IN, owner)
        else:
            _relate(sentence, owner, predicate(role.text), units[after.start(1)])
    for match in _AFFILIATION.finditer(codes):
        person, body = (next(match.start(group) for group in groups if match[group]) for groups in ("ade", "bc"))
        if match["b"] or units[body].broad is ORGANIZATION or match["e"]:
            _relate(sentence, units[person], _MEMBER_OF, units[body])


def _relative_clauses(sentence: Sentence, topics: list[Mention]) -> None:
    """X가 개발한 Y. In "Z는 X가 개발한 제품이다" and "Z는 X에 있는 회사이다" the clause tells of Z."""
    units, codes = sentence.units, sentence.codes
    for match in _RELATIVE.finditer(codes):
        name, verb, noun = units[match.start(1)].name, units[match.end(2)], units[match.start(3)].name
        is_predicate = codes[match.end() : match.end() + 2] in ("yF", "yJ") and not units[match.end() + 1].mood
        if verb.mood or name is None or noun is None:
            continue
        if "n" in match[0] and units[match.start(3) - 1].text[-1] not in "용형식":
            continue
        for told_of in topics if is_predicate else [noun]:
            if match[2] == "s" and verb.text not in words.LIGHT:
                sentence.state("relation", name, _property(verb.text, verb.native), told_of)
            elif match[2] == "l" and verb.text in ("있", "위치", "소재") and told_of.kind == "entity":
                sentence.state("relation", told_of, _LOCATED_IN, name)


def _relate(sentence: Sentence, subject: Unit, relation: Mention, target: Unit) -> None:
    if subject.name and target.name:
        sentence.state("relation", subject.name, relation, target.name)
