"""Runs the English steps in order over each passage."""

import re
from collections.abc import Sequence

from builder.language.analysis import TOPIC, Passage
from builder.language.english.aliases import read_definition
from builder.language.english.classes import class_at
from builder.language.english.labels import read_label, read_title
from builder.language.english.names import mark_names
from builder.language.english.patterns import read_patterns
from builder.language.english.sentence import Discourse, Sentence
from builder.language.english.subjects import read_subject
from builder.language.english.tagging import settle_verbs, split_sentences
from builder.language.english.terms import token_terms
from builder.language.english.tokens import Line
from builder.language.evidence import Mention

_COMPOUND = re.compile(r"j?n{1,5}[ns](?![nsE])")
_PHRASE = re.compile(r"j?n{0,5}[ns](?![nsE])")
_PARTICULAR = re.compile("[Eeh]")
_LOWER_CASE = re.compile("[nsxzydwvj]")
_SHORT_SENTENCE = 8
_LONGEST_SENTENCE = 200
"""In tokens. A longer run is a list or a fault of conversion, and gives names but no statements."""

Title = tuple[list[str], Mention]


def extract(passages: Sequence[Passage]) -> None:
    """Fill each passage's analysis. The passages of one chunk must be in order, with no other chunk's between them."""
    title: Title | None = None
    titled = None
    for position, passage in enumerate(passages):
        line = Line(passage)
        if not line.words:
            continue
        passage.terms += token_terms(line.words)
        if passage.is_title:
            body = [other.text for other in passages[position + 1 : position + 4] if other.analysis is passage.analysis]
            _name_label(passage, *read_title(line, " ".join(body)))
            if passage.subject and passage.subject.kind == "entity":
                title, titled = (line.words, passage.subject), passage.analysis
        elif passage.is_label:
            _name_label(passage, *read_label(line))
        # A label that is no name may be a sentence. If it is short or all in capitals, those are typography.
        if not passage.is_label or (not passage.subject and len(line.words) > 3 and _LOWER_CASE.search(line.shape)):
            _read_prose(line, title if passage.analysis is titled else None)


def _name_label(passage: Passage, name: Mention | None, broad: Mention | None) -> None:
    passage.subject = name
    if name and broad:
        passage.classify(name, broad)


def _read_prose(line: Line, title: Title | None) -> None:
    sentences = split_sentences(line)
    mark_names(line, title)
    settle_verbs(line)
    passage, discourse = line.passage, Discourse()
    _mention_classes(line, sentences)
    for start, end in sentences:
        if end - start > _LONGEST_SENTENCE or line.shape.find("?", start, end) >= 0:
            continue
        sentence = Sentence(line, start, end, discourse)
        if not read_definition(sentence):
            read_subject(sentence)
        read_patterns(sentence)
        subject = sentence.subject
        if not start and subject and subject.name[0] != TOPIC and not passage.is_label:
            passage.subject = subject
            passage.mention(subject)
    passage.analysis.mentions += line.names.values()


def _mention_classes(line: Line, sentences: list[tuple[int, int]]) -> None:
    """A compound is a class wherever it stands. A lone noun is mostly scenery.

    It counts in a sentence about no named thing, if it opens the sentence, the sentence is short, or it comes again.
    """
    mentions, shape = line.passage.analysis.mentions, line.shape
    met: set[str] = set()
    for start, end in sentences:
        general = not _PARTICULAR.search(shape, start, end)
        for phrase in (_PHRASE if general else _COMPOUND).finditer(shape, start, end):
            if not (kind := class_at(line, *phrase.span())):
                continue
            if " " in kind.spelling:
                mentions.append(kind)
            elif general:
                if kind.name in met or phrase.start() - start < 2 or end - start <= _SHORT_SENTENCE:
                    mentions.append(kind)
                met.add(kind.name)
