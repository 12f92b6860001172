"""Checks on arguments that several interfaces take: names, counts and choices."""

import re
import unicodedata
from typing import get_args

from builder.errors import InputError

MOST = 2**62
"""Any larger number would overflow a database's integers."""

_NAME = re.compile(r"\w[\w.-]{0,63}")


def checked_name(name: str, what: str) -> str:
    """A name that a person gives to `what`: a collection, a source or an entry of the contract."""
    name = unicodedata.normalize("NFC", name)
    if not _NAME.fullmatch(name):
        # Not repeated: with two arguments swapped, it may be a URL with its password.
        raise InputError(f"that cannot name {what}: use up to 64 letters, digits, '_', '-' and '.'")
    return name


def check_counts(least: int = 0, most: int = MOST, /, **counts: int | None) -> None:
    """Limits, offsets and depths, each under its parameter's name: `check_counts(limit=limit)`. `None` passes."""
    for what, count in counts.items():
        if count is not None and not (isinstance(count, int) and least <= count <= most):
            bounds = f"from {least:,} to {most:,}" if most < MOST else f"from {least:,} up"
            raise InputError(f"{what} is a whole number {bounds}, not {count!r}")


def check_choice(value: str, literal: object, what: str) -> None:
    if value not in (choices := get_args(literal)):
        raise InputError(f"{what} is one of {', '.join(choices)}, not {value!r}")
