"""A glossary's entries, and the effect of confirming them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import PurePath

from msgspec import Struct

from builder.errors import InputError
from builder.graph.decisions.effects import (
    DATATYPES,
    MAX_DEFINITION_LENGTH,
    MAX_ENDS,
    Effect,
    Saying,
    Term,
    constraints,
)
from builder.language import name_key
from builder.language.dispatch import language_of
from builder.language.evidence import MAX_NAME_LENGTH, Kind

MAX_TERMS = 100_000

Keys = Callable[[Term], str]


class Entry(Struct, gc=False):
    place: str
    """Where the file has it, for messages: a line or an IRI."""
    term: str
    kind: Kind = "class"
    parents: list[str] = []
    synonyms: list[str] = []
    definition: str = ""
    domain: list[str] = []
    range: list[str] = []


def confirm(file: str, entries: list[Entry]) -> tuple[Effect, list[str]]:
    """The effect, and a note on each synonym that was left out. Nothing depends on the order of the entries."""
    key = cache(Term.key)
    for entry in entries:
        _check(entry)
    terms = [Term(entry.term, entry.kind) for entry in entries]
    named = [Term(it, "class") for entry in entries for it in (*entry.parents, *entry.domain, *entry.range)]
    named = [term for term in named if term.spelling not in DATATYPES]
    synonyms, notes = _synonyms(entries, key)
    # A term's own line spells it, rather than a line that refers to it. "pump" spells it, rather than "Pumps".
    spelled = {key(it): it for group in (named, terms) for it in sorted(group, key=_plainness, reverse=True)}
    added = [term for at, term in spelled.items() if at not in synonyms]
    says = [Saying("label", term, term.spelling) for term in added]
    says += [Saying("kind", term, term.kind) for term in added if term.kind != "property"]
    says += [saying for entry, term in zip(entries, terms, strict=True) for saying in _said(entry, term, key)]
    says += [saying for sayings in synonyms.values() for saying in sayings]
    says += _as_proper_names(added, spelled.keys() | synonyms.keys(), key)
    says += _covered(entries)
    added += [saying.subject for sayings in synonyms.values() for saying in sayings]
    count = len(set(map(key, terms)))
    summary = f"confirm {count:,} term{'s' * (count != 1)} from {PurePath(file).name}"
    return Effect(summary, list(dict.fromkeys(says)), list(dict.fromkeys(added)), file=file), notes


def _check(entry: Entry) -> None:
    for name in (entry.term, *entry.parents, *entry.synonyms, *entry.domain, *entry.range):
        if len(name) > MAX_NAME_LENGTH:
            raise InputError(f"{entry.place}: {name[:40]!r}… is no term: it has over {MAX_NAME_LENGTH} characters")
        if "\ufffd" in name:
            raise InputError(f"{entry.place}: {name!r} lost characters when it was saved; save it again as UTF-8")
        if not name_key(name, True):
            raise InputError(f"{entry.place}: {name!r} is no term: it has no letter or digit")
    if len(entry.definition) > MAX_DEFINITION_LENGTH:
        raise InputError(f"{entry.place}: a definition has at most {MAX_DEFINITION_LENGTH:,} characters")
    if max(len(entry.parents), len(entry.domain), len(entry.range)) > MAX_ENDS:
        raise InputError(f"{entry.place}: a term has at most {MAX_ENDS} parents, and a domain or range as many classes")


def _plainness(term: Term) -> tuple[int, str, str]:
    return len(term.spelling), term.spelling.swapcase(), term.kind


def _said(entry: Entry, term: Term, key: Keys) -> Iterator[Saying]:
    parents = (Term(parent, "class") for parent in entry.parents)
    yield from (Saying("parent", term, parent) for parent in parents if key(parent) != key(term))
    if entry.definition:
        yield Saying("definition", term, entry.definition)
    domain = [Term(it, "class") for it in entry.domain if it not in DATATYPES]
    yield from constraints(term, domain, [it if it in DATATYPES else Term(it, "class") for it in entry.range])


def _synonyms(entries: list[Entry], key: Keys) -> tuple[dict[str, list[Saying]], list[str]]:
    """A synonym of two terms, or one that is a term itself, would fuse what the glossary keeps apart."""
    terms = {key(Term(entry.term, entry.kind)) for entry in entries}
    claimed: defaultdict[str, list[tuple[Term, Term]]] = defaultdict(list)
    for entry in entries:
        for spelling in entry.synonyms:
            synonym = Term(spelling, entry.kind)
            claimed[key(synonym)].append((synonym, Term(entry.term, entry.kind)))
    merges, notes = {}, []
    for at, pairs in claimed.items():
        others = {key(term): term.spelling for _, term in pairs if key(term) != at}
        if others and (at in terms or len(others) > 1):
            reason = "it is a term of its own" if at in terms else "it cannot mean both"
            notes.append(f"{pairs[0][0].spelling!r} is not made a synonym of {' and '.join(others.values())}: {reason}")
        elif others:
            merges[at] = [Saying("merge", synonym, term) for synonym, term in pairs]
    return merges, notes


def _as_proper_names(added: list[Term], taken: set[str], key: Keys) -> Iterator[Saying]:
    """A text that capitalises "Managed Services" takes it for a proper name, which keeps its plural."""
    for term in added:
        if term.kind == "class" and not term.spelling.islower():
            proper = Term(term.spelling, "entity")
            if key(proper) not in taken:
                yield Saying("merge", proper, term)


def _covered(entries: list[Entry]) -> Iterator[Saying]:
    classes = [entry.term for entry in entries if entry.kind == "class"]
    if any(language_of(term) == "korean" for term in classes):
        from builder.language.korean import covered_terms

        for child, parent in covered_terms(sorted(classes)):
            yield Saying("is_a", Term(child, "class"), Term(parent, "class"))
