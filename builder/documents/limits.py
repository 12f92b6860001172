"""What one document may cost. docs/files.md states the same figures."""

MB = 1024 * 1024

MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 1000 * MB
MAX_MEMORY_BYTES = 4096 * MB
MAX_TEXT_CHARACTERS = 30_000_000
MAX_CELLS = 10_000_000
MAX_SECONDS = 300
# At four bytes a character this still fits a PostgreSQL index entry.
MAX_ID_CHARACTERS = 500
MAX_TITLE_CHARACTERS = 300

TOO_LARGE = f"too large: the limit is {MAX_FILE_BYTES // MB} MB a document; split the file"
TOO_LARGE_UNPACKED = f"too large: it unpacks to more than {MAX_UNPACKED_BYTES // MB:,} MB; split the file"
TOO_MUCH_TEXT = f"too large: more than {MAX_TEXT_CHARACTERS:,} characters of text; split the file"
TOO_MANY_CELLS = f"too large: a table covers more than {MAX_CELLS:,} cells; split it, or clear stray far-off cells"
