"""HWP 5: streams of records in an OLE container, as Hancom's published specification describes them.

본 제품은 한글과컴퓨터의 한글 문서 파일(.hwp) 공개 문서를 참고하여 개발하였습니다.
"""

import io
import re
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum, IntFlag
from typing import NamedTuple

import olefile
from msgspec import Struct

from builder.documents.blocks import Block, Heading, Parsed, Styled, flatten
from builder.documents.formats import ENCRYPTED
from builder.documents.headings import headings_by_size
from builder.documents.limits import MAX_UNPACKED_BYTES, TOO_LARGE_UNPACKED
from builder.documents.tables import Cell, from_cells
from builder.errors import UnreadableError


class _Tag(IntEnum):
    CHAR_SHAPE = 21
    PARA_SHAPE = 25
    PARA_HEADER = 66
    PARA_TEXT = 67
    PARA_CHAR_SHAPE = 68
    PARA_RANGE_TAG = 70
    CTRL_HEADER = 71
    LIST_HEADER = 72
    TABLE = 77


class _Flag(IntFlag):
    COMPRESSED = 1
    PASSWORD = 1 << 1
    DISTRIBUTED = 1 << 2
    DRM = 1 << 4
    CERTIFICATE = 1 << 8
    CERTIFICATE_DRM = 1 << 10


class Font(NamedTuple):
    size: int
    bold: bool


class _Record(Struct):
    tag: int
    data: bytes
    children: list["_Record"]


# Most control characters fill eight code units, the last of which repeats the first.
_LONG_CONTROL = re.compile("([\x01-\x09\x0b\x0c\x0e-\x17]).{6}\\1", re.DOTALL)
_SHORT_CONTROLS = {0x0D: None, 0x18: "-", 0x1E: " ", 0x1F: " ", 0: None}
_TRACKED_DELETION = 0x11
# Page headers and footers, and hidden comments.
_SKIPPED = {b"head", b"foot", b"tcmt", b"secd"}
_LONGEST_OUTLINE = 80


def parse(content: bytes) -> Parsed:
    streams = _streams(content)
    reader = _Reader(_records(next(streams)))
    blocks = [block for section in streams for block in reader.blocks(_records(section))]
    return Parsed([*headings_by_size(blocks), *reader.notes])


def paragraph(text: str, fonts: Counter[Font], outline_level: int) -> list[Block]:
    """Few writers use outline levels, so type size has to mark most headings. `fonts` counts characters."""
    if not text.strip():
        return []
    if outline_level and len(text) <= _LONGEST_OUTLINE and not text.rstrip().endswith("."):
        return [Heading(outline_level + 1, text)]
    used = list(+fonts) or [Font(0, False)]
    return [Styled(text, max(used, key=fonts.__getitem__).size, all(font.bold for font in used))]


def _streams(content: bytes) -> Iterator[bytes]:
    """DocInfo, then the sections, unpacked."""
    with olefile.OleFileIO(io.BytesIO(content)) as container:
        (flags,) = struct.unpack_from("<I", container.openstream("FileHeader").read(), 36)
        if flags & (_Flag.PASSWORD | _Flag.CERTIFICATE):
            raise UnreadableError(ENCRYPTED)
        if flags & (_Flag.DRM | _Flag.CERTIFICATE_DRM):
            raise UnreadableError("DRM-wrapped: have it decrypted by your document security system")
        folder = "ViewText" if flags & _Flag.DISTRIBUTED else "BodyText"
        numbers = sorted(int(path[1].removeprefix("Section")) for path in container.listdir() if path[0] == folder)
        if not numbers:
            raise ValueError("its body is missing")
        room = MAX_UNPACKED_BYTES
        for name in ["DocInfo", *(f"{folder}/Section{number}" for number in numbers)]:
            data = container.openstream(name).read()
            if not data or len(data) < container.get_size(name):
                raise ValueError(f"{name} is cut short")
            if name.startswith("ViewText"):
                data = _unscramble(data)
            if flags & _Flag.COMPRESSED:
                inflater = zlib.decompressobj(-zlib.MAX_WBITS)
                data = inflater.decompress(data, room + 1)
                if len(data) > room:
                    raise UnreadableError(TOO_LARGE_UNPACKED)
                if not inflater.eof:
                    raise ValueError(f"{name} is cut short")
            room -= len(data)
            yield data


def _unscramble(section: bytes) -> bytes:
    """A document saved for distribution (배포용) opens for anyone: its key is in the first record."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    record = section[4:260]
    state = int.from_bytes(record[:4], "little")
    pad = b""
    while len(pad) < len(record):
        draws = []
        for _ in range(2):  # Visual C's rand()
            state = (state * 214013 + 2531011) % 2**32
            draws.append(state >> 16)
        pad += bytes([draws[0] & 0xFF]) * ((draws[1] & 0xF) + 1)
    start = 4 + (record[0] & 0xF)
    key = bytes(record[index] ^ pad[index] for index in range(start, start + 16))
    return Cipher(algorithms.AES(key), modes.ECB()).decryptor().update(section[260:])


def _records(data: bytes) -> list[_Record]:
    """The stream as a tree: each record lies under the latest one of a lower level."""
    top: list[_Record] = []
    open_levels = [(-1, top)]
    offset = 0
    while offset + 4 <= len(data):
        (header,) = struct.unpack_from("<I", data, offset)
        tag, level, size = header & 0x3FF, header >> 10 & 0x3FF, header >> 20
        offset += 4
        if size == 0xFFF:
            (size,) = struct.unpack_from("<I", data, offset)
            offset += 4
        if not tag:
            break  # padding
        if offset + size > len(data):
            raise ValueError("a record is cut short")
        while open_levels[-1][0] >= level:
            open_levels.pop()
        record = _Record(tag, data[offset : offset + size], [])
        open_levels[-1][1].append(record)
        open_levels.append((level, record.children))
        offset += size
    return top


def _data(record: _Record, tag: _Tag) -> bytes:
    return b"".join(child.data for child in record.children if child.tag == tag)


def _units(record: _Record) -> str:
    """The paragraph with one character a UTF-16 code unit, as its offsets count; controls and deletions are NULs."""
    data = _data(record, _Tag.PARA_TEXT)
    units = "".join(map(chr, struct.unpack_from(f"<{len(data) // 2}H", data)))
    units = _LONG_CONTROL.sub(lambda control: (" " if control[1] == "\t" else "").ljust(8, "\0"), units)
    for start, end, kind in struct.iter_unpack("<III", _data(record, _Tag.PARA_RANGE_TAG)):
        if kind >> 24 == _TRACKED_DELETION:
            units = units[:start] + "\0" * len(units[start:end]) + units[max(start, end) :]
    return units


class _Reader:
    def __init__(self, info: list[_Record]) -> None:
        shapes = [shape for record in info for shape in (record, *record.children)]
        fonts = [struct.unpack_from("<iI", shape.data, 42) for shape in shapes if shape.tag == _Tag.CHAR_SHAPE]
        self.fonts = {index: Font(size, bool(bits & 2)) for index, (size, bits) in enumerate(fonts)}
        layouts = [struct.unpack_from("<I", shape.data)[0] for shape in shapes if shape.tag == _Tag.PARA_SHAPE]
        self.outline = {index: (bits >> 25 & 7) + 1 for index, bits in enumerate(layouts) if bits >> 23 & 3 == 1}
        self.notes: list[str] = []

    def blocks(self, records: list[_Record]) -> list[Block]:
        return [block for record in records for block in self._record(record)]

    def _record(self, record: _Record) -> list[Block]:
        if record.tag == _Tag.PARA_HEADER:
            return self._paragraph(record) + self.blocks(record.children)
        control = record.data[:4][::-1] if record.tag == _Tag.CTRL_HEADER else b""
        if control == b"tbl ":
            return self._table(record.children)
        if control in (b"fn  ", b"en  "):
            if text := flatten(self.blocks(record.children)):
                self.notes.append(f"[{len(self.notes) + 1}] {text}")
            return []
        return [] if control in _SKIPPED else self.blocks(record.children)

    def _paragraph(self, record: _Record) -> list[Block]:
        units = _units(record)
        fonts: Counter[Font] = Counter()
        end = len(units)
        for start, font in reversed(list(struct.iter_unpack("<II", _data(record, _Tag.PARA_CHAR_SHAPE)))):
            fonts[self.fonts.get(font, Font(0, False))] += len(units[start:end].strip("\0\r "))
            end = start
        text = units.translate(_SHORT_CONTROLS).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        return paragraph(text, fonts, self.outline.get(struct.unpack_from("<H", record.data, 8)[0], 0))

    def _table(self, records: list[_Record]) -> list[Block]:
        """The caption comes before the TABLE record; after it, each LIST_HEADER opens a cell."""
        start = next(index for index, record in enumerate(records) if record.tag == _Tag.TABLE)
        caption = self.blocks(records[:start])
        cells: list[Cell] = []
        for record in records[start + 1 :]:
            if record.tag == _Tag.LIST_HEADER:
                column, row, columns, rows = struct.unpack_from("<4H", record.data, 8)
                cells.append(Cell(row, column, [], rows, columns))
            if cells:
                cells[-1].blocks += self._record(record)
        return caption + from_cells(cells)
