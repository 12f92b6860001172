"""Runs the English steps in order over each passage."""

import re
from collections.abc import Sequence

from builder.language.analysis import TOPIC, Passage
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
_LONGEST_SENTENCE = 200
"""In tokens. A longer run is a list or a fault of conversion, and gives names but no statements."""

Title = tuple[list[str], Mention]


def extract(passages: Sequence[Passage]) -> None:
    """Fill each passage's analysis. Passages of one chunk must be next to each other."""
    title: Title | None = None
    chunk = None
    for position, passage in enumerate(passages):
        if passage.analysis is not chunk:
            chunk, title = passage.analysis, None
        line = Line(passage)
        if not line.words:
            continue
        passage.terms += token_terms(line.words)
        if passage.is_label:
            if passage.is_title:
                body = [other.text for other in passages[position + 1 : position + 4] if other.analysis is chunk]
                name, broad = read_title(line, " ".join(body))
                title = (line.words, name) if name and name.kind == "entity" else None
            else:
                name, broad = read_label(line)
            passage.subject = name
            if name and broad:
                passage.classify(name, broad)
            # Capitals in a short heading are typography.
            if name or len(line.words) < 4 or not any(code in "nsxzydwvj" for code in line.shape):
                continue
        _read_prose(line, title)


def _read_prose(line: Line, title: Title | None) -> None:
    sentences = split_sentences(line)
    mark_names(line, title)
    settle_verbs(line)
    passage, shape, discourse = line.passage, line.shape, Discourse()
    for start, end in sentences:
        # A lone noun is a concept where the text speaks in general, and scenery where it speaks of named things.
        general = (
            shape.find("E", start, end) < 0 and shape.find("e", start, end) < 0 and shape.find("h", start, end) < 0
        )
        for phrase in (_PHRASE if general else _COMPOUND).finditer(shape, start, end):
            if (kind := class_at(line, *phrase.span())) and (general or " " in kind.spelling):
                passage.mention(kind)
        if end - start > _LONGEST_SENTENCE or shape.find("?", start, end) >= 0:
            continue
        sentence = Sentence(line, start, end, discourse)
        read_subject(sentence)
        read_patterns(sentence)
        subject = sentence.subject
        if not start and subject and subject.name[0] != TOPIC and not passage.is_label:
            passage.subject = subject
            passage.mention(subject)
    passage.analysis.mentions += line.names.values()
