"""Relations that a noun names, or that lie inside a noun phrase: X의 대표는 Y이다, X가 개발한 Y."""

import re

from builder.language.evidence import Mention
from builder.language.keys import predicate
from builder.language.korean import words
from builder.language.korean.sentences import Sentence
from builder.language.korean.shapes import ORGANIZATION, PERSON, PLACE, is_title
from builder.language.korean.units import Unit, verb_property
from builder.language.values import parse_value

# X의 대표는 Y이다; 임기는 3년으로 한다; 본사는 대전에 있다
_ATTRIBUTE = re.compile(r"(?:^|(?<=J))&?a?(?:([PECT])g)?([CTn])[ts](?:a?([PEQ])T?(?:y[FJ]|(?<=Q)rF)|([E])l[FJ])")
_ROLE = re.compile(r"([PE])g?([CTn])(?:yM)?&?([PE])(?=T?[tsowx&y])")  # X의 자회사인 Y
# Y는 X의 자회사이다; Y는 X의 아들로 태어났다; Y는 대한민국의 배우, 가수이다
_ROLE_AFTER = re.compile(r"a?([PE])t[^ts]{0,20}?([PE])gn?([CT])(?:(?:(?<=T)&[CT]){0,4}y[FJ]|r[FJ])")
_BELONGING = re.compile(
    r"([PE])([Cn])g?[CT]?(?:([PE])(?=T?[tsowx&y])|y[FJ]|(?<=[Cn])r|r&)"
)  # X 소속 Y; X 산하의 기관이다
_RELATIVE = re.compile(r"(?<![&wg])([PE])(?:(?<=P)T)?([sl])(?:[Qn]l?)?(M)[Qn]?([PECT])(?=[tsoywxlr&])")  # X가 개발한 Y
_HOLDING = re.compile(r"([EC])l((?:[EC][&w]){0,8}[EC])e?sF-?")  # X에는 Y가 탑재되어 있다
_BASED_ON = re.compile(r"t([EC])o(n)rF-?$")  # Y를 기반으로 한다
_APPOINTED = re.compile(r"(P)(?:[nE]{0,2}T)?on?(T)r[FJ]")  # 김민수 전무를 대표이사로 선임했다
_AFFILIATION = re.compile(r"(?P<a>P)n?(?P<b>E)[Cn]{0,2}T|(?P<c>E)g?(?:T(?P<d>P)|(?P<e>P)n?T)")  # 김민수 누리온텍 대표
_TURNED = re.compile(
    r"(?:(?P<thing>[EC])t(?P<doer>[PEC])[sl]"  # 법인카드는 재무팀에서 관리한다
    r"|(?P<body>[EC])l(?P<things>(?:[EC][&w]){0,8}[EC])e?o"  # 재무팀에서 법인카드를 관리한다
    r"|[PEC]t(?P<other>[EC])g?[Cn]??(?P<noun>[Cn])y)(?P<verb>F)-?"  # 압축기는 히트펌프의 부품이다
)
_LOCATED_IN = predicate("위치")
_MEMBER_OF = predicate("소속")
_NATIONALITY = predicate("국적")
_HAS_PART = predicate("구성")


def find_roles(sentence: Sentence, topics: list[Mention], carried: list[Mention]) -> None:
    """`carried` is what the sentence before spoke of."""
    codes = sentence.codes
    if "P" in codes or "E" in codes:
        _beside_names(sentence)
        _role_as_predicate(sentence)
        _belonging(sentence, topics)
        _relative_clauses(sentence, topics)
        _set_phrases(sentence, topics)
    for match in _ATTRIBUTE.finditer(codes):
        _attribute(sentence, match, topics if match.start() > codes.find("t") else carried)
    _unmarked_roles(sentence)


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
        for thing in sentence.members(*match.span(things)):
            sentence.state("relation", body.name, verb_property(verb), thing)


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
        role = units[match.start(2)].text
        is_kin = role in words.KIN and units[match.start(1)].broad is not PLACE
        is_marked = "g" in match[0] and match[2] != "n" and (match[2] == "T" or "y" in match[0])
        if (is_marked or is_kin) and not any(unit.mood for unit in units[match.start() : match.end()]):
            _state_role(sentence, units[match.start(1)], role, units[match.start(3)])
    for match in _AFFILIATION.finditer(codes):
        person, body = (next(match.start(group) for group in groups if match[group]) for groups in ("ade", "bc"))
        if match["b"] and codes[person + 1] == "n" and units[person + 1].text not in words.TITLE_LINKS:
            continue
        if match["b"] or units[body].broad is ORGANIZATION or match["e"]:
            _relate(sentence, units[person], _MEMBER_OF, units[body])


def _role_as_predicate(sentence: Sentence) -> None:
    units = sentence.units
    if (match := _ROLE_AFTER.match(sentence.codes)) and not (verb := units[match.end() - 1]).mood:
        role = units[match.start(3)].text
        if "y" in match[0][-2:] or (verb.text == "태어나" and role in words.KIN):
            _state_role(sentence, units[match.start(2)], role, units[match.start(1)])


def _state_role(sentence: Sentence, owner: Unit, role: str, holder: Unit) -> None:
    """대한민국의 기업 and 프랑스의 화가 say where the holder is from, and name no role."""
    if owner.broad is PLACE and words.ending(role, words.FIRMS):
        _relate(sentence, holder, _LOCATED_IN, owner)
    elif owner.text in words.COUNTRIES and is_title(role) and not words.ending(role, words.OFFICES):
        _relate(sentence, holder, _NATIONALITY, owner)
    else:
        _relate(sentence, owner, predicate(role), holder)


def _belonging(sentence: Sentence, topics: list[Mention]) -> None:
    """X 소속 Y. In "Z는 X 산하의 기관이다" the member is Z."""
    units, codes = sentence.units, sentence.codes
    for match in _BELONGING.finditer(codes):
        body, noun = units[match.start(1)].name, units[match.start(2)].text
        if body is None or noun not in words.BELONGING or units[match.end() - 1].mood:
            continue
        is_of_topic = "t" in codes[: match.start()] and "s" not in codes[: match.start()]
        for member in sentence.members(*match.span(3)) if match[3] else topics if is_of_topic else ():
            sentence.state("relation", member, predicate(noun), body)


def _set_phrases(sentence: Sentence, topics: list[Mention]) -> None:
    """X에는 Y가 탑재되어 있다; X는 Y를 기반으로 한다; X는 Y를 대표로 선임했다."""
    units, codes = sentence.units, sentence.codes
    if match := _HOLDING.fullmatch(codes):
        holder, verb = units[0].name, units[codes.rindex("F")]
        if holder and verb.text in words.HOLDING and verb.mood == "passive":
            for part in sentence.members(*match.span(2)):
                sentence.state("relation", part, verb_property(verb), holder)
    if len(topics) != 1:
        return
    if (match := _BASED_ON.search(codes)) and units[match.start(2)].text == "기반":
        base, verb = units[match.start(1)].name, units[codes.rindex("F")]
        if base and verb.text == "하" and not verb.mood:
            sentence.state("relation", topics[0], predicate("기반"), base)
    is_body = sentence.passage.analysis.types.get(topics[0].name) is not PERSON
    if is_body and "s" not in codes and (match := _APPOINTED.search(codes)):
        person, verb = units[match.start(1)].name, units[match.end() - 1]
        if person and verb.text in words.APPOINTING and not verb.mood:
            sentence.state("relation", topics[0], predicate(units[match.start(2)].text.split()[-1]), person)


def _relative_clauses(sentence: Sentence, topics: list[Mention]) -> None:
    """X가 개발한 Y. In "Z는 X가 개발한 제품이다" and "Z는 X에 있는 회사이다" the clause tells of Z."""
    units, codes = sentence.units, sentence.codes
    for match in _RELATIVE.finditer(codes):
        name, verb, noun = units[match.start(1)].name, units[match.start(3)], units[match.start(4)].name
        is_predicate = codes[match.end() : match.end() + 2] in ("yF", "yJ") and not units[match.end() + 1].mood
        if verb.mood or name is None or noun is None:
            continue
        if "Mn" in match[0] and not is_predicate and units[match.start(4) - 1].text[-1] not in "용형식":
            continue
        for told_of in topics if is_predicate else [noun]:
            if match[2] == "s" and verb.text not in words.LIGHT:
                sentence.state("relation", name, verb_property(verb), told_of)
            elif match[2] == "l" and verb.text in ("있", "위치", "소재") and told_of.kind == "entity":
                sentence.state("relation", told_of, _LOCATED_IN, name)


def _relate(sentence: Sentence, subject: Unit, relation: Mention, target: Unit) -> None:
    if subject.name and target.name:
        sentence.state("relation", subject.name, relation, target.name)
