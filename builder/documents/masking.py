"""Hides resident registration and card numbers. Masking keeps the length, so offsets stay true."""

import re

_DASH = "[-‐‑‒–—−－]"
# Finding a run of digits first is several times faster than trying both patterns at every character.
_DIGITS = re.compile(rf"\d(?:\d|[ .]|{_DASH}){{11,}}\d")
_RESIDENT = re.compile(
    rf"(?<!\d)(?<!\d\.)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?P<gap> ?{_DASH} ?| )?[1-8]\d{{6}}(?!\d)"
)
_CARD = re.compile(
    rf"(?<!\d)(?=[2-69])(?:(?<!\d\.)\d{{14,16}}|\d{{4}}(?P<gap> ?{_DASH} ?|[ .])"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{3,4}|\d{6}(?P=gap)\d{4,5}))(?!\d)"
)
_STARS = str.maketrans("0123456789", "*" * 10)


def mask(text: str) -> str:
    return _DIGITS.sub(_mask_run, text)


def _mask_run(run: re.Match[str]) -> str:
    return _CARD.sub(_mask_card, _RESIDENT.sub(_mask_resident, run[0]))


def _mask_resident(match: re.Match[str]) -> str:
    # Numbers issued since October 2020 have no check digit, so the birth date is the only test.
    return match[0].translate(_STARS)


def _mask_card(match: re.Match[str]) -> str:
    digits = [int(character) for character in reversed(match[0]) if character.isdecimal()]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return match[0].translate(_STARS) if luhn % 10 == 0 else match[0]
