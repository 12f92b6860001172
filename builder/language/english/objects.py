"""The far end of a relation: a list of names, a list of classes, or a value.

Each function takes the position where the object should start, and returns the one after it, or 0 if it is not there.
"""

import re

from builder.language.english.classes import class_at
from builder.language.english.names import COUNTRIES, STATES
from builder.language.english.sentence import BRACKET, PHRASE, Sentence
from builder.language.evidence import Mention

CLASS_OBJECT = re.compile(rf"[at]?(?P<phrase>{PHRASE})(?![nsoE'])")  # a heat pump
_DESCRIPTION = r'[atqh]?(?:[jnsA1TNQ]|(?<!p)Y|E=*+(?=[jnQ]{0,4}[nsTN]"?E)){0,6}(?:(?<=n),(?="))?'  # the Danish poet
_NAME_OBJECT = re.compile(rf"{_DESCRIPTION}\"?(?P<name>E)=*+(?:[,.]?\")?+(?![ns']|j[ns]){BRACKET}?")
# 3 May 1901; 1901; $40; 120 L/min
_VALUE = re.compile(r"@=*|Y(?![-nsjE/])|r?(?P<amount>\$?02?(?:%|[ns_](?![ns/])|[ns_IP]/[ns_v])?)(?![-0nsjE/o])")
_LISTED = re.compile(r",?c|,")
_NEW_CLAUSE = re.compile(r"r?[bwldv]")
_WHERE = (" in", " at", " from", " to", " near")


def relate_names(sentence: Sentence, subject: Mention, spelling: str, position: int) -> int:
    """Each name may have a description in front: "the poet Ann Lee and Tom Reed"."""
    shape, end, names = sentence.line.shape, sentence.end, sentence.line.names
    found: list[Mention] = []
    after, closed = 0, False
    while not closed and (match := _NAME_OBJECT.match(shape, position, end)):
        name, last = names[match.start("name")], bool(found) and shape[position - 1] == "c"
        if found and _NEW_CLAUSE.match(shape, match.end()) and (last or shape[match.end()] != "d"):
            break
        # In "the Prince of Waldeck and Pyrmont", Pyrmont is no second person.
        if not (last and " of " in found[-1].spelling and " " not in name.spelling):
            found.append(name)
        after, closed = match.end(), last
        comma = _LISTED.match(shape, after, end)
        if not comma:
            break
        position = comma.end()
    # With no "and" to close it, "Salem, Oregon" is an address or an apposition. So it is in "Salem, Oregon and Rome".
    for name in found if closed and not _opens_with_address(sentence, spelling, found) else found[:1]:
        sentence.relate(subject, spelling, name)
    return after


def _opens_with_address(sentence: Sentence, spelling: str, names: list[Mention]) -> bool:
    if len(names) < 3 or names[0].name in COUNTRIES or not spelling.endswith(_WHERE):
        return False
    if spelling.startswith("has ") or spelling.endswith(" to"):
        return names[1].name in COUNTRIES or names[1].name in STATES
    return True


def relate_classes(sentence: Sentence, subject: Mention, spelling: str, position: int) -> int:
    line, after = sentence.line, 0
    while match := CLASS_OBJECT.match(line.shape, position, sentence.end):
        kind = class_at(line, *match.span("phrase"))
        # "the pump" is one pump, unless the sentence speaks of kinds throughout.
        if line.shape[position] == "t" and "E" in line.shape[sentence.start : sentence.end]:
            break
        if not (kind or after) or (after and _NEW_CLAUSE.match(line.shape, match.end())):
            break
        if kind:
            sentence.relate(subject, spelling, kind)
        after = match.end()
        comma = _LISTED.match(line.shape, after, sentence.end)
        if not comma:
            break
        position = comma.end()
    return after


def relate_value(sentence: Sentence, subject: Mention, spelling: str, position: int) -> int:
    match = _VALUE.match(sentence.line.shape, position, sentence.end)
    if not match:
        return 0
    start = match.start("amount") if match["amount"] else position
    return match.end() if sentence.measure(subject, spelling, start, match.end()) else 0
