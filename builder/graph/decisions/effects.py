"""What a decision does, in spellings, and the evidence that those spellings give under today's analyser."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from builder import language
from builder.errors import InputError
from builder.language.evidence import (
    DATATYPE_PREFIX,
    MAX_NAME_LENGTH,
    PROPERTY_PREFIX,
    Evidence,
    Kind,
    Mention,
    Statement,
)
from builder.store.plans import is_row

MAX_DEFINITION_LENGTH = 4000
MAX_ENDS = 50
"""Classes in one domain, one range or one list of parents."""
DATATYPES = frozenset(
    f"xsd:{name}"
    for name in re.findall(r"\w+", "string boolean integer decimal double date dateTime time gYear gYearMonth anyURI")
)

Verb = Literal[
    "label", "kind", "definition", "hide", "merge", "apart", "is_a", "parent", "unparent",
    "relation", "unrelate", "domain", "range", "declaration",
]  # fmt: skip


class Term(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A name as it is spelled. Its kind says how the key is formed: only a class loses its plural."""

    spelling: str
    kind: Kind
    qualifier: str = ""
    id: str = ""
    """Only for a name whose key comes from no spelling."""

    def key(self) -> str:
        if self.id:
            return self.id
        if not (key := language.name_key(self.spelling, self.kind != "class")):
            raise InputError(f"{self.spelling[:60]!r} cannot be a name: it has no letter or digit")
        if self.kind == "property":
            return PROPERTY_PREFIX + key
        return language.qualified(key, self.qualifier) if self.qualifier else key


class Saying(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A `Statement` in spellings. A plain string as the object is a label, kind, definition or datatype."""

    verb: Verb
    subject: Term
    object: Term | str = ""
    predicate: Term | None = None


class Namesake(Struct, frozen=True, forbid_unknown_fields=True):
    """In these documents, these names stand for `meaning`."""

    documents: list[str]
    names: list[Term]
    meaning: Term


class Effect(Struct, omit_defaults=True, forbid_unknown_fields=True):
    summary: str
    says: list[Saying] = []
    adds: list[Term] = []
    """Names that exist whether or not a document has them."""
    namesake: Namesake | None = None
    file: str = ""
    """The glossary that it came from."""
    lifts: list[int] = []
    """Earlier decisions that are set aside for as long as this one stands."""


def constraints(verb: Term, domain: Iterable[Term], range: Iterable[Term | str]) -> Iterator[Saying]:
    yield from (Saying("domain", verb, it) for it in domain)
    yield from (Saying("range", verb, it) for it in range)
    yield from (Saying("declaration", start, end, verb) for start, end in product(domain, range))


def evidence_of(effect: Effect, rank: int) -> Evidence:
    key = cache(Term.key)
    mentions: list[Mention] = []
    for kind in sorted({term.kind for term in effect.adds}):
        terms = [term for term in effect.adds if term.kind == kind]
        analysed = language.analyse_terms([term.spelling for term in terms], kind)
        mentions += [
            replace(mention, name=key(term), spelling=term.spelling, kind=kind, role="implied")
            for term, mention in zip(terms, analysed, strict=True)
        ]
    statements = [
        Statement(
            it.verb,
            key(it.subject),
            key(it.predicate) if it.predicate else "",
            key(it.object) if isinstance(it.object, Term) else it.object,
            rank=rank,
        )
        for it in effect.says
    ]
    return Evidence(list(dict.fromkeys(mentions)), list(dict.fromkeys(statements)))


def check(effect: Effect) -> None:
    """Refuses what derive could not use. An imported file may have been edited by anyone."""
    terms = {it for saying in effect.says for it in (saying.subject, saying.predicate, saying.object)}
    terms.update(effect.adds, [effect.namesake.meaning, *effect.namesake.names] if effect.namesake else [])
    for term in terms:
        if isinstance(term, Term):
            _check_text(term.spelling, "a name", MAX_NAME_LENGTH)
            _check_text(term.key(), "an id", MAX_NAME_LENGTH)
            if is_row(term.id) or term.id.startswith(DATATYPE_PREFIX):
                raise InputError(f"{term.id!r} is a database row or a datatype, and takes no decision")
            if term.id and term.id.startswith(PROPERTY_PREFIX) != (term.kind == "property"):
                raise InputError(f"{term.id!r} is not the id of a {term.kind}")
    for saying in effect.says:
        if not _is_well_formed(saying):
            raise InputError(f"the {saying.verb} of {saying.subject.spelling!r} is incomplete or of the wrong kind")
        if isinstance(saying.object, str):
            limit = MAX_DEFINITION_LENGTH if saying.verb == "definition" else MAX_NAME_LENGTH
            _check_text(saying.object, f"a {saying.verb}", limit)
    if effect.namesake and "property" in {it.kind for it in (effect.namesake.meaning, *effect.namesake.names)}:
        raise InputError("only a class or an entity can be split")


def _check_text(text: str, what: str, limit: int) -> None:
    if len(text) > limit:
        raise InputError(f"{what} has at most {limit:,} characters, and {text[:40]!r}… has {len(text):,}")
    if re.search("[\x00-\x1f\ufffe\uffff]", text):
        raise InputError(f"{what} cannot hold a control character: {text[:60]!r}")


def _is_well_formed(saying: Saying) -> bool:
    target, of_property = saying.object, saying.subject.kind == "property"
    to_node = isinstance(target, Term) and target.kind != "property"
    if saying.verb in ("relation", "unrelate", "declaration"):
        has_predicate = saying.predicate is not None and saying.predicate.kind == "property"
        return has_predicate and not of_property and (to_node or (saying.verb == "declaration" and target in DATATYPES))
    if saying.predicate:
        return False
    match saying.verb:
        case "merge" | "apart":
            return isinstance(target, Term) and of_property != to_node
        case "is_a" | "parent" | "unparent":
            return to_node and not of_property
        case "domain" | "range":
            return of_property and (to_node or (saying.verb == "range" and target in DATATYPES))
        case "kind":
            return target in ("class", "entity") and not of_property
        case _:
            return isinstance(target, str) and (saying.verb != "label" or bool(target.strip()))
