"""The ways in which a query that runs can still give a wrong number. SPARQL itself is silent about each."""

from collections.abc import Iterator
from itertools import pairwise

from builder.query.namespace import Namespace
from builder.query.sparql.results import XSD, Table
from builder.query.sparql.text import SUBCLASS_OF, Token, iris, tokens
from builder.rdf.triples import PREFIXES
from builder.store.classes import mixed
from builder.store.view import GraphView

_COMPARISONS = {"<", ">", "=", "!"}
_ORDERINGS = {"MIN", "MAX", "SUM", "AVG", "ASC", "DESC", "BY"}
_TIMES = {XSD + name for name in ("date", "dateTime", "gYear", "gYearMonth")}
_LOOKED_AHEAD = 6


def of_query(view: GraphView, names: Namespace, query: str) -> list[str]:
    return [*_unknown_terms(view, names, query), *_unlike_values(view, names, query), *_mixed(view, names, query)]


def of_cut(table: Table, limit: int) -> list[str]:
    if not table.truncated:
        return []
    cause = f"the row limit is {limit:,}" if len(table.rows) == limit else "the result is too large"
    return [f"Only the first {len(table.rows):,} rows are given: {cause}. Count or sum in the query itself."]


def of_gaps(query: str, table: Table) -> list[str]:
    """One for each computed column that has gaps."""
    computed = {name.text[1:] for word, name in pairwise(tokens(query)) if word.keyword == "AS"}
    return [
        f"?{name} could not be computed in {failed:,} of {len(table.rows):,} rows: an operand is missing or "
        "has the wrong type, or a decimal needs more than 18 places."
        for column, name in enumerate(table.variables)
        if name in computed and (failed := sum(row[column] is None for row in table.rows))
    ]


def _unknown_terms(view: GraphView, names: Namespace, query: str) -> Iterator[str]:
    """They match nothing, which COUNT and NOT EXISTS turn into a number. CONSTRUCT may well make up its own."""
    unknown = names.unknown(view, names.iris_in(query))
    if unknown and not any(token.keyword == "CONSTRUCT" for token in tokens(query)):
        yield f"The graph has no {', '.join(map(names.short, unknown[:10]))}: search the ontology for the right term."


def _mixed(view: GraphView, names: Namespace, query: str) -> list[str]:
    """Such a class's count is not the database's, and a name has none of a row's columns or links."""
    written = names.iris_in(query)
    found = mixed(view, set(names.ids(written).values()), subclasses=SUBCLASS_OF in written)
    labels = sorted(node.label for node in view.nodes(found).values())
    return [f"The class {label} holds names found in text as well as database rows." for label in labels]


def _unlike_values(view: GraphView, names: Namespace, query: str) -> Iterator[str]:
    """A comparison between unlike types drops the row, and quantities sort as text."""
    found = tokens(query)
    written = iris(query, names.prefixes)
    verbs = {value.text[1:]: written[it] for it, value in pairwise(found) if it in written and value.kind == "variable"}
    operands: dict[str, set[str]] = {}
    for at, token in enumerate(found):
        if token.kind == "variable" and token.text[1:] in verbs and _is_weighed(found, at):
            operand = _operand_type(found[at + 1 : at + 1 + _LOOKED_AHEAD], written)
            operands.setdefault(verbs[token.text[1:]], set()).add(operand)
    for iri, verb in names.nodes(view, operands).items():
        held = names.datatypes(view, verb) if verb.kind == "property" else []
        listed = f"{names.short(iri)} holds {', '.join(map(names.short, held))}"
        if any(it.startswith(PREFIXES["unit"]) for it in held):
            yield f"{listed}. To compare, sort or add quantities, use xsd:decimal(STR(?x)) of one DATATYPE(?x)."
        elif _TIMES.intersection(held) and (given := sorted(operands[iri] - {""})) and {*held} != {*given}:
            yield f"{listed}, and is compared with {', '.join(map(names.short, given))}: unlike types never match."


def _is_weighed(found: list[Token], at: int) -> bool:
    """Whether the variable here is compared, sorted or summed as it is."""
    before = [token.keyword for token in found[max(at - 2, 0) : at] if token.keyword != "("]
    after = [token.keyword for token in found[at + 1 : at + 2]]
    return bool(_COMPARISONS.intersection([*before[-1:], *after]) or _ORDERINGS.intersection(before[-1:]))


def _operand_type(following: list[Token], written: dict[Token, str]) -> str:
    """Of the literal that a comparison's signs lead to; empty if they lead to none."""
    match [token for token in following if token.keyword not in _COMPARISONS]:
        case [Token("string"), Token(text="^"), Token(text="^"), datatype, *_]:
            return written.get(datatype, "")
        case [Token("string"), *_]:
            return XSD + "string"
        case [Token("word", text), *_] if text.isdecimal():
            return XSD + "integer"
    return ""
