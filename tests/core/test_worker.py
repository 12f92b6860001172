"""Real Celery workers on PostgreSQL and Redis."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from builder import Builder, UnavailableError
from builder.documents import unpack
from builder.pipeline import broker
from tests.graphs import add, export, fresh
from tests.servers import ONTOBUILD, Worker, environment, free_port, until
from tests.texts import SENTENCES, corpus

CELERY = (str(Path(sys.executable).with_name("celery")), "-A", "builder.worker")


@pytest.fixture
def deployment(postgres, redis):
    return {"database_url": postgres.new_database(), "broker_url": redis.url}


@pytest.fixture
def remote(deployment):
    with Builder(**deployment) as builder:
        yield builder


def expected(texts):
    with Builder() as local:
        return export(fresh(local, texts))


def test_plain_celery_builds_both_languages_rebuilds_and_survives_a_repeated_task(deployment, remote):
    texts = {str(number): sentence for number, sentence in enumerate(SENTENCES)}
    collection, app = remote.collection("c"), broker.make_app(deployment["broker_url"])
    job = add(collection, texts, wait=False).job
    for _ in range(3):
        app.send_task("builder.build", (job,))
    with Worker(command=(*CELERY, "worker", "--loglevel=INFO"), **deployment):
        assert collection.build().state == "done"
        app.send_task("builder.build", (job,))
        assert collection.rebuild().state == "done"
    assert collection.status().documents == len(texts)
    assert export(collection) == expected(texts)


def test_without_a_worker_add_says_so_and_keeps_the_upload(remote, monkeypatch):
    monkeypatch.setattr("builder.pipeline.runner._PATIENCE_SECONDS", 0.1)
    with pytest.raises(UnavailableError, match="no worker answers"):
        add(remote.collection("c"), corpus(1))
    assert remote.collection("c").status().uploads.pending == 1


def test_without_a_broker_add_says_so_and_keeps_the_upload():
    with Builder(broker_url=f"redis://127.0.0.1:{free_port()}/0") as builder:
        with pytest.raises(UnavailableError, match="is stored"):
            add(builder.collection("c"), corpus(1))
        assert builder.collection("c").status().uploads.pending == 1


def test_the_sweep_builds_what_a_flushed_broker_lost(deployment, remote, redis):
    collection = remote.collection("c")
    with Worker(**deployment) as worker:
        until(lambda: remote.status().last_sweep)
        worker.signal(signal.SIGSTOP)
        for name, text in corpus(3).items():
            add(collection, {name: text}, wait=False)
        redis.flush()
        worker.signal(signal.SIGCONT)
        app = broker.make_app(redis.url)
        assert app.conf.beat_schedule["sweep"]["schedule"] == 600
        for _ in range(2):  # as two beats would
            app.send_task(app.conf.beat_schedule["sweep"]["task"])
        until(lambda: collection.status().documents == 3)
    assert export(collection) == expected(corpus(3))


def test_a_bulk_load_lets_a_small_collection_through_and_survives_a_killed_worker(deployment, remote):
    bulk, small, texts = remote.collection("bulk"), remote.collection("small"), corpus(12_000)
    add(bulk, texts, wait=False)
    with Worker("--concurrency=1", **deployment):
        until(lambda: bulk.status().documents)
        add(small, corpus(2))
        assert bulk.status().uploads.pending > 0
    with Worker("--concurrency=2", **deployment):  # the first was killed in the middle of a batch
        until(lambda: bulk.status().documents == len(texts), 120)
    assert export(bulk) == expected(texts)


def test_an_idle_sweep_and_status_import_no_model():
    script = (
        "import sys; from builder.cli import main\n"
        "for command in ('sweep', 'status'): main([command], standalone_mode=False)\n"
        "heavy = {'kiwipiepy', 'torch', 'onnxruntime', 'numpy', 'alembic', 'celery'}\n"
        "print(*heavy & set(sys.modules), file=sys.stderr)"
    )
    env = environment(database_url=os.environ["ONTOBUILD_DATABASE_URL"], embedding_model="any")
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, check=True)
    assert (done.stdout.splitlines()[0], done.stderr.strip()) == ("nothing to do", "")


def test_a_worker_on_another_database_is_no_answer(deployment, remote, postgres, monkeypatch):
    monkeypatch.setattr("builder.pipeline.runner._PATIENCE_SECONDS", 0.1)
    with Worker(**deployment | {"database_url": postgres.new_database()}):
        with pytest.raises(UnavailableError, match="ONTOBUILD_DATABASE_URL"):
            add(remote.collection("c"), corpus(1))
        with Worker(**deployment):
            assert remote.collection("c").build().state == "done"


def test_a_worker_reads_files_in_a_process_of_their_own(deployment, remote):
    page = b"<html><body><p>Northwind Thermal makes heat pumps.</p></body></html>"
    with Worker(**deployment):
        receipt = remote.collection("c").upload(unpack([("a.html", page), ("b.pdf", b"%PDF-1.4 cut short")]))
    assert list(receipt.failed) == ["b.pdf"]
    assert remote.collection("c").show("a.html") == "Northwind Thermal makes heat pumps."


def test_a_worker_refuses_to_start_on_a_mistyped_database_url(redis):
    settings = environment(database_url="graph.db", broker_url=redis.url)
    ended = subprocess.run([ONTOBUILD, "worker"], env=settings, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr[:29]) == (1, "Error: ONTOBUILD_DATABASE_URL")
