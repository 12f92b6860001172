"""Gets jobs done: by Celery workers when there is a broker, and in this process when there is none."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

from builder.errors import NotFoundError, UnavailableError
from builder.pipeline import kinds
from builder.pipeline.crew import Crew
from builder.pipeline.steps import run_step
from builder.pipeline.work import Outcome
from builder.settings import Settings
from builder.store import jobs
from builder.store.database import Database
from builder.store.jobs import Job

if TYPE_CHECKING:
    from celery import Celery

_PATIENCE_SECONDS = 5.0
_BUSY_PAUSE_SECONDS = 0.03

log = logging.getLogger(__name__)


@dataclass
class _Lane:
    """Background jobs that take turns on one thread, which lives while there are any."""

    queue: deque[int] = field(default_factory=deque)
    thread: threading.Thread | None = None


class Runner:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._lanes = {slow: _Lane() for slow in (False, True)}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._has_background = True

    def run(self, job_ids: Iterable[int], *, wait: bool) -> None:
        """Starts these jobs and those that follow from them. With `wait`, returns when the given ones have ended."""
        wanted = list(dict.fromkeys(job_ids))
        if self._settings.broker_url:
            reached = all(self._wake(job) for job in wanted)
            for job in wanted if wait else ():
                self._await(job, reached)
        elif wait:
            self._work_here(wanted)
        elif self._has_background:
            for job in wanted:
                self._start_in_background(job)

    def job(self, job: int) -> Job | None:
        """None once it has gone with its collection."""
        with suppress(NotFoundError), self._database.read() as connection:
            return jobs.get(connection, job)
        return None

    def leave_to_others(self) -> None:
        """For a process that is about to end: jobs that nobody waits for go to workers or the next sweep."""
        self._has_background = False

    def close(self) -> None:
        """Lets the step in hand finish. The next sweep does the rest."""
        self._closed.set()
        if thread := self._lanes[False].thread:
            thread.join()
        if "_app" in self.__dict__:
            self._app.close()

    def _work_here(self, wanted: list[int]) -> None:
        queue, own = deque(wanted), set(wanted)

        def schedule(job: int) -> None:
            # An LLM pass that another thread or process has begun takes in the new chunks by itself.
            if job in own or not ((found := self.job(job)) and found.kind in kinds.SLOW and found.started):
                own.add(job)
                if job not in queue:
                    queue.append(job)

        self._work(queue, schedule)

    def _work(self, queue: deque[int], schedule: Callable[[int], object]) -> None:
        with Crew(self._database, self._settings) as crew:
            while queue and not self._closed.is_set():
                job = queue.popleft()
                outcome, following = run_step(self._database, self._settings, job, partial(crew.join, job))
                for successor in following if outcome is Outcome.DONE else [job]:
                    schedule(successor)
                if outcome is Outcome.BUSY:
                    time.sleep(_BUSY_PAUSE_SECONDS)

    def _start_in_background(self, job: int) -> None:
        lane = self._lanes[(found := self.job(job)) is not None and found.kind in kinds.SLOW]
        with self._lock:
            if job not in list(lane.queue):
                lane.queue.append(job)
            if lane.thread is None and not self._closed.is_set():
                lane.thread = threading.Thread(target=self._drain, args=(lane,), daemon=True)
                lane.thread.start()

    def _drain(self, lane: _Lane) -> None:
        while True:
            try:
                self._work(lane.queue, self._start_in_background)
            except Exception:
                log.exception("a job was left for the next sweep")
            with self._lock:
                if not lane.queue or self._closed.is_set():
                    lane.thread = None
                    return

    @cached_property
    def _app(self) -> "Celery":
        from builder.pipeline import broker

        return broker.make_app(self._settings.broker_url)

    def _wake(self, job: int) -> bool:
        from builder.pipeline import broker

        return broker.wake(self._app, self._database, job)

    def _await(self, job_id: int, reached: bool) -> None:
        from builder.pipeline import broker

        start = checked = time.time()
        while (job := self.job(job_id)) and job.finished is None:
            if not reached or time.time() - max(job.heartbeat, checked) > _PATIENCE_SECONDS:
                if not (reached := self._wake(job_id) and broker.worker_knows(self._app, job)):
                    raise UnavailableError(
                        f"no worker answers on the broker. Job {job_id} is stored and will run once one does: "
                        "start it with `ontobuild worker`, and the same ONTOBUILD_DATABASE_URL"
                    )
                checked = time.time()
            time.sleep(min(0.5, 0.01 + (time.time() - start) / 50))
