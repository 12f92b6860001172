"""From a phrase's morphemes to its units and search terms."""

import re
import sys
from functools import lru_cache

from builder.language import english
from builder.language.evidence import Mention
from builder.language.keys import name_key
from builder.language.korean import words
from builder.language.korean.morphemes import Morpheme, morphemes, split_compound
from builder.language.korean.names import nouns
from builder.language.korean.shapes import COMPANY_MARK, is_proper
from builder.language.korean.units import SIGN, Mood, Unit, Word

_NOMINAL = frozenset(["NNG", "NNP", "SL", "SH", "SN", "XPN", "XR", "NR", "NNB", "NP", "XSN"])
_SEARCHED = frozenset(["NNG", "NNP", "SH", "SN", "XR", "NR", "VV", "VA"])
_JOINING = frozenset(["+", "++", "#", "&", "-", "%", ".", COMPANY_MARK])
_PARTICLES = {
    **dict.fromkeys(["은", "는", "ᆫ"], "t"),
    **dict.fromkeys(["이", "가", "께서"], "s"),
    **dict.fromkeys(["을", "를", "ᆯ"], "o"),
    **dict.fromkeys(["에", "에서"], "l"),
    **dict.fromkeys(["로", "으로", "로서", "으로서"], "r"),
    **dict.fromkeys(["와", "과"], "w"),
    **dict.fromkeys(["나", "이나"], "&"),
    "의": "g",
}
_CONJUNCTIONS = frozenset([",", "·", "및", "또는", "혹은", "그리고"])
_COUNTERS = re.compile("[가-힣]{1,2}|[A-Za-z]{1,3}|달러|유로|퍼센트|킬로.+|.*미터|리터")
_REGNAL = re.compile(r"1?\d세")


class Reader:
    """Walks a phrase's morphemes once, appending units and search terms.

    A method that reads something takes its position and returns the next. `run` holds nouns that await a particle.
    """

    def __init__(self, text: str, units: list[Unit], terms: list[str]) -> None:
        self.text = text
        self.units = units
        self.terms = terms
        self.tokens: list[Morpheme] = [*morphemes(text), Morpheme("", "END", -1, -1)]
        self.run: list[Word] = []

    def read(self) -> None:
        tokens, position = self.tokens, 0
        self.collect_terms()
        while (tag := tokens[position].tag) != "END":
            form = tokens[position].form
            if tag == "SN" or (tag == "NR" and not self.run):
                position = self.quantity(position)
            elif form == "등" and tag == "NNB":
                # Written onto a noun, 등 coins a term (사업자등) and opens no list.
                position = self.add(Unit("x" if self.is_attached(position) else "e", form), position + 1)
            elif tag in _NOMINAL or form == COMPANY_MARK or self.opens_word(position):
                position = self.word(position)
            elif tag[0] == "V":
                position = self.verb(position, form, native=True)
            elif tag[0] == "J":
                position = self.particles(position)
            elif form in _CONJUNCTIONS:
                position = self.add(Unit("&", form), position + 1)
            elif tag[0] == "M":
                position = self.add(Unit("!" if form in words.DENIALS else "a", form), position + 1)
            elif form in "\"'“”‘’":
                self.flush()
                position += 1
            else:
                position = self.add(SIGN, position + 1)
        self.flush()

    def collect_terms(self) -> None:
        terms = self.terms
        for token in self.tokens:
            form, tag = token.form, token.tag
            if tag == "SL":
                terms += english.search_terms(form)
            elif tag.partition("-")[0] in _SEARCHED:
                terms.append(sys.intern(form.replace(" ", "")))
                if len(form) > 3 and len(inner := split_compound(form, tag)) > 1:
                    terms += inner

    def flush(self) -> None:
        if self.run:
            self.units += nouns(tuple(self.run))
            self.run = []

    def add(self, unit: Unit, position: int) -> int:
        self.flush()
        self.units.append(_shared(unit))
        return position

    def is_attached(self, position: int) -> bool:
        """Whether no space stands before the morpheme."""
        return self.tokens[position].start == self.tokens[position - 1].end

    def opens_word(self, position: int) -> bool:
        """Kiwi can take the 이 of 이사회, and the 전 of 박 전 대통령, for a determiner."""
        form, tag = self.tokens[position].form, self.tokens[position].tag
        return tag == "MM" and (not self.ends_word(position) or (form in words.TITLE_LINKS and bool(self.run)))

    def word(self, position: int) -> int:
        """Reads the nouns of one word. They join the run, unless a suffix makes them a verb or a modifier."""
        tokens, first = self.tokens, position
        position += 1
        while self.is_attached(position) and self.joins(position, first):
            position += 1
        parts = tuple([(self.text[it.start : it.end], it.tag) for it in tokens[first:position]])
        word = Word(self.text[tokens[first].start : tokens[position - 1].end], parts)
        form, tag = tokens[position].form, tokens[position].tag
        if self.is_attached(position):
            if tag[:3] in ("XSV", "XSA", "XSM") or (tag[:2] == "VV" and form in ("하", "되", "받", "시키", "당하")):
                return self.verb(position, word.text + form * (len(word.text) == 1), native=len(word.text) == 1)
            if tag == "XSN" or form == "님":
                return self.suffix(word, position)
        if word.text == "장" and not self.run and (head := _head_of(self.units[-2:])):
            self.units[-2:] = [head]
        else:
            self.run.append(word)
        return position

    def joins(self, position: int, first: int) -> bool:
        """Whether the morpheme belongs to the word that starts at `first`."""
        before, token, after = self.tokens[position - 1 : position + 2]
        form, tag, follows_one_letter = token.form, token.tag, token.end - before.start == 2
        if tag in _NOMINAL:
            is_loose = (tag == "XSN" or form == "님") and form in words.LOOSE_SUFFIXES and self.ends_word(position)
            return form != "등" and not is_loose
        if tag == "MM":  # 윤/일/록
            return before.tag == "NNP" and follows_one_letter
        if form == "·":  # 시·도지사 and 도시·군계획 are one word each, 시장·군수 two.
            opens = len(after.form) == 1 and after.tag == "NNG" and not self.ends_word(position + 1)
            return position == first + 1 and after.tag in _NOMINAL and (follows_one_letter or opens)
        if form in _JOINING:
            return form == COMPANY_MARK or (before.tag == "SL" and (form[0] in "+#" or not self.ends_word(position)))
        return False

    def ends_word(self, position: int) -> bool:
        tag = self.tokens[position + 1].tag
        return not self.is_attached(position + 1) or tag not in _NOMINAL or tag == "XSN"

    def suffix(self, word: Word, position: int) -> int:
        form = self.tokens[position].form
        if form == "당" and word.parts[-1][1] == "NNP":
            word = Word(word.text + form, ((word.text + form, "NNP"),))
        elif form not in ("들", "님"):
            return self.add(Unit("n", word.text + form), position + 1)
        self.run.append(word)
        self.flush()
        return position + 1

    def quantity(self, position: int) -> int:
        tokens, first = self.tokens, position
        position += 1
        while True:
            form, tag, attached = tokens[position].form, tokens[position].tag, self.is_attached(position)
            after_number = tokens[position - 1].tag in ("SN", "NR")
            counts = tag in ("NNB", "SW") or (attached and tag in ("NNG", "SL") and _COUNTERS.fullmatch(form))
            if not (
                tag in ("SN", "NR") or (after_number and counts and form != "등") or (attached and tag in _NOMINAL)
            ):
                break
            position += 1
        text = self.text[tokens[first].start : tokens[position - 1].end]
        if self.run and _REGNAL.fullmatch(text) and is_proper(self.run[-1]):
            self.run.append(Word(text, ((text, "NNP"),)))
            return position
        return self.add(Unit("Q", text), position)

    def particles(self, position: int) -> int:
        """A string of particles counts as its first: 에는 marks a place, not the topic."""
        form = self.tokens[position].form
        while self.tokens[position].tag[0] == "J":
            position += 1
        if self.tokens[position - 1].form == "의":  # 과의 and 에서의 lead to a noun, as 의 does.
            form = "의"
        return self.add(Unit(_PARTICLES.get(form, "x"), "와" if form == "과" else form.removeprefix("으")), position)

    def verb(self, position: int, stem: str, *, native: bool) -> int:
        """Reads a verb with its endings and auxiliaries."""
        tokens = self.tokens
        form, tag = tokens[position].form, tokens[position].tag
        mood: Mood = "unreal" if tag == "VCN" or form in words.DENIALS else ""
        if tag == "VCP":
            self.add(Unit("y", form), position)
        elif not native and (form == "시키" or stem + form in words.TAKING):
            stem, native = stem + form, True
        elif not native and form != "하":
            mood = "passive" if form == "되" else "unreal"
        code, ending, duty = "K", "", False
        while True:
            position += 1
            form, tag = tokens[position].form, tokens[position].tag
            if tag[0] == "E" and tag != "END":
                code, ending, duty = self.ending_code(position, stem), form, duty or form == "어야"
                if form in words.UNREAL_ENDINGS or form.endswith(words.ASKING):
                    mood = "unreal"
            elif tag[:2] == "VX" or (form == "하" and ending in ("어야", "도록", "게")):
                if form in words.DENIALS or ending not in words.REAL_ENDINGS or form == "싶":
                    mood = "unreal"
            elif form == "수" and code == "M" and tokens[position + 1].form in ("있", "없"):
                position += 1
                mood = "may" if tokens[position].form == "있" and not mood else "unreal"
            elif code == "M" and form in words.AFTERWARDS and tag == "NNG" and self.ends_word(position):
                code = "J"
            elif tag != "JX" and not (form == "에" and tokens[position - 1].form in words.AFTERWARDS):
                if ending == "어" and not native and stem not in words.LIGHT:  # 생산하여 납품한다
                    code = "J"
                return self.add(Unit(code, stem, None, None, mood, native, duty), position)

    def ending_code(self, position: int, stem: str) -> str:
        ending = self.tokens[position]
        if ending.tag == "ETN" and ending.form != "기" and self.text[ending.end :] in ("", "."):
            return "F"  # Reports end their sentences in a noun form: 생산함, 제조업체임.
        if stem == "이" and ending.form in ("자", "지만", "으나"):  # 배우이자 가수 joins; 배우이지만 only concedes.
            return "J" if ending.form == "자" else "K"
        if ending.tag == "EF" or ending.form in ("다", "ᆫ다", "는다"):
            return "F"
        if ending.tag == "ETM":
            return "M" if ending.form in ("ᆫ", "은", "는", "ᆯ", "을", "던") else "K"
        return "J" if ending.form in words.JOINING_ENDINGS else "K"


@lru_cache(maxsize=1 << 14)
def _shared(unit: Unit) -> Unit:
    """One copy of each particle and verb, since many thousands of remembered phrases hold them."""
    return unit


def _head_of(owner: list[Unit]) -> Unit | None:
    """중앙행정기관의 장 is one name, and a kind of 행정기관의 장."""
    if [unit.code for unit in owner] != ["C", "g"] or (body := owner[0].name) is None:
        return None
    spelling = body.spelling + "의 장"
    heads = tuple(head + "의장" for head in body.heads)
    return Unit("T", spelling, Mention(name_key(spelling, False), spelling, "class", heads))
