"""Turns a document's bytes into its stored text."""

from msgspec import Struct

from builder.documents.limits import MAX_TEXT_CHARACTERS, MAX_TITLE_CHARACTERS
from builder.documents.masking import mask
from builder.documents.text import one_line, paragraphs
from builder.errors import UnreadableError

# Text that arrived as a string and that we encoded ourselves.
TYPED = "typed"
FORMATS = {".txt": "text", ".text": "text", ".md": "markdown", ".markdown": "markdown"}


class Text(Struct, frozen=True):
    """`pages` holds the offset at which each page starts; `warning` says what could not be read."""

    text: str
    title: str
    pages: list[int]
    warning: str


def read(format: str, content: bytes, title: str) -> Text:
    """Raises UnreadableError, with the cause, if there is no text to store."""
    if format == TYPED:
        decoded = content.decode()
    else:
        from charset_normalizer import from_bytes

        decoded = str(from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp949", "cp1252"]).best() or "")
    blocks = paragraphs(decoded)
    title = one_line(title)[:MAX_TITLE_CHARACTERS].rstrip()
    if title and blocks[:1] != [f"# {title}"]:
        blocks.insert(0, f"# {title}")
    if not blocks:
        raise UnreadableError("no text: the document is empty")
    text = "\n\n".join(blocks)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UnreadableError(f"too large: more than {MAX_TEXT_CHARACTERS:,} characters of text; split the file")
    text = mask(text)
    return Text(text, text[2 : len(blocks[0])][:MAX_TITLE_CHARACTERS] if text.startswith("# ") else "", [], "")
