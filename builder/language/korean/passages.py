"""Fills each passage with what its text says."""

import re
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from builder.language.analysis import Chunk, Passage
from builder.language.broad import LAW
from builder.language.evidence import Mention
from builder.language.korean import words
from builder.language.korean.aliases import find_aliases
from builder.language.korean.kinds import find_kinds
from builder.language.korean.names import is_surname, whole
from builder.language.korean.phrases import noun_words, search_terms, units_of
from builder.language.korean.pronouns import bind_pronoun, next_subject
from builder.language.korean.relations import find_relations
from builder.language.korean.sentences import sentences
from builder.language.korean.terms import term

_ARTICLE = re.compile(r"(제 ?\d{1,4} ?[조장절편관](?:의\d{1,3})?)(?: *\(+(.{0,200}?)\)+$| +(?![^ ]*[따관의]))")
_NUMBERING = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+|[가나다라마바사아ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩ][.)]) +")
_GENRE = re.compile(rf"(?<=\w) (?:{'|'.join(' ?'.join(genre) for genre in sorted(words.GENRES))})$")
_MAX_LABEL = 80


def extract(chunks: Sequence[Chunk]) -> None:
    """Records the names, statements and search terms of each passage."""
    for passage in chain.from_iterable(chunks):
        if passage.is_label and (name := _label(passage)):
            passage.subject = name
            passage.terms += search_terms(passage.text)
        else:
            _prose(passage)


def _prose(passage: Passage) -> None:
    last: Mention | None = None
    for number, sentence in enumerate(sentences(passage)):
        find_aliases(sentence)
        bind_pronoun(sentence, last)
        defined, topic = find_kinds(sentence), find_relations(sentence, last)
        if (topic or last) and ("t" in sentence.codes or "s" in sentence.codes):
            last = next_subject(sentence, topic, last)
        if defined:
            _is_about(passage, defined)
        if not number and not passage.is_label:
            passage.subject = defined or (topic if topic and not is_surname(topic) else None)
    # A statute in plain text has no mark on its headings but their numbers.
    if not passage.is_label and (article := _ARTICLE.match(passage.text)) and article[2] and (name := _label(passage)):
        _is_about(passage, name)


def _is_about(passage: Passage, name: Mention) -> None:
    """Of a chunk's mentions of one name, the first is kept."""
    passage.analysis.mentions.insert(0, replace(name, role="about"))


def _label(passage: Passage) -> Mention | None:
    """The name that a heading or a cell is as a whole."""
    text = passage.text.strip()
    if len(text) > _MAX_LABEL:
        return None
    if passage.is_title:
        text = _GENRE.sub("", text)
    if article := _ARTICLE.match(text):
        text = article[2] or text[article.end() :]
    elif numbering := _NUMBERING.match(text):
        text = text[numbering.end() :]
    elif _is_law(text):
        law = whole(text, (), "entity")
        passage.classify(law, LAW)
        return law
    units = units_of(text.replace("(주)", "㈜"))
    if len(units) == 1 and units[0].name and not is_surname(units[0].name):
        if units[0].broad:
            passage.classify(units[0].name, units[0].broad)
        return units[0].name
    if not article and units and all(unit.code in "PETCnQg" for unit in units) and units[-1].name:
        return term(text, "entity" if any(unit.code in "PEQ" for unit in units) else "class")
    return None


def _is_law(text: str) -> bool:
    """민법 and …에 관한 법률, but not 사용 방법."""
    if not text.endswith(words.LAW_ENDINGS) or text in words.LAW_ENDINGS:
        return False
    last = noun_words(text)[-1]
    return last.text not in words.EMPTY and not {last.text, last.parts[-1][0]} & words.METHODS
