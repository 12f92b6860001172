"""Analyse: a chunk's text to its names and statements."""

import unicodedata
from collections.abc import Sequence

from builder.language.analysis import Analysis, Heading, Passage, Question
from builder.language.dispatch import by_language, extractor, language_of
from builder.language.evidence import Kind, Mention


def analyse(texts: Sequence[str]) -> list[Analysis]:
    """One analysis a text, each a function of that text alone."""
    analyses = [Analysis() for _ in texts]
    chunks = []
    for text, analysis in zip(texts, analyses, strict=True):
        chunk, offset = [], 0
        for line in text.split("\n"):
            if line.strip():
                body = line.lstrip("# ")
                chunk.append(Passage(body, offset + len(line) - len(body), analysis, line[0] == "#"))
            offset += len(line) + 1
        chunks.append(chunk)
    passages = [passage for chunk in chunks for passage in chunk]
    for language, positions in by_language([passage.text for passage in passages]).items():
        extractor(language).extract([passages[position] for position in positions])
    for chunk, analysis in zip(chunks, analyses, strict=True):
        analysis.terms = " ".join(term for passage in chunk for term in passage.terms)
        analysis.headings = [Heading(1, p.offset, p.subject) for p in chunk if p.is_label]
    return analyses


def analyse_terms(spellings: Sequence[str], kind: Kind) -> list[Mention]:
    """Each spelling read as one whole name of that kind. A spelling with no letter or digit gets the name ""."""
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
