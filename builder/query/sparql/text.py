"""A query's text as tokens, so that terms can be found and replaced. The guard does not rest on this.

Oxigraph shows no syntax tree, and a parser would refuse the malformed queries that are here to be mended.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal

import pyoxigraph as ox
from msgspec import Struct

from builder.documents import clean
from builder.errors import InputError
from builder.query.sparql.results import XSD, QueryError, Term

Parameter = str | int | Decimal | float | bool | date | Term

SUBCLASS_OF = "http://www.w3.org/2000/01/rdf-schema#subClassOf"

# A string's closing quote is optional, or each quote of an unclosed one would be scanned to the end again.
# Oxigraph reads `?a<?b&&?c>1` as two comparisons, so what looks like an expression is no IRI.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*)
    |(?P<string>\"\"\"(?:\\.|(?!\"\"\")[^\\])*+(?:\"\"\")?|'''(?:\\.|(?!''')[^\\])*+(?:''')?
        |"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)
    |(?P<iri><(?![?$=(\d-])(?:(?!&&)[^<>"{}|^`\\\x00-\x20])*+>)
    |(?P<variable>[?$]\w+)
    |(?P<name>(?:[^\W\d][\w-]{0,63}+)?:(?:\.{0,8}+(?:[\w:%-]|\\.))*+)
    |(?P<word>\w+)
    |(?P<sign>[^ \t\r\n])""",
    re.VERBOSE | re.DOTALL,
)
_LOCAL = re.compile(r"(?!-)(?:[A-Za-z0-9_:가-힣-]|%[0-9A-F]{2})+")
_SYNTAX = re.compile(r"[\x00-\x1f!-/:-@\[-^`{-\x7f]")


class Token(Struct, frozen=True):
    kind: str
    text: str
    start: int

    @property
    def keyword(self) -> str:
        return self.text.upper() if self.kind in ("word", "sign") else ""


def tokens(query: str) -> list[Token]:
    found = _TOKEN.finditer(query)
    return [Token(it.lastgroup or "", it[0], it.start()) for it in found if it.lastgroup != "comment"]


def select_depths(found: list[Token]) -> Iterator[tuple[Token, int | None]]:
    """Each token with, if it is in a SELECT clause, how many brackets are open."""
    depth: int | None = None
    for token in found:
        if token.keyword == "SELECT":
            depth = 0
        elif depth == 0 and token.keyword == "{":
            depth = None
        elif depth is not None:
            depth += (token.keyword == "(") - (token.keyword == ")")
        yield token, depth


def replaced(query: str, edits: Mapping[Token, str]) -> str:
    pieces, end = [], 0
    for token in sorted(edits, key=lambda token: token.start):
        pieces += [query[end : token.start], edits[token]]
        end = token.start + len(token.text)
    return "".join(pieces) + query[end:]


def iris(query: str, prefixes: Mapping[str, str]) -> dict[Token, str]:
    """Each IRI and prefixed name in the query's body, written out."""
    known, found, remaining = dict(prefixes), {}, iter(tokens(query))
    for token in remaining:
        if token.keyword == "PREFIX":
            known[next(remaining, token).text.removesuffix(":")] = next(remaining, token).text[1:-1]
        elif token.kind == "iri":
            found[token] = token.text[1:-1]
        elif token.kind == "name" and (parts := token.text.partition(":"))[0] in known:
            found[token] = known[parts[0]] + parts[2].replace("\\", "")
    return found


def compact(iri: str, prefixes: Mapping[str, str]) -> str:
    """The shortest way to write an IRI in a query."""
    for prefix, namespace in prefixes.items():
        if iri.startswith(namespace) and _LOCAL.fullmatch(iri, len(namespace)):
            return f"{prefix}:{iri[len(namespace) :]}"
    return f"<{iri}>"


def shown(term: Term | None, prefixes: Mapping[str, str]) -> str:
    """A result's cell for a reader: an IRI shortened, a quantity with its unit."""
    if term is None:
        return ""
    if term.type == "uri":
        return compact(term.value, prefixes)
    is_quantity = term.datatype and not term.datatype.startswith(XSD)
    return f"{term.value} {compact(term.datatype, prefixes)}" if is_quantity else term.value


def parse_term(text: str, prefixes: Mapping[str, str]) -> Term:
    """One term as Turtle writes it: `:invoice`, `<urn:x>`, `12.50`, `"2024-01-31"^^xsd:date`."""
    declared = "".join(f"PREFIX {prefix}: <{namespace}> " for prefix, namespace in prefixes.items())
    try:
        (term,) = (quad.object for quad in ox.parse(f"{declared}[] a {clean(text)} .", ox.RdfFormat.TURTLE))
    except (SyntaxError, ValueError):
        term = None
    if isinstance(term, ox.Literal):
        return Term("literal", term.value, "" if term.language else term.datatype.value, term.language or "")
    if isinstance(term, ox.NamedNode):
        return Term("uri", term.value)
    raise InputError(f'{text[:80]!r} is not one term such as :name, <urn:x>, 12.5 or "2024-01-31"^^xsd:date')


def bind(query: str, parameters: Mapping[str, Parameter]) -> str:
    """The query with a term in place of each of these variables.

    Oxigraph's own substitution reaches only projected variables, and leaves them unbound inside BIND.
    """
    terms = {name.lstrip("?$"): _written(name, value) for name, value in parameters.items()}
    edits = {}
    for token, depth in select_depths(tokens(query)):
        if token.kind == "variable" and (term := terms.get(token.text[1:])):
            edits[token] = f"({term} AS {token.text})" if depth == 0 else f" {term} "
    if unused := terms.keys() - {token.text[1:] for token in edits}:
        raise QueryError(f"the query has no variable ?{min(unused)}")
    return replaced(query, edits)


def _written(name: str, value: Parameter) -> str:
    try:
        term = _term(value).rdf()
    except ValueError as error:
        raise QueryError(f"the value of ?{name} is not a valid term: {error}") from error
    if isinstance(term, ox.BlankNode):
        raise QueryError(f"the value of ?{name} is a blank node, which would match anything")
    if isinstance(term, ox.NamedNode):
        return str(term)
    # With every sign escaped, a value holds no syntax wherever it lands.
    escaped = _SYNTAX.sub(lambda sign: f"\\u{ord(sign[0]):04X}", term.value)
    return f'"{escaped}"@{term.language}' if term.language else f'"{escaped}"^^{term.datatype}'


def _term(value: Parameter) -> Term:
    match value:
        case Term():
            return value
        case str():
            return Term("literal", clean(value))
        case bool():
            return Term("literal", str(value).lower(), XSD + "boolean")
        case int():
            return Term("literal", str(value), XSD + "integer")
        case Decimal() | float() if (number := Decimal(str(value))).is_finite() and abs(number.adjusted()) < 400:
            return Term("literal", format(number, "f"), XSD + "decimal")
        case date():
            return Term("literal", value.isoformat(), XSD + ("dateTime" if isinstance(value, datetime) else "date"))
    raise ValueError(f"{value!r} is not a text, finite number, boolean, date or Term")
