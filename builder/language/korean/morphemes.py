"""Everything that is asked of Kiwi."""

import re
import threading
import warnings
from functools import cache, lru_cache
from typing import Any

Morpheme = tuple[str, str, int, int]
"""Form, tag, start and end. The form can differ from the text between the offsets."""

_BEAM = 5.0
"""Kiwi's default of 8 takes a fifth longer and changes one noun or particle in a thousand."""
_VERBAL_MARGIN = -3.2
_LOADING = threading.Lock()
# Syllables that Sino-Korean words lack. A loanword's parts are no heads: 프로그램 is not a kind of 그램.
_LOAN = re.compile("[스트프크드브그즈르츠]")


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
    """The morphemes of a short text, which need not end a sentence."""
    tokens = _kiwi().tokenize(text, match_options=0, z_coda=False, open_ending=True)
    return [(token.form, token.tag, token.start, token.end) for token in tokens]


@lru_cache(maxsize=1 << 16)
def inner_cuts(form: str, tag: str) -> tuple[int, ...]:
    """Where the nouns part inside a compound that Kiwi's dictionary holds whole: 국민|은행, 은행|나무."""
    if len(form) < 4 or tag not in ("NNG", "NNP") or _LOAN.search(form):
        return ()
    try:
        parts = _kiwi().tokenize(form, match_options=0, blocklist=[(form, tag)])
    except ValueError:  # Not in the dictionary, so Kiwi has already declined to split it.
        return ()
    if all(part.tag in ("NNG", "NNP") and part.len > 1 for part in parts):
        return tuple(part.start for part in parts[1:])
    return ()


@lru_cache(maxsize=1 << 16)
def is_verbal(noun: str) -> bool:
    """Whether the noun names an action or a quality: Kiwi's language model finds it likely before 하다."""
    kiwi = _kiwi()
    as_verb, as_noun = (kiwi.analyze(noun + tail, open_ending=True)[0][1] for tail in ("하는", "에"))
    return bool(as_verb - as_noun > _VERBAL_MARGIN)
