"""Keeps a collection's documents equal to a folder's files. A folder that may be unmounted removes nothing."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection

from builder import documents
from builder.documents import Stamp, Upload
from builder.documents.folders import document_id
from builder.errors import InputError
from builder.pipeline import intake
from builder.pipeline.intake import Receipt
from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import folders
from builder.store.database import Database

FEW = 2
"""This many files may always leave, unless none is left."""


def due(connection: Connection, settings: Settings) -> list[int]:
    return folders.collections_watching(connection)


def step(work: Work) -> Outcome:
    with work.database.read() as connection:
        watched = folders.watched(connection, work.collection)
    problems = []
    for folder in watched:
        with work.stage("scan"):
            with work.database.read() as connection:
                known = folders.stamps(connection, work.collection, folder.path)
            try:
                problem = sync(work.database, work.collection, Path(folder.path), known).warning
            except InputError as error:
                problem = str(error)
                with work.database.write() as connection:
                    folders.record(connection, work.collection, folder.path, None, problem)
        work.advance("scan", 1, total=len(watched), errors=bool(problem))
        problems += [problem] if problem else []
    if problems:
        raise InputError("; ".join(problems))
    return Outcome.DONE


def sync(database: Database, collection: int, folder: Path, known: dict[str, Stamp] | None = None) -> Receipt:
    """Submits the folder's files, and the removal of what has left it.

    The sweep passes the files as it last saw them. Only those that differ are read and, since nobody is there to be
    told, none replaces a document from elsewhere.
    """
    seen, receipt, inside = documents.scan(folder), Receipt(), document_id(str(folder)) + os.sep
    spare = None if known is None else lambda origin: not origin.startswith(inside)
    if seen != known or not seen:
        changed = {name for name, stamp in seen.items() if not known or known.get(name) != stamp}
        with database.read() as connection:
            held = folders.documents_below(connection, collection, inside)
        present = {document_id(stamp.path) for stamp in seen.values()}
        reread = {document_id(seen[name].path) for name in changed}
        arrivals = _Noted(documents.collect([folder], only=changed))

        def removals() -> Iterator[Upload]:
            # A line that could not be read may be any of its file's documents, so such a file loses none.
            complete = reread - arrivals.faulty
            left = [name for name, origin in held.items() if origin not in present or origin in complete]
            left = [name for name in left if name not in arrivals.names]
            if warning := _doubt(folder, held, left, present):
                receipt.warning = f"{warning}, so nothing was removed; if that is meant, use `ontobuild remove`"
            else:
                yield from map(intake.removal, left)

        intake.submit(database, collection, chain(arrivals, removals()), receipt, spare)
        if receipt.clashes and not receipt.warning:
            receipt.warning = (
                f"{receipt.clashes[0]} was not added from {folder}: a different document has that id. "
                "Rename the file, or replace the document with `ontobuild add --sync`"
            )
        # A file that could not be opened is tried again, though its size and time stay the same.
        seen = {name: stamp for name, stamp in seen.items() if os.access(stamp.path, os.R_OK)}
    with database.write() as connection:
        folders.record(connection, collection, str(folder), None if receipt.warning else seen, receipt.warning)
    return receipt


class _Noted:
    """Uploads, noting as they pass their ids and the files that had a fault."""

    def __init__(self, uploads: Iterator[Upload]) -> None:
        self._uploads, self.names, self.faulty = uploads, set[str](), set[str]()

    def __iter__(self) -> Iterator[Upload]:
        for upload in self._uploads:
            self.names.add(upload.name)
            if upload.error:
                self.faulty.add(upload.origin)
            yield upload


def _doubt(folder: Path, held: dict[str, str], left: list[str], present: set[str]) -> str:
    if left and not present:
        return f"{folder} is empty"
    if len(left) > max(FEW, len(held) / 2):
        return f"{len(left)} of the {len(held)} documents from {folder} are gone"
    # A share that is mounted inside the folder leaves its empty mount point behind.
    emptied = Counter(parent for name in left for parent in Path(held[name]).parents if folder in parent.parents)
    for parent, lost in sorted(emptied.items()):
        if lost > FEW and parent.is_dir() and not any(parent.iterdir()):
            return f"{parent} is empty"
    return ""
