"""Files to chunks: `collect` or `unpack` finds the documents, `read` makes their stored text, `split` cuts it."""

from builder.documents.chunks import Chunk, split
from builder.documents.folders import Stamp, scan
from builder.documents.limits import MAX_FILE_BYTES
from builder.documents.reading import Text, read, read_sheets
from builder.documents.text import clean
from builder.documents.uploads import Upload, collect, from_text, unpack

__all__ = [
    "MAX_FILE_BYTES",
    "Chunk",
    "Stamp",
    "Text",
    "Upload",
    "clean",
    "collect",
    "from_text",
    "read",
    "read_sheets",
    "scan",
    "split",
    "unpack",
]
