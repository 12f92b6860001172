"""Text to evidence, in Korean and English: `analyse` reads each chunk alone, `resolve` reads a document's analyses."""

from builder.language.analyser import analyse, analyse_terms, parse_question
from builder.language.analysis import Analysis, Question, Span
from builder.language.keys import name_key, qualified
from builder.language.resolver import resolve

VERSION = 3
"""Stored with each analysis. Raise it whenever the same text would be analysed differently."""

__all__ = [
    "VERSION",
    "Analysis",
    "Question",
    "Span",
    "analyse",
    "analyse_terms",
    "name_key",
    "parse_question",
    "qualified",
    "resolve",
]
