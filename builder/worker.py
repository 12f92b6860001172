"""The Celery application: `celery -A builder.worker worker` or `beat`. Tasks only delegate."""

from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from celery import signals
from celery.worker.control import inspect_command
from filelock import FileLock, Timeout

from builder.errors import BuilderError, InputError, UnavailableError
from builder.machine import collect_garbage_rarely, cores
from builder.pipeline import broker, control, kinds
from builder.pipeline.crew import MAX_PROCESSES
from builder.pipeline.steps import run_step
from builder.pipeline.work import Outcome
from builder.settings import Settings
from builder.store import jobs
from builder.store.database import Database

settings = Settings.from_environment()
if not settings.broker_url:
    raise InputError("a worker needs ONTOBUILD_BROKER_URL, such as redis://localhost:6379/0")

app = broker.make_app(settings.broker_url)
# Each process holds its own models, so one a core, Celery's default, could exhaust a large machine's memory.
app.conf.worker_concurrency = max(2, min(cores(), MAX_PROCESSES))
collect_garbage_rarely()
_scratch = TemporaryDirectory(prefix="ontobuild-worker-")


@cache
def _database() -> Database:
    """Opened on first use, so in the child: connections and models must not cross a fork."""
    return Database(settings)


def _step(job: int) -> None:
    database = _database()
    outcome, following = run_step(database, settings, job, lambda: broker.wake(app, database, job))
    if outcome is not Outcome.DONE:
        broker.wake(app, database, job, delay=1 if outcome is Outcome.BUSY else None)
    for successor in following:
        broker.wake(app, database, successor)


def _slow_step(job: int) -> None:
    """One at a time in each worker, so that its other processes stay free for builds."""
    try:
        with FileLock(Path(_scratch.name) / "slow.lock", blocking=False):
            _step(job)
    except Timeout:
        with _database().write() as connection:
            jobs.mark_taken(connection, job)
        broker.wake(app, _database(), job, delay=3)


def _sweep() -> None:
    for job in control.sweep(_database(), settings):
        broker.wake(app, _database(), job)


_RETRIED = {"autoretry_for": (UnavailableError,), "retry_backoff": True, "max_retries": 8, "shared": False}
for _kind in kinds.KINDS:
    app.task(_slow_step if _kind in kinds.SLOW else _step, name=f"builder.{_kind}", **_RETRIED)
app.task(_sweep, name="builder.sweep", **_RETRIED)


def _knows(_state: object, job: int, created: float) -> bool:
    """Runs in the parent process, which must keep no connection for its next child to inherit."""
    with suppress(BuilderError), closing(Database(settings)) as database, database.read() as connection:
        return jobs.get(connection, job).created == created
    return False


inspect_command(name=broker.KNOWS)(_knows)


def _catch_up(**_: object) -> None:
    """A worker that comes back need not wait for beat to find what was missed."""
    app.send_task("builder.sweep")


signals.worker_ready.connect(_catch_up)


def start(options: list[str]) -> None:
    # A wrong address is refused now, not by every task. A server that is down may yet come up.
    with suppress(UnavailableError):
        Database(settings).close()
    app.worker_main(["worker", "--loglevel=INFO", "--without-gossip", "--without-mingle", *options])
