"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import cast

from builder.documents.blocks import Parsed, Row, Sheets
from builder.documents.decoding import decode
from builder.documents.limits import MAX_TEXT_CHARACTERS
from builder.documents.tables import check_size, from_sheet
from builder.errors import UnreadableError

# On a tie the first wins: commas are the likeliest to be mere punctuation.
_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[ \t]*\n', re.IGNORECASE)
_FORCED_TEXT = re.compile(r'="(.*)"')
csv.field_size_limit(MAX_TEXT_CHARACTERS)


def parse(content: bytes) -> Parsed:
    records = _rows(content)
    width = max(map(len, records), default=0)
    check_size(len(records), width)
    for record in records:
        record += [""] * (width - len(record))
    return Parsed(from_sheet(cast(list[Row], records)))


def sheets(content: bytes) -> Sheets:
    return {"": _rows(content)}


def _rows(content: bytes) -> list[list[str]]:
    text = decode(content).rstrip("\n\x1a")
    if hint := _EXCEL_HINT.match(text):
        return _records("\n" + text[hint.end() :], hint[1])
    return _records(text, max(_SEPARATORS, key=lambda candidate: _fit(text[:200_000], candidate)))


def _fit(sample: str, separator: str) -> int:
    """How many rows agree on a width above one. csv.Sniffer gives up when a title stands above the header."""
    rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True), 200)
    widths = Counter(len(row) for row in rows if any(row))
    fit = max((count for width, count in widths.items() if width > 1), default=0)
    # Punctuation in a single column of text is no separator.
    return fit if separator == "," or fit > 1 or widths.total() < 3 else 0


def _records(text: str, separator: str) -> list[list[str]]:
    # An unclosed quote swallows the rest of the file, and with it this last line.
    end = "\ue000end"
    reader = csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True)
    value = _value if '="' in text else str.strip
    records, line = [], 1
    for record in reader:
        if record == [end]:
            break
        if record and record[-1].endswith(end):
            raise UnreadableError(f"corrupt: a quote opened in the row at line {line} is never closed")
        records.append(list(map(value, record)))
        line = reader.line_num + 1
    return records


def _value(field: str) -> str:
    """Exports write ="007" to keep Excel from dropping the zeros."""
    field = field.strip()
    return forced[1] if field.startswith("=") and (forced := _FORCED_TEXT.fullmatch(field)) else field
