"""Extra processes for a large embedded build. Each takes steps of the job exactly as a Celery worker would.

Analysis and derive are Python, so threads would share one core; and Kiwi does not survive a fork.
"""

import _thread
import os
import sys
import threading

import msgspec

from builder import children
from builder.errors import BuilderError
from builder.machine import collect_garbage_rarely, cores
from builder.pipeline.steps import run_step
from builder.pipeline.work import Outcome
from builder.settings import Settings
from builder.store import collections, jobs
from builder.store.database import Database

MAX_PROCESSES = 4
"""Beyond this the single writer is the limit, and each process holds its own Kiwi."""


class Crew:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._processes: list[children.Child] = []
        self._joined: set[int] = set()

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.communicate()  # closes its standard input, which tells it to go

    def join(self, job: int) -> None:
        if job in self._joined or any(process.poll() is None for process in self._processes):
            return
        self._joined.add(job)
        with self._database.read() as connection:
            if collections.get(connection, jobs.get(connection, job).collection).model:
                return  # embedding is most of the work, and uses every core already
        settings = msgspec.structs.replace(self._settings, database_url=self._database.url)
        for _ in range(min(cores(), MAX_PROCESSES) - 1):
            process = children.start("-m", __name__, start_new_session=True)
            self._processes.append(process)
            assert process.stdin is not None
            process.stdin.write(msgspec.json.encode((job, settings)) + b"\n")
            process.stdin.flush()


def _take_steps(database: Database, settings: Settings, job: int) -> None:
    try:
        while run_step(database, settings, job, lambda: None)[0] is Outcome.MORE:
            pass
    except (BuilderError, KeyboardInterrupt):
        pass  # the process that started this one meets the same error, and reports it


def _main() -> None:
    collect_garbage_rarely()
    job, settings = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[int, Settings])

    def leave_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        _thread.interrupt_main()

    try:
        threading.Thread(target=leave_with_parent, daemon=True).start()
        _take_steps(Database(settings), settings, job)
    finally:
        os._exit(0)  # freeing the models one object at a time would keep the parent waiting


if __name__ == "__main__":
    _main()
