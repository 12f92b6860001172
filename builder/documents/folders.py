"""Finds the files of a folder and gives them their document ids."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from builder.documents.text import clean
from builder.errors import InputError

# What operating systems, editors and unfinished downloads leave beside people's files.
_STRAY = re.compile(
    r"(?:\.|~\$).*|.*(?:~|\.(?:tmp|bak|swp|lnk|part|crdownload)|:Zone\.Identifier)"
    r"|(?:eh)?thumbs\.db|desktop\.ini|Icon\r|__MACOSX|@eaDir|#recycle|\$RECYCLE\.BIN|System Volume Information"
    r"|lost\+found",
    re.IGNORECASE | re.DOTALL,
)


class _OutsideLink(OSError):
    pass


class Stamp(Struct, frozen=True):
    """Enough to tell, without reading a file, that it has changed."""

    path: str
    size: int
    mtime_ns: int


def scan(folder: Path) -> dict[str, Stamp]:
    """The folder's files by document id. A JSONL file is one entry; its documents' `origin` is its cleaned path.

    Raises InputError if any part cannot be listed: a missing share must never look like deleted files.
    """
    stamps: dict[str, Stamp] = {}
    for name, path, error in walk(folder):
        if isinstance(error, _OutsideLink):
            continue
        try:
            if error:
                raise error
            status = path.stat()
        except OSError as problem:
            raise InputError(f"cannot read {path}: {problem.strerror}") from problem
        stamps.setdefault(name, Stamp(_spelled(str(path)), status.st_size, status.st_mtime_ns))
    return stamps


def absolute(path: Path) -> Path:
    """Without `..`, but with links unresolved: a document is named as the user knows it."""
    return Path(os.path.normpath(path.absolute()))


def _spelled(name: str) -> str:
    """Bytes of a file name that are not UTF-8 are spelled out, so that two such names stay different."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:X}", name)


def document_id(name: str) -> str:
    return clean(_spelled(name)).strip()


def is_stray(name: str) -> bool:
    return _STRAY.fullmatch(name) is not None


def walk(folder: Path) -> Iterator[tuple[str, Path, OSError | None]]:
    """Id and path of each file, in name order; a folder that cannot be listed comes with its error.

    Links that lead out of the folder are not followed: whoever can write to a shared folder must not be able
    to pull in the server's own files.
    """
    folder = absolute(folder)
    inside = folder.resolve()
    pending = [folder]
    while pending:
        current = pending.pop()
        prefix = current.relative_to(folder.parent).as_posix()
        try:
            with os.scandir(current) as listing:
                entries = sorted((entry for entry in listing if not is_stray(entry.name)), key=lambda e: e.name)
        except OSError as error:
            yield document_id(prefix), current, error
            continue
        for entry in entries:
            name, path = document_id(f"{prefix}/{entry.name}"), Path(entry.path)
            if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(inside):
                yield name, path, _OutsideLink(0, "it is a link that leads out of the folder; add its target instead")
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(path):  # noqa: PTH113 - this one never raises
                yield name, path, None
        pending += [Path(entry.path) for entry in reversed(entries) if entry.is_dir(follow_symlinks=False)]
