"""Bytes to text, by Unicode, Dammit: a byte order mark decides, then UTF-8 or EUC-KR if it fits, then chardet.

chardet alone would take an English table with a Korean header for Windows-1252.
"""

import codecs
import logging
from typing import NamedTuple

from builder.errors import UnreadableError

NOT_TEXT = "not UTF-8 or any other known encoding, or damaged; save it again as UTF-8"
# How Python's names for them begin. DOS and Mac code pages take any bytes, so damaged text passes for those.
_SUPPORTED: tuple[str, ...] = ("utf", "euc", "cp949", "cp932", "shift_jis", "gb", "big5", "cp874", "koi8-r")
_SUPPORTED += ("iso8859-1", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it would warn of what we refuse


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(content: bytes) -> Decoded:
    """Refuses what the library could read only by replacing bytes, or by overruling chardet."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "euc-kr"])
    text, encoding = found.unicode_markup or "", codecs.lookup(found.original_encoding or "utf-8").name
    overruled = codecs.lookup(found.detector.chardet_encoding or encoding).name not in (encoding, "ascii")
    if text and (found.contains_replacement_characters or overruled or not encoding.startswith(_SUPPORTED)):
        raise UnreadableError(NOT_TEXT)
    return Decoded(text, encoding)


def decode(content: bytes) -> str:
    """With line feeds for line ends, and without NULs."""
    return decoded(content).text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
