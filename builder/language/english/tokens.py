"""Cuts a passage into tokens and gives each a one-character code, so that grammar is regexes over a short string.

    P  capitalised, no ordinary word     n s  noun, plural              a t q    a, the, other determiners
    Q  capitalised ordinary word         v w  verb, verb in -s          e i h u  he/she, it, his/her/its, the rest
    F  capitalised function word         x    n or v                    b l m    be, have, modals
    G D    given name, demonym           z y  s or w, likelier s, w     o 4 p    of, for, other prepositions
    T N    honorific, rank               d g  verb in -ed, in -ing      c | k    and, or, who/which/that
    H K    telling head, company form    j r  adjective, adverb         ! ? ;    denial, supposition, clause break
    I J R  initial, U.S., Roman numeral  f    de, van, bin              ' $ %    possessive, currency, per cent
    M W A  month, weekday, Paris-based   0 1 2 Y  12, 12th, twelve, 2012         _  anything else

Later steps overwrite a name with `E` and a date with `@`, each followed by one `=` for every further token.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate

from builder.language.analysis import Passage
from builder.language.evidence import Mention
from builder.language.lexicon import singular, tags, words
from builder.language.values import MONTHS
from builder.language.wordlists import word_lists

_ABBREVIATIONS = "|".join(map(re.escape, sorted(words("names", "abbreviations"))))
TOKEN = re.compile(
    r'(?! )([a-z]++(?=[ ,])|[A-Z][a-z]++(?=,| [^-])|[,()."]'  # The commonest tokens, first for speed alone.
    r"|(?:https?://|www\.)\S*[^\s.,;)]"
    rf"|(?=[\w.]{{1,6}}?\.)(?:(?:[A-Za-z]\.){{2,}}+|[A-Z]\.|(?:{_ABBREVIATIONS})\.)"
    r"|\d++(?:[.,:]\d++){0,5}+(?!\w|-[^\W\d])"
    r"|\w++(?:(?:- ?| -(?=[^\W\d])|–(?=[A-Z])|[&@]|['’](?![sS]\b)|(?<=\b[DOd])['’] |"
    r"\.(?=(?:com|org|net|js|io)\b))\w++)*+(?:\+\+|#)?"
    r"|['’][sS]\b|``|''|\S)"
)
_UNITS = words("names", "units")
_IRREGULAR = words("verbs", "irregular")
_LONGEST_WORD = 48
_ROMAN = re.compile(r"(?=.)X{0,3}(?:IX|IV|V?I{0,3})")
_ADDRESS = re.compile(r"@|://|^www\.|^[a-z0-9-]+\.[a-z]{2,3}$")
_CONTRACTION = re.compile(r"n['’]t$|['’](?:ll|re|ve|m|d)$")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_PUNCTUATION = (
    {mark: mark for mark in ",.():;&/%?"}
    | dict.fromkeys(['"', "“", "”", "``", "''", "「", "」", "«", "»"], '"')
    | dict.fromkeys(["'s", "’s", "'S", "’S", "'", "’"], "'")
    | dict.fromkeys("-–—", "-")
    | dict.fromkeys("$€£₩¥", "$")
    | {"!": ".", "[": "(", "]": ")"}
)
_OPEN_CLASSES = {"NN": "n", "NNS": "s", "VB": "v", "VBP": "v", "VBZ": "w", "VBD": "d", "VBN": "d", "VBG": "g"}
_OPEN_CLASSES |= {"JJ": "j", "JJR": "j", "JJS": "j", "RB": "r", "RBR": "r", "RBS": "r", "IN": "p", "CD": "2", "UH": "_"}
_ENDINGS = [("ly", "r"), ("ed", "d"), ("ing", "g"), ("ss", "n"), ("ous", "j"), ("s", "s")]
_ENDINGS += [(ending, "j") for ending in ("al", "ic", "ive", "able", "ible", "less", "ful", "ish", "iest")]
HEAD_SECTIONS = ("organization", "organization, of no nameable kind", "place", "place, of no nameable kind", "other")


class Memo(dict[str, str]):
    """A function's results, looked up at the speed of a dict. It forgets them all when it is full."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self.function = function

    def __missing__(self, word: str) -> str:
        if len(self) > 200_000:
            self.clear()
        result = self.function(word)
        if len(word) <= _LONGEST_WORD:
            self[word] = result
        return result


class Line:
    """A passage as tokens. Positions count tokens, and `shape` holds one code for each."""

    __slots__ = ("bounds", "inner_capitals", "names", "passage", "sentences", "shape", "words")

    def __init__(self, passage: Passage) -> None:
        parts = TOKEN.split(passage.text)
        self.passage = passage
        self.words: list[str] = parts[1::2]
        if "- " in passage.text or " -" in passage.text or "' " in passage.text:
            self.words = [word.replace(" ", "") for word in self.words]
        self.bounds = list(accumulate(map(len, parts)))
        self.shape = "".join(map(CODES.__getitem__, self.words))
        self.names: dict[int, Mention] = {}
        self.sentences: list[tuple[int, int]] = []
        self.inner_capitals: set[str] | None = None
        """The words that are capitalised inside a sentence, once someone has asked."""

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        return self.bounds[2 * start], self.bounds[2 * end - 1]

    def text(self, start: int, end: int) -> str:
        return self.passage.text[self.bounds[2 * start] : self.bounds[2 * end - 1]]


@cache
def closed_classes() -> dict[str, str]:
    return {word: code for code, members in word_lists("english/words/grammar.toml").items() for word in members}


@cache
def _name_words() -> dict[str, str]:
    lists = {"given names": "G", "demonyms": "D", "honorifics": "T", "ranks": "N", "company forms": "K"}
    lists |= dict.fromkeys(HEAD_SECTIONS, "H") | {"common abbreviations": "n"}
    codes = {word: code for section, code in lists.items() for word in words("names", section)}
    codes |= {month.title().rstrip("."): "M" for month in MONTHS}
    return codes | {"Jr": "J", "Sr": "J", "Bros": "J", "Jan": "G", "US": "P", "IT": "P", "WHO": "P"}


def _code(word: str) -> str:
    if word in _PUNCTUATION:
        return _PUNCTUATION[word]
    first = word[0]
    if len(word) > _LONGEST_WORD or not first.isalnum():
        return "_"
    if word in _UNITS or (not word.isalnum() and _ADDRESS.search(word)):
        return "_"
    if first.isdigit():
        return _numeric(word)
    if word.islower():
        return _lower(word) if word[0] < "\u0250" else "_"
    if first.isupper():
        return _capitalised(word)
    if word.lower() == word:
        return "_"
    prefix, hyphen, _ = word.partition("-")
    return "j" if hyphen and len(prefix) > 2 else "P"


def _numeric(word: str) -> str:
    if word.isdigit():
        return "Y" if len(word) == 4 and "1000" <= word < "2100" else "0"
    if _ORDINAL.fullmatch(word):
        return "1"
    if word.lower() != word:
        return "P"
    return "j" if "-" in word else "_" if word[-1].isalpha() else "0"


def _capitalised(word: str) -> str:
    if code := _name_words().get(word.rstrip(".")):
        return code
    if word[-1] == ".":
        return "I" if len(word) == 2 else "W" if word in ("No.", "Vol.", "Fig.") else "J"
    if _ROMAN.fullmatch(word):
        return "R"
    lower = word.lower()
    if code := closed_classes().get(lower):
        return "W" if code == "W" else "P" if code == "f" else "Q" if code in "r2" else "F"
    if len(word) == 1:
        return "I"
    if not word.isalpha() and _CONTRACTION.search(word):
        return "F"
    if "-" in word:
        front, _, back = word.rpartition("-")
        if back.islower() and len(back) > 3 and back in tags():
            return "Q" if CODES[front] in "QF" else "A"
        if back.islower() and tags().get(lower) == "JJ":
            return "Q"
        return "D" if CODES[front] == CODES[back] == "D" else "P"
    return "Q" if word[1:].islower() and tags().get(lower, "NNP") in _OPEN_CLASSES else "P"


def _lower(word: str) -> str:
    if code := closed_classes().get(word) or _name_words().get(word):
        return "_" if code == "W" else code
    if not word.isalpha() and _CONTRACTION.search(word):
        return "!" if word[-1] == "t" else "u"
    if word in _nouns():
        return "n"
    lexicon = tags()
    code = _OPEN_CLASSES.get(lexicon.get(word, "")) or _guess(word)
    if code == "n" and len(word) < 3:
        return "_"
    if code == "n":
        return "x" if _inflects(word) else "n"
    if code == "v":
        return "x" if lexicon.get(word + "s") == "NNS" else "v"
    if code == "s":
        return "z" if _inflects(singular(word)) else "s"
    return "y" if code == "w" and lexicon.get(word[:-1]) == "NN" else code


@cache
def _nouns() -> frozenset[str]:
    return words("nouns", "nouns") | words("nouns", "person") | words("nouns", "relational")


def _inflects(stem: str) -> bool:
    """Whether the word is also a verb: the lexicon holds its past tense, or that is irregular."""
    forms = (stem + "ed", stem + "d" if stem[-1] == "e" else stem + stem[-1] + "ed", stem[:-1] + "ied")
    return stem in _IRREGULAR or any(tags().get(form) in ("VBD", "VBN") for form in forms)


def _guess(word: str) -> str:
    if word[-1] == "." or len(word) < 3 or not word.isascii():
        return "_"
    if "-" in word:
        front, _, back = word.rpartition("-")
        last = CODES[back] if back else "_"
        if front in ("co", "re"):
            return last
        return last if last in "nsxzy" and CODES[front.rpartition("-")[2]] in "nx" else "j"
    return next((code for ending, code in _ENDINGS if word.endswith(ending)), "n")


CODES = Memo(_code)
