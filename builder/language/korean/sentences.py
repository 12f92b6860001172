"""A passage cut into sentences, each read into units with its bracketed asides set apart."""

import re
from collections.abc import Iterator

from msgspec import Struct

from builder.language.analysis import Passage
from builder.language.evidence import Mention, Value
from builder.language.korean.names import is_surname
from builder.language.korean.phrases import phrases
from builder.language.korean.shapes import COMPANY_MARK
from builder.language.korean.units import Unit

_NUMBERING = re.compile(r"\s*(?:[①-⑳㉑-㉟]\s*|\d{1,3}(?:의\d{1,2})?[.)] +|[가나다라마바사아자차카타파하][.)] +)*")
_SENTENCE_END = re.compile(r"(?<=[가-힣)][.?!])(?P<footnotes>(?:\[\d{1,3}\]){0,9})[.?!]*\s+(?![^()]{0,200}\))")
# An editor's notes on a statute: <개정 2020.1.1>, [본조신설 2020.1.1].
_NOTE = re.compile(r"(?:삭제 ?)?[<\[][^<>\[\]]{0,20}\d{4}\. ?\d{1,2}\. ?\d{1,2}[^<>\[\]]{0,300}[>\]]")
_COMPANY_FORM = re.compile(r"\([주유사재]\)|(?<![가-힣])(?:주식회사|[사재]단법인) (?=[^ ]+(?:은|는|이|가)\b)(?!또는)")
_LATIN_FORM_STOP = re.compile(r"(?<=Inc|Ltd|orp)\.(?=[가-힣])")
_ASIDE = re.compile(r"\(((?:[^()]|\([^()]{0,100}\)){0,400})\)|\[((?:[^\[\]]){0,400})\]")
_BEFORE_TITLE = re.compile("P[nE]{0,2}$")


class Sentence(Struct, gc=False):
    """The units of a sentence, and the passage that statements about them go to."""

    passage: Passage
    start: int
    end: int
    text: str
    """Without its asides."""
    units: list[Unit]
    codes: str
    asides: list[tuple[int, str]]
    """Each bracket's place in `text`, and what it holds."""

    @property
    def is_asserted(self) -> bool:
        return not self.text.endswith("?") and not self.text.startswith(("만약", "만일", "가령"))

    def listed(self, match: re.Match[str], group: int | str) -> list[Unit]:
        """The units of a list that a group matched, without the commas and particles between them."""
        return self.units[match.start(group) : match.end(group) : 2]

    def members(self, start: int, end: int) -> list[Mention]:
        """The names of a list. In "A 및 B 시설" the first is not whole, so only the last counts."""
        if self.codes[start:end] == "T" and (person := _BEFORE_TITLE.search(self.codes, max(0, start - 3), start)):
            start, end = person.start(), person.start() + 1  # 김민수 대표 is 김민수.
        members = self.units[start:end:2]
        is_plain = len(members) > 2 and all(joint.text == "," for joint in self.units[start + 1 : end : 2])
        if not is_plain and members[-1].code == "C" and " " in members[-1].text and not members[-1].text.isascii():
            members = members[-1:]
        return [member.name for member in members if member.name and not member.faint]

    def state(
        self, kind: str, subject: Mention | None, predicate: Mention | None, target: Mention | Value | str
    ) -> None:
        if not (subject and isinstance(target, Mention) and subject.name == target.name):
            self.passage.state(kind, subject, predicate, target, self.start, self.end)


def sentences(passage: Passage) -> Iterator[Sentence]:
    """Reads each sentence, and records its names and search terms."""
    text = passage.text
    numbering = _NUMBERING.match(text)
    start = numbering.end() if numbering else 0
    if "<" in text or "[" in text:
        text = _NOTE.sub(lambda note: " " * len(note[0]), text)
    text = text.rstrip()
    for gap in _SENTENCE_END.finditer(text, start):
        yield _sentence(passage, text[start : gap.end("footnotes")], start)
        start = gap.end()
    if start < len(text):
        yield _sentence(passage, text[start:], start)


def without_asides(text: str) -> str:
    return _ASIDE.sub("", text)


def read(passage: Passage, text: str) -> tuple[list[Unit], str]:
    """The units of a text and their codes. Its names and search terms go to the passage."""
    units: list[Unit] = []
    codes = ""
    mention = passage.analysis.mentions.append
    for phrase in phrases(text):
        units += phrase.units
        codes += phrase.codes
        passage.terms += phrase.terms
        for unit in phrase.named:
            if unit.name:
                mention(unit.name)
                if unit.broad:
                    passage.classify(unit.name, unit.broad)
                    if unit.code == "P" and is_surname(unit.name):
                        passage.analysis.surnames.append(unit.name.name)
    return units, codes


def _sentence(passage: Passage, written: str, start: int) -> Sentence:
    text = _COMPANY_FORM.sub(COMPANY_MARK, written)
    if "." in text[:-1]:
        text = _LATIN_FORM_STOP.sub("", text)
    asides = []
    if "(" in text or "[" in text:
        main, reached = "", 0
        for aside in _ASIDE.finditer(text):
            main += text[reached : aside.start()].rstrip()
            asides.append((len(main), aside[1] or aside[2] or ""))
            reached = aside.end()
        text = main + text[reached:]
    return Sentence(passage, start, start + len(written), text, *read(passage, text), asides)
