"""Reads the TOML files that people write: mappings and contracts."""

import tomllib
import unicodedata
from pathlib import Path
from typing import TypeVar

import msgspec

from builder.documents.decoding import decode
from builder.errors import InputError, UnreadableError

MAX_FILE_BYTES = 1 << 20
Shape = TypeVar("Shape")
Names = str | tuple[str, ...]
"""One name, or a list."""


def listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


def read_file(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
    try:
        text = decode(content)
    except UnreadableError as error:
        raise InputError(f"{path}: {error}") from None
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
