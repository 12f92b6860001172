"""The subject that a sentence points back at, or leaves out."""

import re

from builder.language.analysis import TOPIC
from builder.language.evidence import Mention
from builder.language.korean import words
from builder.language.korean.sentences import Sentence
from builder.language.korean.shapes import ORGANIZATION, PERSON
from builder.language.korean.units import Unit

_PRONOUN = re.compile(
    r"(?:(?P<person>그|그녀)|(?P<own>당사|(?:우리|저희) 회사)|동사|[이그동] (?:회사|기업|업체)"
    r"|(?P<product>[본이] (?:제품|기기)))[은는] "
)
_COMPANY = Mention(TOPIC + "company", "당사", "entity")
_PRODUCT = Mention(TOPIC + "product", "본 제품", "entity")


def bind_pronoun(sentence: Sentence, last: Mention | None) -> None:
    """Puts a name in place of the 그 or 이 회사 that opens the sentence. `last` is the subject of the one before."""
    match = _PRONOUN.match(sentence.text)
    if not match or (end := sentence.codes.find("t")) < 1:
        return
    broad = last and sentence.passage.analysis.types.get(last.name)
    if match["person"]:
        name = last if broad in (None, PERSON) else None
    elif match["product"]:
        name = last if last and broad is None else _PRODUCT
    elif match["own"] or last is None:
        name = _COMPANY
    else:
        name = last if broad in (None, ORGANIZATION) else None
    unit = Unit("P" if match["person"] else "E", name.spelling, name) if name else Unit("n", match[0])
    sentence.units[:end] = [unit]
    sentence.codes = unit.code + sentence.codes[end:]


def next_subject(sentence: Sentence, topic: Mention | None, last: Mention | None) -> Mention | None:
    """Whom a following sentence with no subject speaks of. 본사는 대전에 있다 is still about the company."""
    if topic and topic.kind == "entity":
        return topic
    return last if sentence.units[0].text in words.ATTRIBUTES else None
