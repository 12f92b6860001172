"""English: names, classes and statements from a lexicon and sentence patterns."""

from builder.language.english.labels import analyse_terms, latin_name
from builder.language.english.prose import extract
from builder.language.english.terms import parse_question, search_terms

__all__ = ["analyse_terms", "extract", "latin_name", "parse_question", "search_terms"]
