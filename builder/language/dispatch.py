"""Sends each text to the extractor of its language. Kiwi is imported only when there is Hangul to read."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from builder.language.analysis import Chunk, Question
from builder.language.evidence import Kind, Mention
from builder.language.keys import predicate

_HANGUL = re.compile("[가-힣]")
_ENGLISH = re.compile(r" (?:is|was|are|were|an?|the|and|of|in) ")
_KOREAN = re.compile(r"[은는을를의에로와과이가](?= [^ ])(?<=[가-힣a-zA-Z)].)|[다요][.?!]|다$")


class Extractor(Protocol):
    """What the `english` and `korean` packages both offer."""

    def extract(self, chunks: Sequence[Chunk]) -> None: ...
    def term(self, spelling: str, kind: Kind) -> Mention: ...
    def parse_question(self, text: str) -> Question: ...


def language_of(text: str) -> str:
    """Korean if the text holds Hangul, unless that is only a gloss in English: "Seoul (서울) is the capital of"."""
    if text.isascii() or not _HANGUL.search(text):
        return "english"
    english = len(_ENGLISH.findall(text))
    return "english" if english > 1 and english >= len(_KOREAN.findall(text)) * 2 else "korean"


@cache
def extractor(language: str) -> Extractor:
    return cast(Extractor, import_module(f"builder.language.{language}"))


def term(spelling: str, kind: Kind) -> Mention:
    """The spelling as one whole name of that kind."""
    return predicate(spelling) if kind == "property" else extractor(language_of(spelling)).term(spelling, kind)
