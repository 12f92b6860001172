"""What one step of a job is given: its collection, a place to record progress, and word of a cancel."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto

from sqlalchemy import Connection

from builder.errors import UnavailableError
from builder.settings import Settings
from builder.store import jobs
from builder.store.database import Database
from builder.store.jobs import Job, Stage

SWEEP_SECONDS = 600
HEARTBEAT_SECONDS = 1.0
SILENCE_SECONDS = 15.0
"""After this long without a heartbeat, another worker may take over the job or its claimed uploads."""

log = logging.getLogger(__name__)


class Outcome(Enum):
    MORE = auto()
    BUSY = auto()
    """What is left is in another worker's hands; look again shortly."""
    DONE = auto()


class StoppedError(Exception):
    """The job was cancelled, or another worker took it over."""


class Work:
    def __init__(
        self, database: Database, settings: Settings, job: Job, holder: str, share: Callable[[], object]
    ) -> None:
        self.database, self.settings, self.job, self.collection = database, settings, job, job.collection
        self.share = share
        """Asks for more hands: there is more to do than this step has taken."""
        self.renew: Callable[[Connection], None] | None = None
        """Called with each heartbeat, to extend the step's own claims."""
        self._holder, self._stopped = holder, False
        self._progress: dict[str, Stage] = {}
        self._lock = threading.Lock()

    def advance(self, stage: str, done: int = 0, *, total: int = 0, errors: int = 0, seconds: float = 0) -> None:
        """Adds to a stage's figures. `total`, if given, replaces the stage's total."""
        with self._lock:
            was = self._progress.get(stage, Stage())
            self._progress[stage] = Stage(
                was.done + done, total or was.total, was.seconds + seconds, was.errors + errors
            )

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Times a block as part of a stage."""
        self.check()
        start = time.perf_counter()
        try:
            yield
        finally:
            self.advance(name, seconds=time.perf_counter() - start)

    def check(self) -> None:
        if self._stopped:
            raise StoppedError

    def report(self, connection: Connection) -> None:
        """Records the progress so far in this transaction. Call it last: it locks the job's row."""
        with self._lock:
            progress, self._progress = self._progress, {}
        self._stopped = not jobs.report(connection, self.job.id, self._holder, progress)

    @contextmanager
    def beating(self) -> Iterator[None]:
        over = threading.Event()
        heart = threading.Thread(target=self._beat, args=(over,), daemon=True)
        heart.start()
        try:
            yield
        finally:
            over.set()
            heart.join()

    def _beat(self, over: threading.Event) -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            try:
                self.database.end_stalled_writes()  # this step may be waiting for one
                with self.database.write() as connection:
                    # This can wait for a deletion, so it comes before any claim is locked. Renewing never waits.
                    self.report(connection)
                    if renew := self.renew:
                        renew(connection)
            except UnavailableError as error:
                log.warning("no heartbeat for job %s: %s", self.job.id, error)
