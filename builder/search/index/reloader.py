"""Reads a collection's index again in a process of its own, while searches go on with a stale one.

A thread would slow every search by holding the interpreter, and would end with a one-off command.
"""

import os
import subprocess
import sys
from pathlib import Path

import msgspec
from filelock import Timeout

from builder.machine import collect_garbage_rarely
from builder.search.index import cache, updates
from builder.settings import Settings
from builder.store import collections
from builder.store.database import Database
from builder.store.view import GraphView


class Reloader:
    def __init__(self, database: Database, collection: int, folder: Path) -> None:
        self._database, self._collection, self._folder = database, collection, folder
        self._process: subprocess.Popen[bytes] | None = None

    def keep_going(self) -> bool:
        """Starts a reload unless one is under way. False if the last one failed, or none could be saved."""
        if process := self._process:
            if (status := process.poll()) is None:
                return True
            self._process = None
            if status:
                return False
        try:
            cache.lock(self._folder).acquire(blocking=False).lock.release()
            self._start()
        except OSError as error:
            return isinstance(error, Timeout)
        return True

    def wait(self) -> None:
        """For a reload that this process started."""
        if process := self._process:
            process.wait()

    def _start(self) -> None:
        # It outlives this process, so it must not hold the pipes that a script waits on.
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert process.stdin is not None
        with process.stdin as pipe:  # Not in argv: the URL may hold a password.
            url = self._database.engine.url.render_as_string(False)
            pipe.write(msgspec.json.encode((url, self._collection, str(self._folder))))


def _reload(database: Database, collection: int, folder: Path) -> None:
    with cache.lock(folder):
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
    _reload(Database(Settings(database_url=url)), collection, Path(folder))


if __name__ == "__main__":
    _main()
