"""Applies a split to a chunk's evidence."""

from msgspec.structs import replace

from builder.graph.decisions.effects import Namesake
from builder.language.evidence import Evidence, Statement


def renamed(evidence: Evidence, namesake: Namesake) -> Evidence:
    meant = dict.fromkeys((term.key() for term in namesake.names), namesake.meaning.key())
    if not any(mention.name in meant for mention in evidence.mentions):
        return evidence
    mentions = [replace(it, name=meant.get(it.name, it.name)) for it in evidence.mentions]
    statements = [_renamed(it, meant) for it in evidence.statements]
    # An abbreviation and its full name have become one name.
    kept = [it for it in statements if it.kind != "alias" or it.subject != it.object]
    return Evidence(list(dict.fromkeys(mentions)), list(dict.fromkeys(kept)))


def _renamed(statement: Statement, meant: dict[str, str]) -> Statement:
    is_text = statement.kind in ("definition", "value")
    target = statement.object if is_text else meant.get(statement.object, statement.object)
    return replace(statement, subject=meant.get(statement.subject, statement.subject), object=target)
