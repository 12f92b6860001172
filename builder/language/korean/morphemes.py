"""Everything that is asked of Kiwi."""

import re
import sys
import threading
import warnings
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from msgspec import Struct

from builder.language.korean.words import COMPANIES, LINES_OF_BUSINESS, is_sino_korean

_BEAM = 5.0
"""Kiwi's default of 8 takes a fifth longer and changes one noun or particle in a thousand."""
_VERBAL_MARGIN = -3.2
_RARE = -15.0
"""Both are log probabilities of Kiwi's language model."""
_STUCK = re.compile("(?<=..)(?:[는를을의에]|에서|에게|으로|때문)$")
_AFTER_SIGN = re.compile("(?<=[㈜#+\"'”’])(?:[은는이가을를의와과로에]|으로|에서)(?= |$)")
"""A particle that Kiwi, with no word before it, would take for a noun."""
_BUSINESS = "|".join(sorted(LINES_OF_BUSINESS | COMPANIES))
_COINED = re.compile(rf"(?<![가-힣])(?:[가-힣]{{2}}(?={_BUSINESS})|제(?=[가-힣]{{2}}))")
_LOADING = threading.Lock()


class Morpheme(Struct, frozen=True, gc=False):
    form: str
    """It can differ from the text between the offsets."""
    tag: str
    start: int
    end: int


@cache
def _load() -> Any:
    from kiwipiepy import Kiwi

    # The multi-word dictionary doubles the memory, triples the loading time and hides head nouns.
    # With no worker threads the model survives a fork; Kiwi warns only that 0 once meant something else.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        kiwi = Kiwi(num_workers=0, load_multi_dict=False, load_typo_dict=False)
    kiwi.global_config.cutoff_threshold = _BEAM
    kiwi.tokenize("")
    return kiwi


def _kiwi() -> Any:
    with _LOADING:
        return _load()


def morphemes(text: str) -> list[Morpheme]:
    """The morphemes of a short text, which need not end a sentence. A noun that Kiwi has never seen is tagged NNP."""
    particles = [(*match.span(), "JX") for match in _AFTER_SIGN.finditer(text)]
    tokens = _kiwi().tokenize(text, match_options=0, z_coda=False, open_ending=True, pretokenized=particles or None)
    found: list[Morpheme] = []
    for token in tokens:
        form, start, end = token.form, token.start, token.end
        if not token.oov:
            found.append(Morpheme(form, sys.intern(token.tag), start, end))
        elif not text[end : end + 1].isalnum() and (stuck := _stuck_particle(form)):
            cut = end - len(stuck)
            found += [Morpheme(text[start:cut], "NNP", start, cut), Morpheme(stuck, "JX", cut, end)]
        else:
            found.append(Morpheme(form, "NNP" if len(form) != 2 else token.tag, start, end))
    return _rejoined(text, found)


def _rejoined(text: str, found: list[Morpheme]) -> list[Morpheme]:
    """Kiwi can read the front of a noun as grammar: the adverb of 한결정밀, the "my" of 제습기."""
    for match in _COINED.finditer(text):
        start, end = match.span()
        inside = [position for position, it in enumerate(found) if start <= it.start < end]
        if not inside or found[inside[-1]].end != end:
            continue
        first, after = inside[0], inside[-1] + 1
        if match[0] != "제" and found[first].tag[0] in "MV":
            found[first:after] = [Morpheme(match[0], "NNP", start, end)]
        elif found[first].tag == "NP" and after < len(found) and found[after].tag == "NNG":
            word = text[start : found[after].end]
            if word != text and is_known_name(word):
                found[first : after + 1] = [Morpheme(word, "NNG", start, found[after].end)]
    return found


def _stuck_particle(unknown: str) -> str:
    """A particle that Kiwi has taken into a word it does not know. 와 and 이 also end names, so they need proof."""
    if stuck := _STUCK.search(unknown):
        return stuck[0]
    return unknown[-1] if 2 < len(unknown) < 12 and unknown[-1] in "와과이가은" and is_known_name(unknown[:-1]) else ""


@lru_cache(maxsize=1 << 16)
def _inner(form: str, tag: str) -> tuple[tuple[str, int], ...]:
    """The tag and length of each morpheme of a dictionary word, when Kiwi may not keep it whole."""
    if not is_sino_korean(form[:2]):  # The parts of a loanword are no heads: 프로그램 is not a kind of 그램.
        return ()
    try:
        parts = _kiwi().tokenize(form, match_options=0, blocklist=[(form, tag)])
    except ValueError:  # Not in the dictionary, so Kiwi has already declined to split it.
        return ()
    return tuple(("" if part.oov else part.tag, part.len) for part in parts)


def split_compound(form: str, tag: str) -> list[str]:
    """The nouns inside a compound that Kiwi's dictionary holds whole: 국민|은행 and 은행|나무, never 고|양이."""
    parts = _inner(form, tag) if len(form) > 3 and tag in ("NNG", "NNP") else ()
    if not parts or any(inner not in ("NNG", "NNP") or length < 2 for inner, length in parts):
        return [form]
    return [form[start:end] for start, end in pairwise(accumulate((length for _, length in parts), initial=0))]


@lru_cache(maxsize=1 << 16)
def is_known_name(word: str) -> bool:
    """Whether Kiwi reads the word alone as one proper noun, as it may fail to in a sentence."""
    return [it.tag for it in morphemes(word)] == ["NNP"]


@lru_cache(maxsize=1 << 16)
def reads_as_common(form: str) -> bool:
    """Kiwi tags every Wikipedia headword NNP, 재무상태표 and 친권자 among them. Those are made of common nouns."""
    if len(form) == 2:  # Too short to split: a rare one (관보) or one that takes 하다 (지원) is seldom a name.
        return is_sino_korean(form) and (_score(form) < _RARE or _score(form + "하는") > _score(form + "에"))
    parts = _inner(form, "NNP")
    whole = [tag == "XPN" or (tag == "NNG" and length > 1) for tag, length in parts[:-1]]
    return len(parts) > 1 and all(whole) and parts[-1][0] in ("NNG", "XSN")


@lru_cache(maxsize=1 << 16)
def is_verbal(noun: str) -> bool:
    """Whether the noun names an action or a quality: Kiwi's language model finds it likely before 하다.

    Native and borrowed nouns take 하다 less often, so they need more proof.
    """
    return _score(noun + "하는") - _score(noun + "에") > _VERBAL_MARGIN * (1 if is_sino_korean(noun) else 0.5)


def is_coinage(word: str) -> bool:
    """Whether the word is no familiar common noun."""
    return [it.tag for it in morphemes(word)] != ["NNG"] or _score(word) < _RARE


def _score(text: str) -> float:
    return float(_kiwi().analyze(text, match_options=0, z_coda=False, open_ending=True)[0][1])
