"""Analyse: a chunk's text to its names and statements."""

import unicodedata
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from builder.language.analysis import Analysis, Heading, Passage, Question
from builder.language.dispatch import by_language, extractor, language_of
from builder.language.evidence import Kind, Mention
from builder.language.keys import qualified
from builder.language.layout import Layout, is_caption, lay_out
from builder.language.tables import read_fields, read_table


def analyse(texts: Sequence[str]) -> list[Analysis]:
    """One analysis a text, each a function of that text alone."""
    layouts = [lay_out(text) for text in texts]
    passages = [passage for layout in layouts for passage in layout.passages]
    for language, positions in by_language([passage.text for passage in passages]).items():
        extractor(language).extract([passages[position] for position in positions])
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
    analysis.terms = " ".join([term for passage in layout.passages for term in passage.terms])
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
    spellings = [unicodedata.normalize("NFC", " ".join(spelling.split())) for spelling in spellings]
    found: dict[int, Mention] = {}
    for language, positions in by_language(spellings).items():
        names = extractor(language).analyse_terms([spellings[position] for position in positions], kind)
        found.update(zip(positions, names, strict=True))
    return [found[position] for position in range(len(spellings))]


def parse_question(text: str) -> Question:
    """A question's search terms, and the key of every run of words that could be a name."""
    text = unicodedata.normalize("NFC", text)
    return extractor(language_of(text)).parse_question(text)
