"""Relations that a noun names, or that lie inside a noun phrase: X의 대표는 Y이다, X가 개발한 Y."""

import re

from builder.language.evidence import Mention
from builder.language.keys import predicate
from builder.language.korean import words
from builder.language.korean.sentences import Sentence
from builder.language.korean.shapes import ORGANIZATION, PLACE
from builder.language.korean.units import Unit, verb_property
from builder.language.values import parse_value

# X의 대표는 Y이다; 임기는 3년으로 한다; 본사는 대전에 있다
_ATTRIBUTE = re.compile(r"(?:^|(?<=J))&?a?(?:([PECT])g)?([CTn])[ts](?:a?([PEQ])T?(?:y[FJ]|(?<=Q)rF)|([E])l[FJ])")
_ROLE = re.compile(r"([PE])g([CT])(?:yM)?&?([PE])(?=[tsowx&y])")  # X의 자회사인 Y
_ROLE_AFTER = re.compile(r"a?([PE])t[^ts]{0,20}?([PE])g([CT])y[FJ]")  # Y는 X의 자회사이다
_RELATIVE = re.compile(r"(?<![&wg])([PE])([sl])M[Qn]?([PECT])(?=[tsoywxlr&])")  # X가 개발한 Y
_AFFILIATION = re.compile(r"(?P<a>P)(?P<b>E)n?T|(?P<c>E)g?(?:T(?P<d>P)|(?P<e>P)n?T)")  # 김민수 누리온텍 대표
_TURNED = re.compile(
    r"(?:(?P<thing>[EC])t(?P<doer>[PEC])[sl]"  # 법인카드는 재무팀에서 관리한다
    r"|(?P<body>[EC])l(?P<things>(?:[EC][&w]){0,8}[EC])e?o"  # 재무팀에서 법인카드를 관리한다
    r"|[PEC]t(?P<other>[EC])g?[Cn]??(?P<noun>[Cn])y)(?P<verb>F)-?"  # 압축기는 히트펌프의 부품이다
)
_LOCATED_IN = predicate("위치")
_MEMBER_OF = predicate("소속")
_HAS_PART = predicate("구성")


def find_roles(sentence: Sentence, topics: list[Mention], carried: list[Mention]) -> None:
    """`carried` is what the sentence before spoke of."""
    codes = sentence.codes
    if "P" in codes or "E" in codes:
        _beside_names(sentence)
        _relative_clauses(sentence, topics)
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
                sentence.state("relation", name, verb_property(verb), told_of)
            elif match[2] == "l" and verb.text in ("있", "위치", "소재") and told_of.kind == "entity":
                sentence.state("relation", told_of, _LOCATED_IN, name)


def _relate(sentence: Sentence, subject: Unit, relation: Mention, target: Unit) -> None:
    if subject.name and target.name:
        sentence.state("relation", subject.name, relation, target.name)
