"""Hides resident registration and card numbers. Masking keeps the length, so offsets stay true."""

import re
from collections.abc import Iterator

_WIDE, _DASHES = "０１２３４５６７８９", "‐‑‒–—−－"
_PLAIN = str.maketrans(_WIDE + _DASHES + "\n", "0123456789" + "-" * len(_DASHES) + " ")
_STARS = str.maketrans(_WIDE + "0123456789", "*" * 20)
# Finding a run of digits first is several times faster than trying both patterns at every character.
_RUN = re.compile(rf"[0-9０-９][-0-9０-９ .|\n{_DASHES}]{{12,}}")
# Every number that we mask has one of these, and few rows of figures do.
_LONG_GROUPS = re.compile(r"\d{4}(?:\d\d|\D{1,3}\d{4}\D{1,3}\d{4})")
BIRTH_DATE = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_RESIDENT = re.compile(rf"(?<!\d){BIRTH_DATE}(?P<gap> ?- ?| | \| (?:- \| )?)?[1-8]\d{{6}}(?!\d)")
# A lookahead, so that a failed candidate does not hide a real number that overlaps it.
_CARD = re.compile(
    r"(?<!\d)(?=(?P<number>\d{14,16}|\d{4}(?P<gap> ?- ?|[ .])"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{3,4}|\d{6}(?P=gap)\d{4,5}))(?!\d))"
)
_DECIMALS = re.compile(r"(?<![\d.])\d{1,6}\.\d{13,}")
_YEARS = re.compile(r"(?:(?:19|20)\d\d\D*){4}")
_CORPORATE = re.compile(r"법인 ?(?:등록)? ?번호[ :|]*$")


def mask(text: str) -> str:
    return _RUN.sub(_mask_run, text)


def _mask_run(run: re.Match[str]) -> str:
    if not _LONG_GROUPS.search(run[0]) or not (spans := list(_private(run))):
        return run[0]
    characters = list(run[0])
    for start, end in spans:
        characters[start:end] = run[0][start:end].translate(_STARS)
    return "".join(characters)


def _private(run: re.Match[str]) -> Iterator[tuple[int, int]]:
    plain = _DECIMALS.sub(lambda fraction: "x" * len(fraction[0]), run[0].translate(_PLAIN))
    for match in _RESIDENT.finditer(plain):
        start = run.start() + match.start()
        if _is_resident(match[0], match["gap"] or "", run.string[max(0, start - 12) : start]):
            yield match.span()
    for match in _CARD.finditer(plain):
        if _is_card(match["number"]):
            yield match.span("number")


def _digits(number: str) -> list[int]:
    return [int(character) for character in number if character.isdecimal()]


def _is_resident(number: str, gap: str, before: str) -> bool:
    """Numbers issued since October 2020 have no check digit, so a failed check clears only known look-alikes."""
    if passes_resident_check(number):
        return True
    digits = _digits(number)
    korean_barcode = not gap and digits[:3] == [8, 8, 0] and (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0
    return not (korean_barcode or gap == " | " or _CORPORATE.search(before))


def passes_resident_check(number: str) -> bool:
    *digits, last = _digits(number)
    return (11 - sum(digit * (2 + index % 8) for index, digit in enumerate(digits)) % 11) % 10 == last


def passes_luhn(number: str) -> bool:
    digits = _digits(number)[::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_card(number: str) -> bool:
    if _YEARS.fullmatch(number):
        return False
    digits = _digits(number)
    if len(digits) == 16 and "-" in number:
        return True
    # Fourteen digits are a Diners card only after a 3; the others are mostly timestamps.
    return passes_luhn(number) and number[0] in ("234569" if len(digits) == 16 else "3")
