"""Reads the TOML files that hold what is known of each language's words. Raise `VERSION` after editing one."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def word_lists(path: str) -> dict[str, frozenset[str]]:
    """The lists of a file under this package, by name. Commas and line ends part the entries of a list."""
    lists = tomllib.loads((Path(__file__).parent / path).read_text("utf-8"))
    return {name: frozenset(text.strip().replace("\n", ", ").split(", ")) for name, text in lists.items()}


def pairs(entries: frozenset[str]) -> dict[str, str]:
    """A list of entries such as `men = man`."""
    return dict(entry.split(" = ") for entry in entries)
