"""IRI templates such as `customer:{id}`."""

import re
from collections.abc import Callable, Sequence
from hashlib import blake2b

from msgspec import Struct

from builder.errors import InputError
from builder.store.cells import id_part
from builder.store.plans import Template

MAX_FIXED_LENGTH = 100

_SLOT = re.compile(r"\{([^{}]+)\}")
_FIXED = re.compile(r"(?:[A-Za-z0-9._~:/\-가-힣]|%[0-9A-F]{2})*")
_HOST = re.compile(r"(?!https?://)|https?://[A-Za-z0-9.-]+(?::\d+)?/")


class Pattern(Struct, frozen=True):
    """A template whose slots still name columns."""

    parts: tuple[str, ...]
    columns: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        pieces = _SLOT.split(text)
        parts, columns = pieces[::2], pieces[1::2]
        if not columns or not parts[0] or not _HOST.match(parts[0]):
            raise InputError(f"the template {text!r} must be fixed text and then columns, as in customer:{{id}}")
        if not all(map(_FIXED.fullmatch, parts)) or sum(map(len, parts)) > MAX_FIXED_LENGTH:
            raise InputError(
                f"the template {text!r} may hold up to {MAX_FIXED_LENGTH} letters, digits and . _ ~ - : / "
                "around its {columns}"
            )
        if not all(":" in part or "/" in part for part in parts[1:-1]):
            raise InputError(
                f"the template {text!r} needs ':' or '/' between its columns, or two keys could give one id"
            )
        return cls(tuple(parts), tuple(columns))

    @classmethod
    def default(cls, source: str, table: str, key: Sequence[str]) -> "Pattern":
        """The source's name is part of it, because order 1 of one shop is not order 1 of another."""
        return cls((f"{_segment(source)}:{_segment(table)}:", *[":"] * (len(key) - 1), ""), tuple(key))

    def over(self, columns: Sequence[str]) -> "Pattern":
        return Pattern(self.parts, tuple(columns))

    def __str__(self) -> str:
        return self.parts[0] + "".join(
            f"{{{it}}}{after}" for it, after in zip(self.columns, self.parts[1:], strict=True)
        )

    def bind(self, place: Callable[[str], int]) -> Template:
        return Template(str(self), self.parts, tuple(map(place, self.columns)))


def _segment(name: str) -> str:
    text = id_part(name, "string")
    return text if len(text) <= MAX_FIXED_LENGTH // 2 else blake2b(name.encode(), digest_size=8).hexdigest()
