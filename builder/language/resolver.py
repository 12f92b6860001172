"""Resolve: one document's analyses to its evidence."""

from collections.abc import Sequence

from msgspec.structs import replace

from builder.language.analysis import TOPIC, Analysis
from builder.language.evidence import Evidence


def resolve(document: str, analyses: Sequence[Analysis]) -> list[Evidence]:
    """One Evidence a chunk, in order."""
    titles = [heading.name for analysis in analyses[:1] for heading in analysis.headings[:1] if heading.name]
    about = [replace(name, role="about") for name in titles]
    return [
        Evidence(
            list({name.name: name for name in [*analysis.mentions, *about]}.values()),
            [statement for statement in dict.fromkeys(analysis.statements) if statement.subject != TOPIC],
        )
        for analysis in analyses
    ]
