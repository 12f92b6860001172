"""Finds the documents in files, folders and JSONL, and refuses early what can never be read."""

import io
import json
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
import webencodings
from msgspec import Struct

from builder.documents.decoding import NOT_TEXT, decode
from builder.documents.folders import absolute, document_id, is_stray, walk
from builder.documents.limits import MAX_FILE_BYTES, MAX_ID_CHARACTERS, TOO_LARGE
from builder.documents.reading import FORMATS, TYPED, UNNAMED
from builder.documents.text import clean
from builder.errors import InputError, UnreadableError

# The end of "Minutes 2024.01.05" is no extension.
_EXTENSION = re.compile(r"(?<=[^/])\.(?!\d+$)[0-9A-Za-z]{1,10}$")
_LINES = (".jsonl", ".ndjson")
_ARRAY = re.compile(r"\[ *(?:\{.*)?")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Upload(Struct, frozen=True):
    """One document as it arrived. `name` is its id; `origin` is the absolute path of the file it came from.

    With an `error` it was refused before reading, and `content` is empty.
    """

    name: str
    format: str
    content: bytes
    title: str = ""
    origin: str = ""
    error: str = ""


class _Line(Struct):
    id: str | int
    text: str
    title: str | int | None = None


# msgspec's own parser refuses a lone surrogate, and a tab typed inside a string.
_parse_json = json.JSONDecoder(strict=False).decode


class _Placed(NamedTuple):
    upload: Upload
    place: str
    """Where it stands, in words that can serve as its name if its id is taken."""


class _File(NamedTuple):
    name: str
    origin: str = ""

    def place(self, line: int = 0) -> str:
        return (self.origin or self.name) + (f":{line}" if line else "")

    def refused(self, cause: str, line: int = 0) -> _Placed:
        return _Placed(_refused(f"{self.name}:{line}" if line else self.name, self.origin, cause), self.place(line))


def collect(paths: Iterable[Path], only: Container[str] | None = None) -> Iterator[Upload]:
    """The documents in these files and folders; with `only`, in the files that have these ids in `scan`.

    Raises InputError, before the first, if a path does not exist.
    """
    paths = [absolute(path) for path in paths]
    for path in paths:
        if not path.exists():
            raise InputError(f"no such file or folder: {path}")
    return _distinct(placed for path in paths for placed in _from_path(path, only))


def unpack(files: Iterable[tuple[str, bytes]]) -> Iterator[Upload]:
    """The documents in files that came as names and contents. A name may hold folders: `docs/2024/a.pdf`."""
    return _distinct(
        _Placed(upload, f"{place} (file {number})" if number > 1 else place)
        for number, (name, content) in enumerate(files, 1)
        if not any(is_stray(part) for part in name.split("/") if part not in (".", ".."))
        for upload, place in _from_stream(_File(document_id(name)), io.BytesIO(content), len(content))
    )


def from_text(name: str, text: str, title: str = "") -> Upload:
    return _checked(Upload(clean(name).strip(), TYPED, clean(text).encode(), clean(title)))


def _from_path(path: Path, only: Container[str] | None) -> Iterator[_Placed]:
    for name, location, error in walk(path) if path.is_dir() else [(document_id(path.name), path, None)]:
        if only is not None and name not in only:
            continue
        file = _File(name, document_id(str(location)))
        try:
            if error:
                raise error
            with location.open("rb") as stream:
                yield from _from_stream(file, stream, location.stat().st_size)
        except OSError as problem:
            yield file.refused(f"cannot be opened: {problem.strerror}")


def _from_stream(file: _File, stream: BinaryIO, size: int) -> Iterator[_Placed]:
    suffix = found[0].lower() if (found := _EXTENSION.search(file.name)) else ""
    if suffix in _LINES:
        yield from _from_lines(file, stream)
    elif suffix and suffix not in FORMATS:
        yield file.refused(f"unsupported: {suffix} files are not read; these are: {' '.join([*FORMATS, *_LINES])}")
    elif size > MAX_FILE_BYTES:
        yield file.refused(TOO_LARGE)
    else:
        upload = Upload(file.name, FORMATS.get(suffix, UNNAMED), stream.read(MAX_FILE_BYTES + 1), "", file.origin)
        yield _Placed(_checked(upload), file.place())


def _from_lines(file: _File, stream: BinaryIO) -> Iterator[_Placed]:
    """JSON Lines is UTF-8, unless a byte order mark says otherwise. A line that is not stands or falls alone."""
    _, encoding = webencodings.decode(stream.read(2), "utf-8")
    stream.seek(0)
    found = False
    try:
        with io.TextIOWrapper(stream, encoding.name, errors="surrogateescape") as lines:
            for number, line in enumerate(iter(lambda: lines.readline(MAX_FILE_BYTES), ""), 1):
                if len(line) == MAX_FILE_BYTES:
                    yield file.refused(f"{TOO_LARGE} (later lines were not read)", number)
                    return
                # Files joined with `cat` keep their byte order marks; DOS ends one with Ctrl-Z.
                if line := line.strip("\ufeff\x1a \t\n"):
                    if not found and _ARRAY.fullmatch(line):
                        yield file.refused(
                            "unsupported: it is one JSON array; write one object a line, with no commas between"
                        )
                        return
                    found = True
                    yield _from_line(file, number, line)
        if not found:
            yield file.refused("no text: the file is empty")
    except UnicodeError:
        yield file.refused(NOT_TEXT)


def _from_line(file: _File, number: int, line: str) -> _Placed:
    try:
        if not line.isascii() and _UNDECODED.search(line):
            line = decode(line.encode(errors="surrogateescape"))
        record = msgspec.convert(_parse_json(line), _Line)
        if not (identifier := clean(str(record.id)).strip()):
            raise ValueError("the id is empty")
    except (ValueError, RecursionError, UnreadableError) as problem:
        detail = f"{problem.msg} at column {problem.colno}" if isinstance(problem, json.JSONDecodeError) else problem
        return file.refused(
            f'line {number} of {file.name} is not one {{"id", "title", "text"}} object: {detail}', number
        )
    upload = Upload(identifier, TYPED, clean(record.text).encode(), clean(str(record.title or "")), file.origin)
    return _Placed(_checked(upload), file.place(number))


def _checked(upload: Upload) -> Upload:
    if not upload.name:
        return _refused("(no id)", upload.origin, "the document's id is empty")
    if len(upload.name) > MAX_ID_CHARACTERS:
        return _refused(upload.name, upload.origin, f"the id is longer than {MAX_ID_CHARACTERS} characters")
    if len(upload.content) > MAX_FILE_BYTES:
        return _refused(upload.name, upload.origin, TOO_LARGE)
    return upload


def _refused(name: str, origin: str, cause: str) -> Upload:
    if len(name) > MAX_ID_CHARACTERS:
        name = f"{name[:100]}…{name[-100:]}"
    return Upload(name, "", b"", "", origin, cause)


def _distinct(found: Iterable[_Placed]) -> Iterator[Upload]:
    """Drop repeats, and refuse a different document under an id that this call has already used."""
    seen: dict[str, tuple[int, str]] = {}
    for upload, place in found:
        digest = hash((upload.format, upload.content, upload.title, upload.error))
        if upload.name not in seen:
            seen[upload.name] = digest, place
            yield upload
        elif seen[upload.name][0] != digest:
            cause = f"the id '{upload.name}' is already taken by {seen[upload.name][1]}; rename one of the two"
            yield _refused(place, upload.origin, upload.error or cause)
