"""One reader a format, each from bytes to blocks. They run in the child processes of `isolation`."""

import io
import re
import zipfile
from importlib import import_module

from builder.documents.blocks import Rendered, Sheets, render
from builder.documents.limits import MAX_MEMORY_BYTES, MAX_UNPACKED_BYTES, MB, TOO_LARGE_UNPACKED
from builder.documents.masking import mask
from builder.errors import UnreadableError

ENCRYPTED = "encrypted: save a copy without the password"

_TEXTUAL = {"markdown": "markdown", "html": "html", "csv": "delimited", "tsv": "delimited"}
_ZIP_PARTS = {
    "Contents/section0.xml": "hwpx",
    "ppt/presentation.xml": "slides",
    "xl/workbook.xml": "sheets",
    "xl/workbook.bin": "sheets",
}
_OLE_STREAMS = {"FileHeader": "hwp", "Workbook": "sheets", "Book": "sheets"}
_HTML = re.compile(rb"<(?:!doctype html|html|table|meta|body)\b", re.IGNORECASE)


def parse(format: str, content: bytes, as_rows: bool) -> Rendered | Sheets:
    """Raises UnreadableError for whatever a file can cause."""
    try:
        reader = import_module(f"{__name__}.{_reader(format, content)}")
        if not as_rows:
            return render(reader.parse(content))
        if not hasattr(reader, "sheets"):
            raise UnreadableError("unsupported: this is no spreadsheet inside; save it as XLSX or CSV")
        found: Sheets = reader.sheets(content)
        return found
    except (UnreadableError, ImportError, KeyboardInterrupt):
        raise
    except MemoryError as error:
        raise UnreadableError(f"too large: reading it needs more than {MAX_MEMORY_BYTES // MB:,} MB") from error
    except RecursionError as error:
        raise UnreadableError("too deeply nested: thousands of elements lie inside one another") from error
    except BaseException as error:  # a Rust library's panic is no Exception
        detail = ascii(str(error)[:200])[1:-1]
        raise UnreadableError(f"corrupt: the file is cut short or damaged ({mask(detail)})") from error


def _reader(format: str, content: bytes) -> str:
    """The content decides, since names lie: an .hwp may be HWPX, and many an exported .xls is a web page."""
    if content.startswith(b"PK\x03\x04"):
        return _zip_reader(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return _ole_reader(content)
    if content.startswith(b"%PDF-") or (format == "pdf" and b"%PDF-" in content[:1024]):
        return "pdf"
    if content.startswith(b"{\\rtf"):
        return "office"
    if format in _TEXTUAL:
        return _TEXTUAL[format]
    head = content[:4096].replace(b"\x00", b"")
    if head.startswith(b"HWP Document File V") or b"<HWPML" in head:
        raise UnreadableError("unsupported: an HWP 3 or HWPML file; save it as HWPX")
    if head.startswith(b"MIME-Version") or b"<?mso-application" in head:
        raise UnreadableError("unsupported: a web archive or Office 2003 XML file; save it as DOCX or XLSX")
    if format in ("xls", "doc") and _HTML.search(head):
        return "html"
    if format == "xls" and b"\t" in head.partition(b"\n")[0]:
        return "delimited"
    raise UnreadableError(f"corrupt or DRM-wrapped: it does not begin as a {format.upper()} file does")


def _zip_reader(content: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # An entry that understates its size fails its checksum, or runs into the memory limit.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UnreadableError(TOO_LARGE_UNPACKED)
        names = set(archive.namelist())
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise UnreadableError(ENCRYPTED)
        if "mimetype" in names and archive.read("mimetype").endswith(b".spreadsheet"):
            return "sheets"
    return next((reader for part, reader in _ZIP_PARTS.items() if part in names), "office")


def _ole_reader(content: bytes) -> str:
    import olefile

    with olefile.OleFileIO(io.BytesIO(content)) as container:
        streams = {name for path in container.listdir() for name in path}
        if any("DRM" in name for name in streams):
            raise UnreadableError("DRM-wrapped: remove its rights protection or sensitivity label, then add it again")
        if "EncryptedPackage" in streams:
            raise UnreadableError(ENCRYPTED)
        return next((reader for stream, reader in _OLE_STREAMS.items() if container.exists(stream)), "office")
