"""A glossary: a term list, a table or an OWL or SKOS file, confirmed as one decision."""

from pathlib import PurePath

from builder.errors import InputError
from builder.graph.glossary import tables
from builder.graph.glossary.entries import MAX_TERMS, Entry

MAX_BYTES = 50 * 1024 * 1024
_RDF_SUFFIXES = (".owl", ".rdf", ".rdfs", ".skos", ".xml", ".ttl", ".n3", ".nt")


def read(name: str, content: bytes) -> list[Entry]:
    if len(content) > MAX_BYTES:
        raise InputError(f"a glossary has at most {MAX_BYTES >> 20} MB: split the file")
    suffix = PurePath(name).suffix.lower()
    if suffix in _RDF_SUFFIXES:
        from builder.graph.glossary import ontologies

        entries = ontologies.read(content)
    elif suffix in tables.SUFFIXES:
        entries = tables.read(suffix, content)
    else:
        known = ", ".join(filter(None, (*tables.SUFFIXES, *_RDF_SUFFIXES)))
        raise InputError(f"a glossary cannot be a {suffix} file: use one of {known}")
    if not entries:
        raise InputError("it holds no terms")
    if len(entries) > MAX_TERMS:
        raise InputError(f"a glossary has at most {MAX_TERMS:,} terms: split the file")
    return entries
