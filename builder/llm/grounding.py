"""Turns a model's claims into evidence, keeping only those that the chunk itself bears out."""

import re
from collections.abc import Iterable

from builder import language
from builder.language.evidence import FROM_LLM, MAX_NAME_LENGTH, Evidence, Mention, Statement
from builder.language.keys import name_key, predicate
from builder.language.lexicon import is_common_noun
from builder.language.values import parse_value
from builder.llm.prompt import Claim

_LONGEST_PREDICATE = 60
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def grounded(evidence: Evidence, text: str, claims: Iterable[Claim]) -> Evidence:
    """The chunk's evidence with the claims whose two ends and quote are in its text."""
    chunk = _Chunk(evidence, text)
    for claim in claims:
        chunk.add(claim)
    return Evidence(chunk.mentions, list(chunk.statements))


def offered_names(evidence: Evidence, text: str) -> list[Mention]:
    """The names that the chunk has: as it spells them, or by a short form that its document explains."""
    squeezed = _squeezed(text)
    return [
        it
        for it in evidence.mentions
        if it.kind != "property" and (it.role == "named" or (it.role == "about" and _squeezed(it.spelling) in squeezed))
    ]


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


class _Chunk:
    def __init__(self, evidence: Evidence, text: str) -> None:
        self.mentions, self.statements = list(evidence.mentions), list(evidence.statements)
        self._text, self._offered = text.translate(_QUOTES), offered_names(evidence, text)
        self._mentioned = {it.name: it for it in evidence.mentions}
        self._stated = {(it.kind, it.subject, it.predicate, it.object) for it in evidence.statements}

    def add(self, claim: Claim) -> None:
        quote = self._find(claim.quote.strip("\"'“”‘’.… "))
        words = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", claim.predicate).lower().split()
        verb = predicate(" ".join(words))
        if not quote or len(claim.predicate) > _LONGEST_PREDICATE or not name_key(verb.spelling, True):
            return
        # A stray word is in every chunk, and is evidence of nothing.
        if len(quote[0].split()) < 2 or not (subject := self._name(claim.subject)):
            return
        value = None if self._known(claim.object) else parse_value(claim.object)
        if value and self._find(claim.object, whole=True):
            self._state(
                Statement("value", subject.name, verb.name, value.encode(), *quote.span(), FROM_LLM), subject, verb
            )
        elif not value and (target := self._name(claim.object)) and target.name != subject.name:
            said = Statement("relation", subject.name, verb.name, target.name, *quote.span(), FROM_LLM)
            self._state(said, subject, verb, target)
            if (start := self._broad_class(subject)) and (end := self._broad_class(target)):
                self._state(Statement("declaration", start, verb.name, end, *quote.span(), FROM_LLM))

    def _state(self, statement: Statement, *names: Mention) -> None:
        if (what := (statement.kind, statement.subject, statement.predicate, statement.object)) in self._stated:
            return
        self._stated.add(what)
        self.statements.append(statement)
        for name in names:
            if name.name not in self._mentioned:
                self._mentioned[name.name] = name
                self.mentions.append(name)

    def _find(self, phrase: str, *, whole: bool = False) -> re.Match[str] | None:
        """Whatever its case, spacing and kind of quotation marks. A `whole` phrase may take a Korean particle."""
        if not phrase or len(phrase) > len(self._text):
            return None
        pattern = r"\s+".join(map(re.escape, phrase.translate(_QUOTES).split()))
        bounded = rf"(?<!\w)(?<!\d[.,]){pattern}(?![A-Za-z0-9]|[.,]\d)"
        return re.search(bounded if whole else pattern, self._text, re.IGNORECASE)

    def _known(self, spelling: str) -> Mention | None:
        keys = [name_key(spelling, True), name_key(spelling, False)]
        exact = (it for it in self._offered if it.spelling == spelling)
        return next(exact, None) or next((it for key in keys for it in self._offered if it.name == key), None)

    def _name(self, spelling: str) -> Mention | None:
        if len(spelling) > MAX_NAME_LENGTH:
            return None
        if known := self._known(spelling):
            return known
        if not (written := self._find(spelling, whole=True)) or not (found := _read_name(" ".join(written[0].split()))):
            return None
        # "Whitlock" or "위원회" beside the full name means that one here, and another elsewhere.
        is_part = any(_squeezed(found.spelling) in _squeezed(it.spelling) for it in self._offered)
        return self._known(found.spelling) or (None if is_part else found)

    def _broad_class(self, name: Mention) -> str:
        broad = self._mentioned.get(name.heads[-1]) if name.kind == "entity" and name.heads else None
        return broad.name if broad and broad.kind == "class" else ""


def _read_name(phrase: str) -> Mention | None:
    """A name that the rules passed over. The analyser sheds a particle, and turns a pronoun or a clause away."""
    keys = (name_key(phrase, True), name_key(phrase, False))
    for it in language.resolve("", language.analyse([phrase]))[0].mentions:
        rest = phrase.removeprefix(it.spelling)
        if it.kind != "property" and (it.name in keys or (rest != phrase and re.fullmatch("[가-힣]{1,2}", rest))):
            return Mention(it.name, it.spelling, it.kind, it.heads)
    if re.fullmatch(r"[a-z-]+(?: [a-z-]+){0,2}", phrase) and is_common_noun(phrase.rpartition(" ")[2]):
        return language.analyse_terms([re.sub("^(?:an?|the|its|their) ", "", phrase)], "class")[0]
    return None
