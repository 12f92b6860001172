"""Mends the ways in which models misspell COUNT in a SELECT clause."""

from itertools import count

from builder.query.sparql.text import Token, replaced, select_depths, tokens


def mend_counts(query: str) -> str:
    """Such as `COUNT(?x)`, `COUNT(?x) AS ?n`, `(COUNT(?x))`, `(COUNT ?x AS ?n)` and `(COUNT(?x) AS ?x)`."""
    found = tokens(query)
    taken = {token.text[1:] for token in found if token.kind == "variable"}
    names = (f"?{name}" for number in count() if (name := f"count{number or ''}") not in taken)
    edits: dict[Token, str] = {}
    for at, (token, depth) in enumerate(select_depths(found)):
        if token.keyword == "COUNT" and depth in (0, 1):
            edits |= _mended(found, at, bool(depth), next(names))
    return replaced(query, edits)


def _mended(found: list[Token], at: int, enclosed: bool, spare: str) -> dict[Token, str]:
    """The edits for the COUNT at `at`, which may be `enclosed` in brackets. `spare` is an unused variable."""

    def word(place: int) -> str:
        return found[place].keyword or found[place].kind if place < len(found) else ""

    opened = word(at + 1) == "("
    counted = at + 1 + opened + (word(at + 1 + opened) == "DISTINCT")
    end = counted + 1 + opened
    if word(counted) not in ("variable", "*") or (opened and word(end - 1) != ")"):
        return {}
    name = spare
    if word(end) == "AS" and word(end + 1) == "variable":
        name, end = found[end + 1].text, end + 2
    elif enclosed and word(end) == "variable":
        name, end = found[end].text, end + 1
    if enclosed and (word(at - 1) != "(" or word(end) != ")"):  # It is part of a longer expression.
        return {}
    argument = "DISTINCT " * (word(counted - 1) == "DISTINCT") + found[counted].text
    whole = f"COUNT({argument}) AS {spare if name == found[counted].text else name}"
    return dict.fromkeys(found[at:end], "") | {found[at]: whole if enclosed else f"({whole})"}
