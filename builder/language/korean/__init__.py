"""Korean: names, classes and statements from Kiwi's morphemes and sentence patterns."""

from builder.language.korean.passages import extract
from builder.language.korean.questions import parse_question
from builder.language.korean.terms import covered_terms, term

__all__ = ["covered_terms", "extract", "parse_question", "term"]
