"""A copy of a collection on local disk that follows the change feed, shared by threads and processes.

Each state is a folder of its own, named after what it holds and never changed once it has that name. The next one
is made from hard links to the last, so it costs what changed, a crash leaves only a draft, and readers need no turn.
"""

import fcntl
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from builder.errors import UnavailableError
from builder.query.contract import registry_digest
from builder.store import changes
from builder.store.changes import Change, Mark
from builder.store.view import GraphView

FORMAT = 3
"""Raise it when the triples of a node or the features of a term change, so that old copies are dropped."""

OpenView = Callable[[], AbstractContextManager[GraphView]]
Write = Callable[[GraphView, Change, Path | None, Path], None]
"""Takes the snapshot, the change, the state that it applies to (if there is one) and the folder to create."""

log = logging.getLogger(__name__)


class Replica:
    def __init__(self, open_view: OpenView, folder: Path, write: Write) -> None:
        self._open_view, self._folder, self._write = open_view, folder, write

    @contextmanager
    def current(self) -> Iterator[tuple[GraphView, Path]]:
        """A snapshot of the database and the folder that equals it. Nobody deletes that folder meanwhile."""
        with self._open_view() as view, held(state := self._state(view)) as found:
            if found:
                yield view, state
                return
        with ExitStack() as opened:
            try:
                # It holds the collection's data, so it is for this user alone.
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                with FileLock(self._folder / "lock"):
                    # Opened after the wait for the lock, or the last state could be ahead of the snapshot.
                    view = opened.enter_context(self._open_view())
                    state = self._advance(view)
                    opened.enter_context(held(state))
                    self._tidy()
            except OSError as error:
                raise UnavailableError(f"cannot write the cache ({error}); ONTOBUILD_CACHE names its folder") from error
            yield view, state

    def discard(self, state: Path) -> None:
        """Deletes a state that cannot be read, so that it is made again."""
        log.warning("the cache in %s cannot be read, and is made again", self._folder)
        shutil.rmtree(state, ignore_errors=True)

    def _state(self, view: GraphView) -> Path:
        mark = changes.mark(view.connection, view.collection)
        return self._folder / f"{FORMAT}-{mark.version}-{mark.fingerprint}-{registry_digest(view)}"

    def _advance(self, view: GraphView) -> Path:
        if (state := self._state(view)).is_dir():
            return state
        base = max(self._folder.glob(f"{FORMAT}-*"), key=lambda path: path.stat().st_mtime_ns, default=None)
        if base:
            try:
                return self._drafted(view, _since(view, base), base).rename(state)
            except (OSError, RuntimeError):  # Oxigraph reports damage as either.
                self.discard(base)
        return self._drafted(view, Change(everything=True), None).rename(state)

    def _drafted(self, view: GraphView, change: Change, base: Path | None) -> Path:
        for abandoned in self._folder.glob("draft*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # A new name, since the exception of a write that failed may still keep its store open.
        draft = self._folder / f"draft{uuid.uuid4().hex}"
        try:
            self._write(view, change, base, draft)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            raise
        return draft

    def _tidy(self) -> None:
        for state in self._folder.glob("*-*"):
            with held(state, fcntl.LOCK_EX | fcntl.LOCK_NB) as unused:
                if unused:  # Renamed first, so that a crash leaves no half of a state under its name.
                    shutil.rmtree(state.rename(self._folder / "draft"))


def _since(view: GraphView, base: Path) -> Change:
    _, version, fingerprint, _ = base.name.split("-")
    return changes.after(view.connection, view.collection, Mark(int(version), int(fingerprint)))


@contextmanager
def held(folder: Path, lock: int = fcntl.LOCK_SH) -> Iterator[bool]:
    """Whether the folder is there and locked. A state is deleted only once nobody holds it."""
    with ExitStack() as opened:
        try:
            opened.callback(os.close, handle := os.open(folder, os.O_RDONLY))
            fcntl.flock(handle, lock)
            found = os.path.samestat(os.fstat(handle), folder.stat())
        except (FileNotFoundError, NotADirectoryError, BlockingIOError):
            found = False
        yield found
