"""Sends each text to the extractor of its language. Kiwi is imported only when there is Hangul to read."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from builder.language.analysis import Passage, Question
from builder.language.evidence import Kind, Mention

_HANGUL = re.compile("[가-힣]")


class Extractor(Protocol):
    """What the `english` and `korean` packages both offer."""

    def extract(self, passages: Sequence[Passage]) -> None: ...
    def analyse_terms(self, spellings: Sequence[str], kind: Kind) -> list[Mention]: ...
    def parse_question(self, text: str) -> Question: ...


def language_of(text: str) -> str:
    return "korean" if not text.isascii() and _HANGUL.search(text) else "english"


def extractor(language: str) -> Extractor:
    return cast(Extractor, import_module(f"builder.language.{language}"))


def by_language(texts: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the texts in each language that occurs."""
    groups: dict[str, list[int]] = {}
    for position, text in enumerate(texts):
        groups.setdefault(language_of(text), []).append(position)
    return groups
