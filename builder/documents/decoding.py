"""Bytes to text."""

from builder.errors import UnreadableError

# What Korean and English Windows, Excel and Notepad write. A short list keeps a ten-byte file from being misjudged.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "cp1252"]
NOT_TEXT = "not UTF-8, UTF-16, CP949 or Windows-1252 text, or damaged; save it again as UTF-8"


def encoding_of(content: bytes, sample: int) -> str:
    """Judged by the first `sample` bytes."""
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=sample, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(content: bytes) -> str:
    try:
        text = content.decode(encoding_of(content, len(content) + 1))
    except UnicodeDecodeError as error:
        raise UnreadableError(f"{NOT_TEXT} (at byte {error.start:,})") from error
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
