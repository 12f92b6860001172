"""Bytes to text."""

import re

from builder.errors import UnreadableError

# What Korean and English Windows, Excel and Notepad write. On a short file they are the likelier by far.
_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "cp1252"]
_ODDS = 3
_LEAST_CONFIDENCE = 0.1
_OTHERS = ["cp932", "euc_jis_2004", "gb18030", "big5hkscs", "koi8-r", "cp874", "mac_roman"]
_OTHERS += ["cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"]
# They read the same in every encoding, and would outweigh the one Korean name in an English table.
_ASCII_LINES = re.compile(rb"(?m)^[\t\r -~]*+\n")
NOT_TEXT = "not UTF-8 or any other known encoding, or damaged; save it again as UTF-8"


def encoding_of(content: bytes, sample: int) -> str:
    """Judged by at most `sample` bytes."""
    import chardet

    telling = _ASCII_LINES.sub(b"", content)
    found = chardet.detect_all(
        telling,
        ignore_threshold=True,
        include_encodings=_USUAL + _OTHERS,
        # What lies past the limit tells chardet that its last character may be cut short.
        max_bytes=max(len(telling) - (len(content) - sample), 1),
        compat_names=False,
    )
    best = max(found, key=lambda it: it["confidence"] * (_ODDS if it["encoding"] in _USUAL else 1))
    # Most of the others decode any bytes at all, so a weak verdict for one is left to fail as UTF-8.
    is_weak = best["encoding"] in _OTHERS and best["confidence"] < _LEAST_CONFIDENCE
    return "utf-8" if is_weak else best["encoding"] or "utf-8"


def decode(content: bytes) -> str:
    try:
        text = content.decode(encoding_of(content, len(content) + 1))
    except UnicodeDecodeError as error:
        raise UnreadableError(f"{NOT_TEXT} (at byte {error.start:,})") from error
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
