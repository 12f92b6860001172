"""English: names, classes and statements from a lexicon and sentence patterns."""

from builder.language.english.labels import latin_name, term
from builder.language.english.prose import extract
from builder.language.english.terms import parse_question, search_terms

__all__ = ["extract", "latin_name", "parse_question", "search_terms", "term"]
