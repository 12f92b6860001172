"""The TOML file that overrides what is chosen for a source's tables."""

import tomllib
import unicodedata
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct, field

from builder.errors import InputError

MAX_FILE_BYTES = 1 << 20
Shape = TypeVar("Shape")
Names = str | tuple[str, ...]
"""One name, or a list."""


class LinkMapping(Struct, frozen=True, forbid_unknown_fields=True):
    target: str = field(name="class")
    template: str = ""
    columns: Names = ()


class TableMapping(Struct, frozen=True, forbid_unknown_fields=True):
    concept: str = field(name="class", default="")
    key: Names = ()
    template: str = ""
    label: Names | None = None
    watermark: str | Literal[False] | None = None
    exclude: Names = ()
    include: Names = ()
    master: bool = False
    properties: dict[str, str] = {}
    links: dict[str, LinkMapping] = {}


class Mapping(Struct, frozen=True, forbid_unknown_fields=True):
    schemas: Names = ()
    only: Names = ()
    skip: Names = ()
    tables: dict[str, TableMapping] = {}

    def wants(self, table: str) -> bool:
        return table not in listed(self.skip) and (not self.only or table in listed(self.only))


def listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


def read_file(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, which TOML requires: save it as UTF-8") from None
    if not text.strip():  # a failed export must not undo every exclusion
        raise InputError(f"{path} is empty; if it is meant to say nothing, put a # comment in it")
    return text


def parse_toml(text: str, shape: type[Shape], what: str) -> Shape:
    try:
        return msgspec.convert(tomllib.loads(unicodedata.normalize("NFC", text)), shape)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"bad {what}: {error}{invisible_hint(text)}") from None
    except RecursionError:
        raise InputError(f"bad {what}: it is nested too deeply") from None


def invisible_hint(text: str) -> str:
    """To end a syntax error with: a pasted no-break space looks like any other."""
    unseen = next((char for char in text.replace("\r\n", "\n") if not char.isprintable() and char not in "\n\t"), "")
    return f". The file holds the invisible character U+{ord(unseen):04X}" if unseen else ""
