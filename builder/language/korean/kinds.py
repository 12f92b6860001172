"""Is-a statements and definitions."""

import re
from itertools import pairwise
from textwrap import shorten

from msgspec.structs import replace

from builder.language.analysis import MAX_DEFINITION_LENGTH
from builder.language.evidence import Mention
from builder.language.korean import words
from builder.language.korean.phrases import noun_words, units_of
from builder.language.korean.sentences import Sentence, without_asides
from builder.language.korean.shapes import ORGANIZATION, is_action, is_proper
from builder.language.korean.terms import term
from builder.language.korean.units import Unit

_DEFINING = re.compile("말한다|뜻한다|의미한다|가리킨다|이른다|말하[며고되]|말합니다|의미합니다|뜻합니다")
_DEFINITION = re.compile(
    r"""(?:["“'‘]([^"”'’]{1,60})["”'’](?:\([^()]{1,60}\))?(?:이?란|이?라 ?함은|[은는])"""
    r"|^((?:\w{1,20} ){0,2}?\w{2,20}?)(?:이?란|이?라 ?함은)) "
    rf"((?:[^()]|\((?:[^()]|\([^()]{{0,100}}\)){{0,400}}\)){{2,1000}}?[을를]) (?:{_DEFINING.pattern})"
)
# The codes before the last member of a list
_LISTED = re.compile(r"[&w][PECTna]*g?$|[CT]wE[^o]*$|[&w]anl$|[PECTn][&w][^o]{0,8}[lr]M$|[PECTn][&w][^JK]{0,8}M$")
_EXAMPLES = re.compile(r"((?:[PECT][&w]){0,12}[PECT])(eg?|wM)(?:nrM)?([CT])(?=([tsorwxy&l]|$))")  # 사과, 배 등의 과일
_LISTING = re.compile(r"([CT])(?:gn)?([rl])((?:[PECTn][&w]){1,12}[PECT])e?sF")  # 과일로는 사과, 배 등이 있다
_SORTING = re.compile(r"[CT]t((?:[CT][&w]){0,12}[CT])e?([lr])F-?")  # 펌프는 원심펌프와 기어펌프로 나뉜다
_ENTRY = re.compile(r"C-[^tw]{1,40}(?<!&)[orls]Mn?(C)-?")  # 보일러: 물을 데우는 장치
_APPOSITION = re.compile(r"([CT])yM([PEC])(?=[tsorwxlg&]|(?<=[PE])$)")  # 금융기관인 국민은행
_COPULA = re.compile(
    r"(?:a(?=[PE]))?(?P<children>(?:[PECT][&w]){0,6}[PECT])t(?P<modifiers>(?:[^t]{0,60}?M)??[^ts!]{0,20}?)(?P<parent>[CT])"
    r"(?:y[FJ]|(?P<one_of>ga?nyF|[ng]ay?F|nQyF|gQyF)|(?P<as>r))"  # 이다; 의 일종이다; 로서
)
_TITLES = re.compile("(?:T&){1,4}T$")  # 배우, 가수
_ALSO = re.compile("(?<=J)&?([CT])y[FJ]")  # The 가수이다 of 배우이자 가수이다
_TITLE_BESIDE = re.compile(r"T(?=P)|(?<=P)T|(?<=Pn)T|(?<=PE)T")  # 배우 전지현; 신동빈 회장
_QUOTING = re.compile('[은는] ["“]')


def find_kinds(sentence: Sentence) -> Mention | None:
    """Records the sentence's is-a statements. Returns the name that it defines, if it does."""
    codes = sentence.codes
    defined = _definitions(sentence) if _DEFINING.search(sentence.text) else None
    if "P" in codes:
        _titles(sentence)
    if not sentence.is_asserted:
        return defined
    if "e" in codes or "wM" in codes:
        _examples(sentence)
    if (listing := _LISTING.search(codes)) and sentence.units[listing.end() - 1].text == "있":
        _listing(sentence, listing)
    if sorting := _SORTING.fullmatch(codes):
        _sorting(sentence, sorting)
    if (
        ":" in sentence.text
        and (entry := _ENTRY.fullmatch(codes))
        and sentence.text.startswith(sentence.units[0].text + ":")
    ):
        _is_a(sentence, sentence.units[0].name, sentence.units[entry.start(1)])
        _define(sentence, sentence.units[0].name, sentence.text.partition(":")[2])
    if "yM" in codes:
        _appositions(sentence)
    if not defined and (match := _COPULA.match(codes)):
        _copula(sentence, match)
    return defined


def _is_a(sentence: Sentence, child: Mention | None, parent: Unit) -> None:
    # A parent that is spelled as the child with more in front is the narrower of the two.
    if child and child.name not in words.GENERAL and parent.name and not parent.name.name.endswith(child.name):
        sentence.state("is_a", child, None, parent.name)


def _definitions(sentence: Sentence) -> Mention | None:
    """Records each `"X"란 … Y를 말한다`, and returns the first X."""
    names = []
    for match in _DEFINITION.finditer(sentence.passage.text[sentence.start : sentence.end]):
        spelling = without_asides(match[1] or match[2]).strip()
        name = term(spelling, "entity" if all(map(is_proper, noun_words(spelling))) else "class")
        if name.name and name.name not in words.GENERAL:
            names.append(name)
            _define(sentence, name, match[3][:-1])
            if not spelling.endswith("등") and (genus := _genus(match[3])):
                _is_a(sentence, name, genus)
    return names[0] if names else None


def _genus(definition: str) -> Unit | None:
    """The Y of "… Y를" or "… Y로서 … 것을", unless Y is one of a list: then the term is their union."""
    units = units_of(without_asides(definition))
    position = len(units) - 2
    if position > 0 and units[position].text == "것":
        position = next((index - 1 for index in range(position, 0, -1) if units[index].text == "로서"), position)
    if position < 0 or units[position].code not in "CT" or units[position].faint:
        return None
    before = "".join(unit.code for unit in units[max(0, position - 12) : position])
    head = units[position].text[-2:]
    is_parallel = any(unit.text.endswith(head) and joint.code in "&w" for unit, joint in pairwise(units[:position]))
    return None if is_parallel or _LISTED.search(before) else units[position]


def _define(sentence: Sentence, name: Mention | None, text: str) -> None:
    if name and name.name not in words.GENERAL:
        sentence.state("definition", name, None, shorten(text, MAX_DEFINITION_LENGTH, placeholder=" …"))


def _sorting(sentence: Sentence, match: re.Match[str]) -> None:
    """A는 C에 해당한다. C는 A와 B로 나뉜다, which is also said of parts, so each must end as C does."""
    topic, verb = sentence.units[0], sentence.units[match.end(2)]
    members = sentence.listed(match, 1)
    if match[2] == "l" and verb.text == "해당" and not verb.mood and len(members) == 1:
        _is_a(sentence, topic.name, members[0])
    elif match[2] == "r" and verb.text in ("나뉘", "나누", "구분", "분류") and verb.mood != "unreal":
        for member in members:
            if member.text.endswith(topic.text[-2:]):
                _is_a(sentence, member.name, topic)


def _listing(sentence: Sentence, match: re.Match[str]) -> None:
    """With 에는 the list may be of parts, unless it is called one of 종류 or a member ends as the parent does."""
    parent, members = sentence.units[match.start(1)], sentence.listed(match, 3)
    if match.start(2) > match.end(1):
        are_kinds = sentence.units[match.start(2) - 1].text == "종류"
    else:
        are_kinds = match[2] == "r" or any(member.text.endswith(parent.text) for member in members)
    for member in members if are_kinds else ():
        _is_a(sentence, member.name, parent)


def _examples(sentence: Sentence) -> None:
    """A, B 등의 C; A와 같은 C. The same words also make a plain genitive: 시설 등의 소유자."""
    units, codes = sentence.units, sentence.codes
    for match in _EXAMPLES.finditer(codes):
        parent = units[match.start(3)]
        members = sentence.listed(match, 1)
        if match[2] == "wM" and units[match.start(2) + 1].text != "같":
            continue
        if parent.name is None or parent.faint or (match[1] in "CT" and match[2] != "wM"):
            continue
        before = codes[match.start() - 1 : match.start()]
        # A whole line that is nothing else reads as if it went on.
        is_line = match.span() == (0, len(codes)) and not sentence.start and "," in sentence.text
        after = match[4] or ("t" if is_line else "")
        if not _is_category(parent.name, members, (before or "-") + match[1][1::2] + match[2] + after):
            continue
        # What stands before the list may belong to its first member alone, or make it part of another list.
        if len(members) > 1 and before in ("g", "n", "E", "C"):
            members = members[1:]
        if match[2] == "e" and units[match.end(1) - 2].text == "또는":  # A, B 또는 (C 등 D)
            members = members[-1:]
        # A bare noun may head many names, so it takes a parent only from a list that nothing else leans on.
        is_clean = before not in ("M", "g", "n", "&", "w", "E", "C") and after != ""
        for member in members:
            if member.name and (is_clean or member.name.heads or member.name.kind == "entity"):
                _is_a(sentence, member.name, parent)


def _is_category(parent: Mention, members: list[Unit], around: str) -> bool:
    """`around` holds the codes before the list, of its joints, up to the parent and after the parent."""
    head = parent.name[-2:]
    if around.endswith(("&", "w", "x")):
        return False
    if members[-1].text.endswith(head):
        return True
    if (
        words.ending(parent.name, words.RELATIONAL)
        or parent.name[-1] in "성자인원량률율액료"
        or is_action(parent.heads[-1] if parent.heads else parent.name)
    ):
        return False
    if all(member.code in "PE" for member in members):
        return True
    if "w" in around[1:].replace("wM", "") or around.endswith("eg") or ("eg" in around and " " in parent.spelling):
        return False
    # A list that opens with a noun that names nothing is one of fields or deeds: 교통·복지·문화 등의 환경.
    return not around.startswith("&") and not around.endswith(("l", "r", "es"))


def _appositions(sentence: Sentence) -> None:
    """C인 A. Before a common noun it often only narrows it: 공무원인 위원."""
    units, codes = sentence.units, sentence.codes
    for match in _APPOSITION.finditer(codes):
        parent, child = units[match.start(1)], units[match.start(2)]
        if (
            parent.text.endswith("적")
            or units[match.start() + 2].mood
            or codes[match.start() - 1 : match.start()] in ("s", "&")
        ):
            continue
        is_status = match[1] == "T" or words.ending(parent.text, words.RELATIONAL) or parent.text[-1] in "자인"
        if match[2] != "C" or (codes[match.end()] == "t" and not is_status):
            _is_a(sentence, child.name, parent)


def _copula(sentence: Sentence, match: re.Match[str]) -> None:
    """A는 C이다, A는 C의 일종이다, A는 C로(서) …, A는 법인으로 한다."""
    units = sentence.units
    *others, child = sentence.listed(match, "children")
    parent, last = units[match.start("parent")], units[match.end() - 1]
    # In "A 및 B 시설은" the first is not whole, and "A와 B는 동료이다" tells of the pair.
    if others and (match["as"] or " " in child.text or parent.text in words.MUTUAL):
        return
    if parent.text in words.REPORTING or child.text in words.ATTRIBUTES or _QUOTING.search(sentence.text):
        return
    titles = not match["as"] and _TITLES.search(sentence.codes, match.start("modifiers"), match.end("parent"))
    if last.mood or (match["modifiers"].endswith(("K", "&", "w", "o")) and not titles):
        return
    if match["one_of"] and units[match.end() - 3].text not in words.SORTS:
        return
    if match["as"]:
        following = units[match.end() : match.end() + 1]
        stipulated = parent.text.endswith("법인") and [(u.text, u.code, u.mood) for u in following] == [("하", "F", "")]
        plain = match["children"] in "PE" and last.text == "로서" and "yF" in sentence.codes
        introduced = plain or [unit.text for unit in following] == [","]
        if not (stipulated or introduced):
            return
        if stipulated and child.name and child.name.kind == "class":
            # True of the one 공단 that this statute sets up, so it holds only where that is a short name.
            child = replace(child, name=replace(child.name, name="?" + child.name.name))
    if not others and not match["as"] and "M" in match["modifiers"] and last.code == "F" and match["children"] == "C":
        _define(sentence, child.name, sentence.text)
    parents = [*(sentence.listed(titles, 0) if titles else [parent]), *_second_noun(sentence, match.end())]
    for member in (*others, child):
        for kind in parents:
            _is_a(sentence, member.name, kind)
        if member.name and member.code == "E" and words.ending(parent.text, words.FIRMS):
            sentence.passage.classify(member.name, ORGANIZATION)


def _second_noun(sentence: Sentence, position: int) -> list[Unit]:
    match = _ALSO.match(sentence.codes, position)
    if match is None or sentence.units[match.end() - 1].mood:
        return []
    return [noun for noun in sentence.listed(match, 1) if noun.text not in words.REPORTING]


def _titles(sentence: Sentence) -> None:
    """배우 전지현, 신동빈 회장."""
    units, codes = sentence.units, sentence.codes
    for match in _TITLE_BESIDE.finditer(codes):
        title = match.start()
        person = (
            units[title + 1]
            if codes[title + 1 : title + 2] == "P" and "P" not in codes[max(0, title - 2) : title]
            else units[codes.rfind("P", 0, title)]
        )
        if person.broad:
            _is_a(sentence, person.name, units[title])
