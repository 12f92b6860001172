"""What a query gives, and its standard serialisations."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

import msgspec
import pyoxigraph as ox
from msgspec import Struct

from builder.errors import InputError

XSD = "http://www.w3.org/2001/XMLSchema#"

Native = str | int | Decimal | float | bool | date | None

_READERS: dict[str, Callable[[str], Native]] = {
    "integer": int,
    "decimal": Decimal,
    "double": float,
    "float": float,
    "boolean": lambda text: text in ("true", "1"),
    "date": date.fromisoformat,
    "dateTime": datetime.fromisoformat,
}
TABLE_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
)
GRAPH_TYPES = ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json")


class QueryError(InputError):
    """The query is malformed, is refused by the guard, or went past a limit."""


class Term(Struct, frozen=True, omit_defaults=True, gc=False):
    """An RDF term, with the fields of the SPARQL JSON format."""

    type: Literal["uri", "literal", "bnode"]
    value: str
    datatype: str = ""
    language: str = msgspec.field(default="", name="xml:lang")

    @property
    def native(self) -> Native:
        """As a Python value: a decimal is a Decimal. An IRI, and a type that Python lacks, is its text."""
        with suppress(KeyError, ValueError, ArithmeticError):
            return _READERS[self.datatype.removeprefix(XSD)](self.value)
        return self.value

    def rdf(self) -> ox.NamedNode | ox.BlankNode | ox.Literal:
        if self.type != "literal":
            return ox.NamedNode(self.value) if self.type == "uri" else ox.BlankNode(self.value)
        datatype = ox.NamedNode(self.datatype) if self.datatype else None
        return ox.Literal(self.value, datatype=datatype, language=self.language or None)


Row = list[Term | None]


class Table(Struct, kw_only=True):
    """ASK gives one column, `answer`. CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`."""

    form: Literal["select", "ask", "graph"]
    variables: list[str]
    rows: list[Row]
    truncated: bool
    """There are more rows than these."""
    warnings: list[str]
    version: int
    """Of the collection."""
    ms: float = 0.0

    def values(self) -> list[tuple[Native, ...]]:
        return [tuple(term.native if term else None for term in row) for row in self.rows]

    @property
    def media_types(self) -> tuple[str, ...]:
        return GRAPH_TYPES if self.form == "graph" else TABLE_TYPES

    def serialise(self, media_type: str) -> bytes:
        if media_type not in self.media_types:
            raise InputError(f"this query's result can be written as {', '.join(self.media_types)}")
        if self.form == "graph":
            triples = (ox.Triple(*(term.rdf() for term in row if term)) for row in self.rows)  # type: ignore[arg-type]
            return ox.serialize(triples, format=ox.RdfFormat.from_media_type(media_type)) or b""
        rows = [list(map(_inert, row)) for row in self.rows] if media_type == "text/csv" else self.rows
        standard = self._json(rows)
        if media_type == TABLE_TYPES[0]:
            return standard
        parsed = ox.parse_query_results(standard, ox.QueryResultsFormat.JSON)
        return parsed.serialize(format=ox.QueryResultsFormat.from_media_type(media_type)) or b""

    def _json(self, rows: list[Row]) -> bytes:
        if self.form == "ask":
            return msgspec.json.encode({"head": {}, "boolean": self.values()[0][0]})
        bindings = [{name: term for name, term in zip(self.variables, row, strict=True) if term} for row in rows]
        return msgspec.json.encode({"head": {"vars": self.variables}, "results": {"bindings": bindings}})


def _inert(term: Term | None) -> Term | None:
    """A spreadsheet would run text that starts like a formula."""
    if term and term.value.startswith(("=", "+", "-", "@", "\t", "\r")) and isinstance(term.native, str):
        return Term("literal", f"'{term.value}")
    return term
