"""The Celery application's settings, and waking workers. The broker holds no state: losing it loses nothing."""

import logging

from celery import Celery
from kombu.exceptions import OperationalError

from builder.pipeline.work import SWEEP_SECONDS
from builder.store import jobs
from builder.store.database import Database
from builder.store.jobs import Job

QUEUE = "ontobuild"
KNOWS = "ontobuild_knows"
_QUIET_SECONDS = 5.0

log = logging.getLogger(__name__)


def make_app(broker_url: str) -> Celery:
    app = Celery("builder", broker=broker_url, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        # A step is safe to repeat, and counts its attempts before it starts, so redelivery cannot loop for ever.
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_prefetch_multiplier=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2, "max_retries": 1},
        task_publish_retry_policy={"max_retries": 1},
        beat_schedule={
            "sweep": {"task": "builder.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": SWEEP_SECONDS}}
        },
    )
    return app


def wake(app: Celery, database: Database, job: int, delay: float | None = None) -> bool:
    """Queues one step, unless one is queued already. Says whether the broker could be reached.

    With about one message a job in the queue, collections take turns however much each has to do.
    """
    with database.write() as connection:
        kind = jobs.mark_woken(connection, job, _QUIET_SECONDS)
    try:
        if kind:
            app.send_task(f"builder.{kind}", (job,), countdown=delay)
    except OperationalError as error:
        log.warning("the broker cannot be reached, so job %s waits for the next sweep: %s", job, error)
        return False
    return True


def worker_knows(app: Celery, job: Job) -> bool:
    """Whether a worker has this job in its database. Any Celery worker on the broker would answer a ping."""
    question = {"job": job.id, "created": job.created}
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            replies = app.control.broadcast(KNOWS, question, connection=connection, reply=True, timeout=2)
            return any(True in reply.values() for reply in replies)
    except OperationalError:
        return False
