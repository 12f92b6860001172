"""What one document may cost. docs/files.md states the same figures."""

MB = 1024 * 1024

MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 1000 * MB
MAX_TEXT_CHARACTERS = 30_000_000
MAX_SECONDS = 300
# At four bytes a character this still fits a PostgreSQL index entry.
MAX_ID_CHARACTERS = 500
MAX_TITLE_CHARACTERS = 300
