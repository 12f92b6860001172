"""Where names start and end in a run of capitalised words, decided from the codes of tokens.py alone."""

import re
from functools import lru_cache
from typing import Literal

NameKind = Literal["name", "term", "quoted", "person", "surname", "office", "none"]
"""`person` and `surname` followed an honorific or are a bare given name. An `office` is a common noun: CEO.

A `term` is known to be an entity, as in a glossary.
"""
Cut = tuple[int, int, NameKind]

_WORD = "[PQFGDTNHKIJRM]"
_LINK = r"[op]t?|[c'4at]|,[1Q]?(?=[NK])"
_NICKNAME = r'(?<=[GPI])"[PQG]{1,2}"(?=[PQGI])'
# In quotation marks a name is in title case, unless a noun announces it: the film "La dolce vita".
_ANNOUNCED = r'(?<=[nx]")[PQFG][^".?=E]{0,7}?'
_TITLE_CASE = r"[PQFGDTNHIJRM0Y][A-Z0-9@=atopcfb4|&,:'.?-]{0,14}?(?<![a-z4|])"
_QUOTED = rf"(?:{_ANNOUNCED}|{_TITLE_CASE})(?<![&,:-])"
_NOT_ENDED = "(?!(?<=K)[PQFGDT])"  # Nothing of a name follows its "Ltd."
CHAIN = re.compile(
    rf'(?=["1A-Z])(?:"{_QUOTED}[,.]?"'  # The look-ahead is for speed alone.
    rf"|(?:1(?=[QHTN]))?{_WORD}"
    rf"(?:{_NOT_ENDED}(?:f{{1,2}}|&|{_LINK}|{_NICKNAME})?{_WORD}){{0,20}}+(?:0(?![-0nsxzyj%2]))?)"
)
"""Capitalised words and the small words between them. `cut` decides where the names in it part."""
_PARTS = re.compile(r"([op]t?|[c'4at]|,[1Q]?(?=N))")
# French President Charles de Gaulle
_TITLED = re.compile(
    r"(?P<before>.*?)Q{0,2}(?:(?P<honorific>[TN]*T)(?=[GPIJQ])|[TN]*N(?=[GPI][^,]|G$))(?P<name>[^HKo4]*(?:o.*)?)"
)
_OFFICE = re.compile(r"Q?T+|N")  # Managing Director
_NO_NAME = re.compile(r"[FMIRKTN1]+0?|[QD]?[TN]+|H")


@lru_cache(maxsize=1 << 14)
def cut(chain: str) -> tuple[Cut, ...]:
    """The names in a chain of capitalised words and small words, from its codes alone: start, end and kind."""
    if chain[0] == '"':
        return ((1, len(chain[:-1].removesuffix(",").removesuffix(".")), "quoted"),)
    parts = _PARTS.split(chain)
    found: list[Cut] = []
    start, end = 0, len(parts[0])
    for link, right in zip(parts[1::2], parts[2::2], strict=True):
        if not _joins(chain[start:end], link, right):
            found += _untitled(chain, start, end)
            start = end + len(link)
        end += len(link) + len(right)
    return (*found, *_untitled(chain, start, end))


def _joins(left: str, link: str, right: str) -> bool:
    """Whether the small word `link` lies inside a name."""
    last = _PARTS.split(left)[-1]
    if link == "c":
        # "Food and Drug Administration", "Department of Health and Human Services".
        inside = right[-1] == "H" if left == last else "H" in left and "H" not in right
        if "No" in left and "c" not in left:
            return right == "P"  # Prince of Waldeck and Pyrmont
        return inside and last in ("Q", "PQ") and right[0] == "Q" and "c" not in left
    if link == "'":
        owner = last[0] == "J" or (last[-1] in "QN" and last[0] != "G")
        return owner and right[0] in "HQ" and right[-1] in "HQ"
    if link == "4":
        return last[-1] == "H" and right[0] in "QD"
    if link[0] == ",":
        return right[0] == "N" and left[0] in "GPNT" and "," not in left and bool(left.strip("NT"))
    if link[0] == "o":
        return _joins_of(left, last, link, right)
    # "Gone with the Wind", "Peter the Great".
    return not right.strip("Q") and (not last.strip("QF") or (link == "t" and right == "Q" and last[-1] in "GP"))


def _joins_of(left: str, last: str, link: str, right: str) -> bool:
    if right[0] in "NT" and len(right) > 1:
        return False
    if last[-1] == "N":
        return "H" not in right and "K" not in right
    if last[-1] in "HR":
        return "o" not in left or last == "H"
    if "o" in left or last[-1] in "TDKJ0F" or "H" in right[1:]:
        return False
    if last[-1] == "Q":
        return last[0] not in "GI" and (right != "H" or last == "Q")
    # "Anne of Cleves", but "Ann Lee of Acme".
    return link == "o" and "H" not in right and (last == "P" or not last.strip("G") or last[0] == "N")


def _untitled(chain: str, start: int, end: int) -> list[Cut]:
    """Parts "French President Charles de Gaulle" into French and Charles de Gaulle."""
    codes = chain[start:end]
    if _OFFICE.fullmatch(codes):
        return [(start, end, "office")]
    if codes == "G":
        return [(start, end, "surname")]
    if _NO_NAME.fullmatch(codes):
        return [(start, end, "none")]
    if codes[:2] == "DG" and "H" not in codes and len(codes) > 2:
        return [(start, start + 1, "name"), *_untitled(chain, start + 1, end)]
    titled = _TITLED.fullmatch(codes)
    if not titled or "," in titled["before"] or titled["before"][-1:] in ("G", "I"):
        return [(start, end, "name")]
    if len(titled["name"]) == 1 and not titled["honorific"]:
        return [(start, end, "name")]
    kind: NameKind = "person" if len(titled["name"]) > 1 else "surname"
    before = titled["before"].rstrip("ot")
    return [
        *(_untitled(chain, start, start + len(before)) if before else ()),
        (start + titled.start("name"), end, kind),
    ]
