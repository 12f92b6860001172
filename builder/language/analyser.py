"""Analyse: a chunk's text to its names and statements."""

import unicodedata
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from builder.language.analysis import Analysis, Chunk, Heading, Passage, Question
from builder.language.dispatch import extractor, language_of, term
from builder.language.evidence import Kind, Mention
from builder.language.keys import qualified
from builder.language.layout import Layout, is_caption, lay_out
from builder.language.tables import read_fields, read_table


def analyse(texts: Sequence[str]) -> list[Analysis]:
    """One analysis a text, each a function of that text alone."""
    layouts = [lay_out(text) for text in texts]
    by_language: dict[str, list[Chunk]] = {}
    for layout in layouts:
        chunks: dict[str, Chunk] = {}
        for passage in layout.passages:
            chunks.setdefault(language_of(passage.text), []).append(passage)
        for language, chunk in chunks.items():
            by_language.setdefault(language, []).append(chunk)
    # In a fixed order, or a chunk that holds both languages would be analysed differently in different batches.
    for language in sorted(by_language):
        extractor(language).extract(by_language[language])
    return [_finish(layout) for layout in layouts]


def _finish(layout: Layout) -> Analysis:
    analysis = layout.analysis
    for rows in layout.tables:
        read_table(rows)
    for rows in layout.fields:
        read_fields(rows)
    analysis.headings = [Heading(level, passage.offset, _heading_name(passage)) for level, passage in layout.headings]
    analysis.opening = _opening(layout)
    analysis.mentions = list(dict.fromkeys(analysis.mentions))
    analysis.terms = " ".join([word for passage in layout.passages for word in passage.terms])
    return analysis


def _opening(layout: Layout) -> Mention | None:
    """In plain text a line such as "About us" may stand before the first sentence."""
    for passage in islice((passage for passage in layout.passages if not passage.is_label), 3):
        if passage.subject or not is_caption(passage.text):
            return passage.subject
    return None


def _heading_name(passage: Passage) -> Mention | None:
    name = passage.subject
    return replace(name, name=qualified(name.name, passage.qualifier)) if name and passage.qualifier else name


def analyse_terms(spellings: Sequence[str], kind: Kind) -> list[Mention]:
    """Each spelling read as one whole name of that kind. A spelling with no letter or digit gets an empty key."""
    return [term(unicodedata.normalize("NFC", " ".join(spelling.split())), kind) for spelling in spellings]


def parse_question(text: str) -> Question:
    """A question's search terms, and the key of every run of words that could be a name."""
    text = unicodedata.normalize("NFC", text)
    return extractor(language_of(text)).parse_question(text)
