"""Runs the English steps in order over each passage."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from builder.batches import batched
from builder.language.analysis import TOPIC, Chunk, Passage
from builder.language.english.aliases import read_definition
from builder.language.english.capitals import note_title
from builder.language.english.classes import class_at
from builder.language.english.labels import bare_title, is_ordinary, read_heading, read_label, read_title
from builder.language.english.names import Named, Title, mark_names
from builder.language.english.patterns import read_patterns
from builder.language.english.sentence import Discourse, Sentence
from builder.language.english.subjects import read_subject
from builder.language.english.tagging import settle_verbs, split_sentences
from builder.language.english.terms import token_terms
from builder.language.english.tokens import Line
from builder.language.layout import is_caption

_COMPOUND = re.compile(r"j?n{1,5}[ns](?![nsE])")
_PHRASE = re.compile(r"j?n{0,5}[ns](?![nsE])")
_PARTICULAR = re.compile("[Eeh]")
_LOWER_CASE = re.compile("[nsxzydwvj]")
_UNMARKED_HEADING = re.compile(r"(?:0\.?)?[A-Z](?:[A-Z&,oc4tp]{0,7}[A-Z])?:?")  # 4. Limitation of Liability
_TERM_LIST = re.compile(r"(?:[jnsEQ=]{1,4},c?){2,40}[jnsEQ=]{1,4}")
_AT_ONCE = 200
_SHORT_SENTENCE = 8
_LONGEST_SENTENCE = 200
"""In tokens. A longer run is a list or a fault of conversion, and gives names but no statements."""


def extract(chunks: Sequence[Chunk]) -> None:
    """Record each passage's names, statements and search terms.

    Each step runs over many chunks before the next starts, which keeps its code and tables in the processor's cache.
    """
    for batch in batched(chunks, _AT_ONCE):
        some = [[Line(passage) for passage in chunk] for chunk in batch]
        for line in chain.from_iterable(some):
            line.passage.terms += token_terms(line.words)
        prose = [it for lines in some for it in _read_labels(lines)]
        for line, _ in prose:
            split_sentences(line)
        for line, title in prose:
            mark_names(line, title)
        for line, _ in prose:
            settle_verbs(line)
        for line, _ in prose:
            _mention_classes(line)
        for line, _ in prose:
            _read_sentences(line)


def _read_labels(lines: list[Line]) -> Iterator[tuple[Line, Title | None]]:
    """Read a chunk's title, headings and cells. Yields the lines of prose, each with the title above it."""
    title: Title | None = None
    for position, line in enumerate(lines):
        passage = line.passage
        if not line.words:
            continue
        if passage.is_title:
            body = _body(lines, position)
            bare = bare_title(line, body)
            _name_label(passage, read_title(bare, body))
            if passage.subject and passage.subject.kind == "entity":
                title = Title(bare.words, passage.subject)
                note_title(passage.analysis, passage.subject)
        elif passage.is_heading:
            _name_label(passage, read_heading(line, _body(lines, position)))
        elif passage.is_label:
            _name_label(passage, read_label(line))
        elif _UNMARKED_HEADING.fullmatch(line.shape) and _is_heading(line, lines[position + 1 : position + 2]):
            if heading := read_heading(line, _body(lines, position)):
                passage.mention(heading.name)
                if heading.broad:
                    passage.classify(heading.name, heading.broad)
            continue
        # A label that is no name may be a sentence. If it is short or all in capitals, those are typography.
        if not passage.is_label or (not passage.subject and len(line.words) > 3 and _LOWER_CASE.search(line.shape)):
            yield line, title


def _is_heading(line: Line, following: list[Line]) -> bool:
    """Ordinary words in Title Case are a heading if numbered or above a sentence, but Red Hat in a list is a name."""
    passage = line.passage
    heads = line.shape[0] == "0" or any(not is_caption(it.passage.text) for it in following)
    return (passage.text.isupper() or (heads and not passage.is_item)) and is_ordinary(line)


def _body(lines: list[Line], position: int) -> str:
    """The text just after a heading."""
    analysis = lines[position].passage.analysis
    return " ".join(it.passage.text for it in lines[position + 1 : position + 4] if it.passage.analysis is analysis)


def _name_label(passage: Passage, named: Named | None) -> None:
    if named:
        passage.subject = named.name
        if named.broad:
            passage.classify(named.name, named.broad)


def _read_sentences(line: Line) -> None:
    passage, discourse = line.passage, Discourse()
    for start, end in line.sentences:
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


def _mention_classes(line: Line) -> None:
    """A compound is a class wherever it stands. A lone noun is mostly scenery.

    It counts in a sentence about no named thing, if it opens the sentence, the sentence is short, or it comes again.
    It also counts in a bare list of terms.
    """
    mentions, shape, sentences = line.passage.analysis.mentions, line.shape, line.sentences
    met: set[str] = set()
    for start, end in sentences:
        listed = len(sentences) == 1 and _TERM_LIST.fullmatch(shape)
        general = listed or not _PARTICULAR.search(shape, start, end)
        for phrase in (_PHRASE if general else _COMPOUND).finditer(shape, start, end):
            if not (kind := class_at(line, *phrase.span())):
                continue
            if " " in kind.spelling:
                mentions.append(kind)
            elif general and shape[phrase.start() - 1 : phrase.start()] not in ("0", "2"):  # not the unit of "10 bar"
                if listed or kind.name in met or phrase.start() - start < 2 or end - start <= _SHORT_SENTENCE:
                    mentions.append(kind)
                met.add(kind.name)
