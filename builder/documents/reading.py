"""Turns a document's bytes into its stored text."""

import codecs
import re

from msgspec import Struct

from builder.documents.blocks import Sheets
from builder.documents.decoding import decode
from builder.documents.limits import MAX_FILE_BYTES, MAX_TEXT_CHARACTERS, MAX_TITLE_CHARACTERS, TOO_LARGE, TOO_MUCH_TEXT
from builder.documents.masking import mask
from builder.documents.text import one_line, paragraphs
from builder.errors import UnreadableError

# Text that arrived as a string and that we encoded ourselves.
TYPED = "typed"
# A file with no extension, whose content must say what it is.
UNNAMED = "unnamed"
FORMATS = {
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **{f".{name}": name for name in ["csv", "tsv", "pdf", "hwp", "hwpx", "docx", "docm", "doc", "rtf", "odt"]},
    **{f".{name}": name for name in ["pptx", "pptm", "ppt", "odp", "xlsx", "xlsm", "xlsb", "xls", "ods"]},
}
# How the DRM products of Korean offices begin a file that they have wrapped: Fasoo, SoftCamp, NASCA, MarkAny.
_DRM = (b"\x9b DRMONE", b"SCDSA", b"<## NASCA DRM FILE", b"<DOCUMENT SAFER")
_CONTAINERS = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.IGNORECASE)


class Text(Struct, frozen=True):
    """`pages` holds the offset at which each page starts; `warning` says what could not be read."""

    text: str
    title: str
    pages: list[int]
    warning: str


def read(format: str, content: bytes, title: str) -> Text:
    """Raises UnreadableError, with the cause, if there is no text to store."""
    text, pages, warning = _extract(format, content)
    if title := one_line(title)[:MAX_TITLE_CHARACTERS].rstrip():
        line = f"# {title}"
        if text != line and not text.startswith(line + "\n"):
            text = f"{line}\n\n{text}".rstrip()
            pages = pages[:1] + [offset + len(line) + 2 for offset in pages[1:]]
    if not text:
        raise UnreadableError(f"no text: {warning or 'the document is empty, or holds only pictures'}")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UnreadableError(TOO_MUCH_TEXT)
    text = mask(text)
    title = text[2 : 2 + MAX_TITLE_CHARACTERS].partition("\n")[0] if text.startswith("# ") else ""
    return Text(text, title, pages, mask(warning))


def read_sheets(format: str, content: bytes) -> Sheets:
    """A CSV file or a workbook as saved, blank rows included so that row numbers hold. Not masked."""
    from builder.documents.isolation import sheets_apart

    _admit(content)
    return sheets_apart(format, content)


def _admit(content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableError(TOO_LARGE)
    if content.startswith(_DRM):
        raise UnreadableError("DRM-wrapped: have it decrypted by your document security system, then add it again")


def _extract(format: str, content: bytes) -> tuple[str, list[int], str]:
    if format == TYPED or not content:
        return _typed(content.decode()), [], ""
    _admit(content)
    if format == UNNAMED and not content.startswith(_CONTAINERS):
        if b"\0" in content and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise UnreadableError("unsupported: it has no extension, and is neither text nor a known kind of document")
        format = "html" if _WEB_PAGE.match(content) else "text"
    # Plain text is read in linear time by our own code, so its size limit is its time limit.
    if format == "text" and not content.startswith(_CONTAINERS):
        return _typed(decode(content)), [], ""
    from builder.documents.isolation import text_apart

    rendered = text_apart(format, content)
    return rendered.text, rendered.pages, rendered.warning


def _typed(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UnreadableError(TOO_MUCH_TEXT)
    return "\n\n".join(paragraphs(text))
