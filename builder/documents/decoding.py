"""Bytes to text as Firefox does it: a byte order mark decides, or else chardetng.

chardet and charset-normalizer take the one Korean word of an English table for Windows-1252.
"""

import re

import webencodings
from chardetng_py import EncodingDetector

from builder.errors import UnreadableError

NOT_TEXT = "not UTF-8, and either damaged or not clearly UTF-16, CP949 or Windows-1252; save it again as UTF-8"
# A word or two of Korean can pass for Chinese or Russian, so any other verdict is left to fail as UTF-8.
_LEGACY = ("EUC-KR", "windows-1252")  # on the web, EUC-KR names CP949
# Up to the 512th byte outside ASCII. The detector is slow, and damage in what it sees can mislead it.
_SAMPLE = re.compile(rb"(?:[\x00-\x7f]*+[\x80-\xff]?){512}")


def decode(content: bytes) -> str:
    """With line feeds for line ends, and without NULs."""
    sample = next(_SAMPLE.finditer(content))[0]
    detector = EncodingDetector()
    detector.feed(sample, last=len(sample) == len(content))
    # Without a Western domain as its hint, it takes many a lone £ or é for Central European.
    verdict = detector.guess(tld=b"us", allow_utf8=True)
    try:
        text, encoding = webencodings.decode(content, verdict if verdict in _LEGACY else "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        raise UnreadableError(NOT_TEXT) from error
    # A NUL so early is UTF-32, or UTF-16 without its mark. Windows-1252 takes any bytes, damaged UTF-8 and CP949 too.
    if "\x00" in text[:2] or (encoding.name == "windows-1252" and _is_garbled(text[: len(sample)])):
        raise UnreadableError(NOT_TEXT)
    return str(text).replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")


def _is_garbled(text: str) -> bool:
    from ftfy.badness import is_bad

    return is_bad(text)
