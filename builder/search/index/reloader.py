"""Reads a collection's index again in a process of its own, while searches go on with a stale one.

A thread would slow every search by holding the interpreter, and would end with a one-off command.
"""

import logging
import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import msgspec
from filelock import Timeout

from builder import children
from builder.errors import NotFoundError
from builder.machine import collect_garbage_rarely
from builder.search.index import cache, updates
from builder.settings import Settings
from builder.store import collections
from builder.store.database import Database
from builder.store.view import GraphView

RETRY_SECONDS = 600
"""After a failure, such as a full disk, or a server would read the collection again at every sweep."""

log = logging.getLogger(__name__)


class Reloader:
    def __init__(self, database: Database, collection: int, folder: Path) -> None:
        self._database, self._collection, self._folder = database, collection, folder
        self._watcher: threading.Thread | None = None
        self._retry_at = 0.0

    def keep_going(self) -> bool:
        """Starts a reload unless one is under way. False if one failed lately, or none could be saved."""
        if self._watcher and self._watcher.is_alive():
            return True
        if time.monotonic() < self._retry_at:
            return False
        try:
            cache.lock(self._folder).acquire(blocking=False).lock.release()
            watcher = threading.Thread(target=self._watch, args=(self._start(),), daemon=True)
        except OSError as error:
            return isinstance(error, Timeout)
        watcher.start()
        self._watcher = watcher
        return True

    def wait(self) -> None:
        """For a reload that this process started."""
        if self._watcher:
            self._watcher.join()

    def _start(self) -> children.Child:
        # It outlives this process, so it must not hold the pipes that a script waits on.
        process = children.start("-m", __name__, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin as pipe:  # One that is gone already is reported by its status.
            pipe.write(msgspec.json.encode((self._database.url, self._collection, str(self._folder))))
        return process

    def _watch(self, process: children.Child) -> None:
        if status := process.wait():
            self._retry_at = time.monotonic() + RETRY_SECONDS
            log.warning("reading the search index in the background failed (status %s): a search will do it", status)


def _reload(database: Database, collection: int, folder: Path) -> None:
    # Whoever holds the lock for longer than `keep_going` does is doing this very work.
    with suppress(Timeout), cache.lock(folder).acquire(timeout=1):
        for _ in range(2):  # The second pass takes in what was committed during the first.
            saved = cache.load(folder)
            with database.read() as connection:
                index = updates.current(GraphView(connection, collections.get(connection, collection)), saved, folder)
            if index is saved:
                return
            cache.save(folder, index)


def _main() -> None:
    os.nice(5)
    collect_garbage_rarely()
    url, collection, folder = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[str, int, str])
    try:
        _reload(Database(Settings(database_url=url)), collection, Path(folder))
    except NotFoundError:  # The collection was deleted meanwhile, and the index holds its words.
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _main()
