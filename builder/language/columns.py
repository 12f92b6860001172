"""What a table's header, or the name of a field, says about the cells under it."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from builder.language.evidence import Mention
from builder.language.keys import name_key

WORDS = {
    name: frozenset(words.split())
    for name, words in tomllib.loads(Path(__file__).with_name("columns.toml").read_text("utf-8")).items()
}
"""The lists of columns.toml."""

_CODE = re.compile(r"(?i)\b(?:id|sku|code|zip|phone|fax|isbn|version)\b|코드|번호|버전|[사품학]번|연락처")
_NAME_OF = re.compile(r"(?i)(\w.+?)(?:[ _]name|(?<![설서증수생])명| 이름| 명칭)")
_BROAD = {"person": "인물", "organization": "조직", "place": "장소"}


class Column(Struct, frozen=True):
    key: str
    holds: Literal["name", "code", "kind", "other"] = "other"
    noun: str = ""
    """Of a column of names, what they name: the "product" of "Product name"."""
    proper: bool = False
    """Its cells are proper names even if their words are ordinary: the company Direct Energy."""
    broad: Mention | None = None


@lru_cache(maxsize=1 << 12)
def column(header: str) -> Column:
    key = name_key(header, False)
    if _CODE.search(header):
        return Column(key, "code")
    if key in WORDS["kinds"]:
        return Column(key, "kind")
    of = None if key in WORDS["names"] | WORDS["first_names"] | WORDS["last_names"] else _NAME_OF.fullmatch(header)
    noun = name_key(of[1], False) if of else key
    broad = next((broad_class(name, header) for name in _BROAD if noun in WORDS[name]), None)
    proper = broad is not None or noun in WORDS["proper"]
    return Column(key, "name" if of or key in WORDS["names"] else "other", of[1] if of else "", proper, broad)


def broad_class(name: str, header: str) -> Mention:
    """Person, organization or place, in the header's language."""
    word = name if header.isascii() else _BROAD[name]
    return Mention(word, word, "class", (), "implied")
