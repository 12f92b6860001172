"""Sends each text to the extractor of its language. Kiwi is imported only when there is Hangul to read."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from builder.language.analysis import Passage, Question
from builder.language.evidence import Kind, Mention

_HANGUL = re.compile("[가-힣]")
_ENGLISH = re.compile(r" (?:is|was|are|were|an?|the|and|of|in) ")
_KOREAN = re.compile(r"[은는을를의에로와과이가](?= [^ ])(?<=[가-힣a-zA-Z)].)|[다요][.?!]|다$")


class Extractor(Protocol):
    """What the `english` and `korean` packages both offer."""

    def extract(self, passages: Sequence[Passage]) -> None: ...
    def analyse_terms(self, spellings: Sequence[str], kind: Kind) -> list[Mention]: ...
    def parse_question(self, text: str) -> Question: ...


def language_of(text: str) -> str:
    """Korean if the text holds Hangul, unless that is only a gloss in English: "Seoul (서울) is the capital of"."""
    if text.isascii() or not _HANGUL.search(text):
        return "english"
    english = len(_ENGLISH.findall(text))
    return "english" if english > 1 and english >= len(_KOREAN.findall(text)) * 2 else "korean"


def extractor(language: str) -> Extractor:
    return cast(Extractor, import_module(f"builder.language.{language}"))


def by_language(texts: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the texts in each language that occurs."""
    groups: dict[str, list[int]] = {}
    for position, text in enumerate(texts):
        groups.setdefault(language_of(text), []).append(position)
    # In a fixed order, or a chunk that holds both languages would be analysed differently in different batches.
    return dict(sorted(groups.items()))
