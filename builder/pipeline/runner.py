"""Gets jobs done: by Celery workers when there is a broker, and in this process when there is none."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from builder.errors import UnavailableError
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


class Runner:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._queue: deque[int] = deque()
        self._thread: threading.Thread | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()

    def run(self, job_ids: Iterable[int], *, wait: bool) -> None:
        """Starts these jobs and those that follow from them. With `wait`, returns when the given ones have ended."""
        wanted = list(dict.fromkeys(job_ids))
        if self._settings.broker_url:
            reached = all(self._wake(job) for job in wanted)
            for job in wanted if wait else ():
                self._await(job, reached)
        elif wait:
            self._work(deque(wanted))
        else:
            with self._lock:
                self._queue.extend(job for job in wanted if job not in list(self._queue))
                if self._thread is None:
                    self._thread = threading.Thread(target=self._work_in_background, daemon=True)
                    self._thread.start()

    def job(self, job: int) -> Job:
        with self._database.read() as connection:
            return jobs.get(connection, job)

    def close(self) -> None:
        """Lets the step in hand finish. The next sweep does the rest."""
        self._closed.set()
        if thread := self._thread:
            thread.join()
        if "_app" in self.__dict__:
            self._app.close()

    def _work(self, queue: deque[int]) -> None:
        with Crew(self._database, self._settings) as crew:
            while queue and not self._closed.is_set():
                job = queue.popleft()
                outcome, following = run_step(self._database, self._settings, job, partial(crew.join, job))
                with self._lock:
                    queue.extend(it for it in ([job] if outcome is not Outcome.DONE else following) if it not in queue)
                if outcome is Outcome.BUSY:
                    time.sleep(_BUSY_PAUSE_SECONDS)

    def _work_in_background(self) -> None:
        while True:
            try:
                self._work(self._queue)
            except Exception:
                log.exception("a job was left for the next sweep")
            with self._lock:
                if not self._queue or self._closed.is_set():
                    self._thread = None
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
        while (job := self.job(job_id)).finished is None:
            if not reached or time.time() - max(job.heartbeat, checked) > _PATIENCE_SECONDS:
                if not (reached := self._wake(job_id) and broker.worker_answers(self._app)):
                    raise UnavailableError(
                        f"no worker answers on the broker. Job {job_id} is stored and will run once one does: "
                        "start it with `ontobuild worker`"
                    )
                checked = time.time()
            time.sleep(min(0.5, 0.01 + (time.time() - start) / 50))
