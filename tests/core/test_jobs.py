"""Stages, cancel, failures, rebuilds and the sweep, in one process."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from builder import NotFoundError, UnavailableError, embedding, language
from builder.documents import from_text
from builder.graph.writer import writing
from builder.pipeline import build, control, intake, rebuild
from builder.pipeline.steps import run_step
from builder.store import changes, collections, jobs, tables, uploads
from builder.store.dialect import Bulk
from tests.graphs import add, export, fresh
from tests.servers import until
from tests.texts import corpus


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    monkeypatch.setattr("builder.pipeline.crew.MAX_PROCESSES", 1)


def waiting_for_a_lock(connection):
    return connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar()


def queue(collection, texts):
    """Stores uploads and wakes nobody, as if the broker had lost the message."""
    receipt = intake.Receipt()
    intake.submit(collection.database, collection.id, [from_text(*it) for it in texts.items()], receipt)
    return receipt.job


def step(collection, job):
    return run_step(collection.database, collection.settings, job, lambda: None)


def test_a_job_records_its_stages_and_counts(calls, builder):
    collection = builder.collection("staged")
    job = collection.job(add(collection, corpus(5) | {"blank": " "}).job)
    figures = {name: (stage.done, stage.total, stage.errors) for name, stage in job.stages.items()}
    assert figures == {"read": (6, 6, 1), "embed": (5, 5, 0), "analyse": (5, 5, 0), "derive": (6, 6, 0)}
    assert all(stage.seconds > 0 for stage in job.stages.values())
    assert (job.state, job.counts) == ("done", collection.status().counts)


def test_status_shows_what_is_left_of_an_open_build(collection, monkeypatch):
    monkeypatch.setattr(build, "BATCH_DOCUMENTS", (4, 1))
    step(collection, queue(collection, corpus(10)))
    status = collection.status()
    assert (status.documents, status.uploads.pending, status.remaining_chunks) == (4, 6, 6)
    assert [(stage.done, stage.total) for stage in status.jobs[0].stages.values()] == [(4, 10)] * 3
    assert status.seconds_left > 0


def test_a_burst_of_uploads_is_one_job(collection):
    assert len({queue(collection, {name: text}) for name, text in corpus(20).items()}) == 1


def test_an_upload_during_the_last_batch_is_picked_up(collection, monkeypatch):
    analyse, late = language.analyse, [corpus(1, start=9)]
    monkeypatch.setattr(language, "analyse", lambda texts: (late and queue(collection, late.pop()), analyse(texts))[1])
    add(collection, corpus(1))
    assert collection.status().documents == 2


def test_cancel_keeps_what_was_committed_and_the_sweep_leaves_it(builder, collection, monkeypatch):
    monkeypatch.setattr(build, "BATCH_DOCUMENTS", (4, 1))
    job = queue(collection, corpus(10))
    step(collection, job)
    with monkeypatch.context() as patch:
        analyse = language.analyse
        patch.setattr(language, "analyse", lambda texts: (collection.cancel(), analyse(texts))[1])
        step(collection, job)
    builder.sweep()
    assert (collection.job(job).state, collection.status().uploads.cancelled) == ("cancelled", 6)
    assert export(collection) == export(fresh(builder, corpus(4)))
    collection.build()
    assert export(collection) == export(fresh(builder, corpus(10)))


def test_a_document_that_breaks_the_analyser_is_set_aside_alone(builder, collection, monkeypatch):
    analyse, tries = language.analyse, []

    def fragile(texts):
        if "poison" in texts:
            tries.append(len(texts))
            raise ValueError("cannot digest it")
        return analyse(texts)

    monkeypatch.setattr(language, "analyse", fragile)
    receipt = add(collection, corpus(15) | {"bad": "poison"} | corpus(15, start=15))
    assert receipt.failed == {"bad": "set aside after 6 attempts: ValueError: cannot digest it"}
    assert tries == [31, 31, 10, 1, 1, 1]
    assert export(collection) == export(fresh(builder, corpus(30)))
    monkeypatch.setattr(language, "analyse", analyse)
    collection.build(retry=True)
    assert collection.status().documents == 31


def test_a_missing_model_fails_the_job_and_blames_no_document(calls, builder, monkeypatch):
    def missing(model, texts):
        raise UnavailableError("the model is not there")

    collection = builder.collection("waiting")
    with monkeypatch.context() as patch:
        patch.setattr(embedding, "embed", missing)
        with pytest.raises(UnavailableError, match=r"the model is not there.*`ontobuild model waiting MODEL`"):
            add(collection, corpus(2))
        assert [job.state for _ in range(8) for job in builder.sweep()] == ["failed"] * 8
    builder.sweep()
    assert collection.status().documents == 2


def test_an_interrupted_add_resumes_at_once(collection, monkeypatch):
    def interrupt(texts):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(language, "analyse", interrupt)
        add(collection, corpus(3))
    step(collection, queue(collection, corpus(3)))
    assert collection.status().documents == 3


def test_an_interrupt_in_the_middle_of_a_statement_leaves_no_lock(collection):
    def interrupt(cursor, statement, parameters, context):
        if "links" in statement or 'FROM "names"' in statement:
            cursor.execute("SELECT 1 UNION SELECT 2")  # left unfinished
            raise KeyboardInterrupt

    hooks = [(collection.database.engine, name, interrupt) for name in ("do_execute", "do_executemany")]
    for hook in hooks:
        event.listen(*hook)
    with pytest.raises(KeyboardInterrupt):
        add(collection, corpus(3))
    for hook in hooks:
        event.remove(*hook)
    step(collection, queue(collection, corpus(3)))
    assert collection.status().documents == 3


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_an_upload_leaves_the_queue_though_a_heartbeat_renews_it_at_that_moment(collection):
    def discard():
        with collection.database.write() as connection:
            uploads.discard(connection, [upload.id])

    queue(collection, corpus(1))
    with collection.database.write() as connection:
        (upload,), _ = uploads.claim(connection, collection.id, [1], 1, 15)
    with ThreadPoolExecutor() as pool, collection.database.write() as connection:
        uploads.renew(connection, [upload.id], 15)
        pool.submit(discard)
        until(lambda: connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar())
    assert collection.status().uploads.pending == 0


def test_a_slow_worker_cannot_bring_back_an_older_version(builder, collection, monkeypatch):
    analyse, overtaken = language.analyse, []

    def slow(texts):
        if not overtaken:
            overtaken.append(True)
            step(collection, queue(collection, {"a": "Northwind Thermal makes fuel cells."}))
        return analyse(texts)

    monkeypatch.setattr(language, "analyse", slow)
    add(collection, {"a": "Northwind Thermal makes heat pumps."})
    assert export(collection) == export(fresh(builder, {"a": "Northwind Thermal makes fuel cells."}))


def test_a_rebuild_shows_the_old_graph_until_it_switches_and_then_prunes_it(builder, collection, monkeypatch):
    monkeypatch.setattr(rebuild, "BATCH_CHUNKS", 2)
    add(collection, corpus(6))
    with builder.database.write() as connection:
        rebuild.start(connection, collection.id)
        job = jobs.request(connection, collection.id, "rebuild")
    step(collection, job)
    collection.remove("d00000", "d00005")
    expected = export(fresh(builder, corpus(4, start=1)))
    while collection.job(job).state != "done":
        assert export(collection) == expected
        step(collection, job)
    builder.sweep()
    assert export(collection) == expected
    with builder.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(DISTINCT graph) FROM names").scalar() == 2  # and the fresh one


@pytest.mark.parametrize(
    "damage", [None, "DELETE FROM edges", "UPDATE names SET label = 'x'", "UPDATE graphs SET analyser = 0"]
)
def test_followers_reload_after_a_rebuild_only_if_it_changed_something(collection, damage):
    for name, text in reversed(corpus(6).items()):
        add(collection, {name: text})
    version = collection.status().version
    if damage:
        with collection.database.write() as connection:
            connection.exec_driver_sql(damage)
    collection.rebuild()
    with collection.view() as view:
        assert changes.since(view.connection, view.collection, version) == changes.Change(everything=bool(damage))


def test_a_cancelled_rebuild_stays_cancelled(builder, collection):
    add(collection, corpus(2))
    with builder.database.write() as connection:
        rebuild.start(connection, collection.id)
    collection.cancel()
    assert [job.kind for job in builder.sweep()] == ["prune"]


def test_an_idle_sweep_asks_a_fixed_number_of_queries_and_writes_only_its_time(builder):
    statements = []
    event.listen(
        builder.database.engine, "before_cursor_execute", lambda _c, _k, sql, *_: statements.append(sql.strip())
    )

    def idle():
        statements.clear()
        assert builder.sweep() == []
        return list(statements)

    add(builder.collection("first"), corpus(2))
    few = idle()
    for number in range(20):
        add(builder.collection(f"c{number}"), corpus(1))
    assert idle() == few
    assert [sql.split()[2] for sql in few if not sql.startswith(("SELECT", "BEGIN", "SET"))] == ["sweeps"]


def test_a_sweep_with_only_a_removal_removes_that_share(builder, collection):
    add(collection, corpus(2))
    intake.submit(builder.database, collection.id, [intake.removal("d00001")], intake.Receipt())
    builder.sweep()
    assert export(collection) == export(fresh(builder, corpus(1)))


def test_check_fails_for_a_stuck_job_and_an_overdue_sweep(builder, collection, cli, monkeypatch):
    cli("sweep")
    cli("status", "--check")
    queue(collection, corpus(1))
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    report = cli("status", "--check", status=1).stdout
    assert "build job 1 is stuck" in report
    assert "the sweep is overdue" in report


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("in_a_copy", [False, True])
def test_a_writer_paused_past_its_lease_blocks_nobody_and_cannot_commit(collection, monkeypatch, in_a_copy):
    class Paused(list):
        def __iter__(self):
            add(collection, corpus(1))
            return super().__iter__()

    monkeypatch.setattr("builder.store.database.LEASE_SECONDS", 1.5)
    with pytest.raises(UnavailableError), writing(collection.database, collection.id) as writer:
        collections.change(writer.connection, collection.id, domain="late")
        rows = Paused([("parent", "child")])
        Bulk(writer.connection, tables.wishes, graph=0).insert("parent child", rows if in_a_copy else list(iter(rows)))
    assert (collection.status().domain, collection.status().documents) == ("test", 1)


def test_deleting_a_collection_in_mid_build_ends_the_wait_with_that_cause(builder, collection, monkeypatch):
    analyse = language.analyse
    monkeypatch.setattr(language, "analyse", lambda texts: builder.delete_collection("test") or analyse(texts))
    with pytest.raises(NotFoundError, match="has been deleted"):
        add(collection, corpus(2))


def test_a_sweep_goes_on_past_a_collection_that_is_deleted_under_it(builder, collection, monkeypatch):
    doomed = builder.collection("doomed")
    queue(collection, corpus(1))
    builder.delete_collection("doomed")
    monkeypatch.setattr(build, "due", lambda *_: [doomed.id, collection.id])
    assert [job.state for job in builder.sweep()] == ["done"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_heartbeat_does_not_deadlock_with_a_deletion(builder, collection, monkeypatch):
    def blocked():
        with builder.database.read() as connection:
            return waiting_for_a_lock(connection)

    def slowly(_connection, _cursor, sql, *_):
        if sql.startswith("DELETE FROM uploads"):
            until(blocked)
            time.sleep(1.2)  # past the heartbeat's own deadlock check, so that the deletion would be the victim

    event.listen(builder.database.engine, "before_cursor_execute", slowly)
    analyse = language.analyse
    monkeypatch.setattr(language, "analyse", lambda texts: builder.delete_collection("test") or analyse(texts))
    with pytest.raises(NotFoundError):
        add(collection, corpus(2))
    assert builder.collections() == []


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_sweep_that_waits_for_one_job_holds_no_other(builder, collection, monkeypatch):
    """Whoever holds that job may want the other next."""
    monkeypatch.setattr(rebuild, "due", lambda *_: [collection.id])
    queue(collection, corpus(1))
    with builder.database.write() as connection:
        jobs.request(connection, collection.id, "rebuild")
    with ThreadPoolExecutor() as pool, builder.database.write() as connection:
        jobs.request(connection, collection.id, "rebuild")
        pool.submit(control.sweep, builder.database, builder.settings)
        until(lambda: waiting_for_a_lock(connection))
        connection.exec_driver_sql("SELECT 1 FROM jobs WHERE kind = 'build' FOR UPDATE NOWAIT")


def test_a_follower_that_is_too_many_ids_behind_reloads(collection, monkeypatch):
    for name, text in corpus(3).items():
        add(collection, {name: text})
    with collection.view() as view:
        last = changes.since(view.connection, view.collection, 2)
        monkeypatch.setattr(changes, "MOST_MERGED", len(last.nodes) + len(last.chunks) + len(last.tallied))
        assert changes.since(view.connection, view.collection, 2) == last != changes.Change(everything=True)
        assert changes.since(view.connection, view.collection, 0) == changes.Change(everything=True)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_step_that_is_beginning_does_not_deadlock_with_a_deletion(builder, collection):
    job = queue(collection, corpus(1))
    with ThreadPoolExecutor() as pool, builder.database.write() as connection:
        jobs.mark_taken(connection, job)
        deletion = pool.submit(builder.delete_collection, "test")
        until(lambda: waiting_for_a_lock(connection))
        jobs.begin_step(connection, job, "", 1)
    deletion.result()
    assert builder.collections() == []
