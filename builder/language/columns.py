"""What a table's header, or the name of a field, says about the cells under it."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from builder.language.broad import ENGLISH, KOREAN, BroadClasses
from builder.language.evidence import Mention
from builder.language.keys import name_key
from builder.language.wordlists import word_lists

WORDS = word_lists("columns.toml")

_CODE = re.compile(r"(?i)\b(?:id|sku|code|zip|phone|fax|isbn|version)\b|코드|번호|버전|[사품학]번|연락처")
_NAME_OF = re.compile(r"(?i)(\w.+?)(?:[ _]name|(?<![설서증수생])명| 이름| 명칭)")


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
    broad = next((it for name, it in asdict(broad_classes(header)).items() if noun in WORDS[name]), None)
    proper = broad is not None or noun in WORDS["proper"]
    return Column(key, "name" if of or key in WORDS["names"] else "other", of[1] if of else "", proper, broad)


def broad_classes(header: str) -> BroadClasses:
    return ENGLISH if header.isascii() else KOREAN
