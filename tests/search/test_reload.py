"""Searching while the index is read again."""

import shutil
import signal
import subprocess

import pytest
from msgspec.structs import replace

from builder import Builder
from builder.embedding import vectors
from builder.graph.writer import writing
from builder.search.index import cache, follower, reloader
from builder.settings import Settings
from builder.store import changes
from tests.embedding.test_embed import variant
from tests.graphs import add, fresh
from tests.search.conftest import LIBRARY
from tests.servers import until

QUESTIONS = ["Where was the director of Silent Harbour born?", "은행은 몇 개인가?", "Quartzite Labs", "Pavel Dunstan"]
LATER = {"ko/later.txt": "가람은행은 대구에 본점을 둔 지방은행이다.", "zeolite": "Quartzite Labs makes zeolite."}
GONE = ["films/orchard.md", "people/dunstan.md"]


@pytest.fixture(autouse=True)
def every_index_is_large(monkeypatch):
    monkeypatch.setattr(follower, "SMALL", 0)


@pytest.fixture
def started(monkeypatch):
    """The reloading processes. Each is stopped before it can do anything, until `resume`."""
    processes = []

    class Held(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.send_signal(signal.SIGSTOP)
            processes.append(self)

        def resume(self):
            self.send_signal(signal.SIGCONT)

    monkeypatch.setattr(subprocess, "Popen", Held)
    yield processes
    for process in processes:
        process.kill()


def results(collection, **options):
    return [replace(collection.search(question, evidence=50, **options), ms=0) for question in QUESTIONS]


def findings(result):
    return result.nodes, result.facts, [(it.total, set(it.members)) for it in result.listings]


def reloading(collection):
    """As if another process were in the middle of it."""
    return cache.lock(collection.cache / "search")


def lose_the_feed(collection):
    with writing(collection.database, collection.id) as writer:
        writer.change.everything = True


@pytest.mark.parametrize("cause", ["rebuild", "domain", "commits"])
def test_a_reload_holds_up_no_search_and_hides_no_commit(builder, collection, monkeypatch, cause):
    add(collection, LIBRARY)
    results(collection)
    expected = fresh(builder, {name: text for name, text in (LIBRARY | LATER).items() if name not in GONE})
    with reloading(collection), Builder() as restarted:
        if cause == "commits":
            monkeypatch.setattr(changes, "KEPT_VERSIONS", 1)
        add(collection, LATER)
        collection.remove(*GONE)
        if cause == "rebuild":
            with collection.database.write() as connection:
                connection.exec_driver_sql("UPDATE graphs SET analyser = 0")
            collection.rebuild()
        elif cause == "domain":
            collection.set_domain("Films")
        for searched in (collection, restarted.collection("test")):
            for folder in ("", "ko"):
                during = results(searched, folder=folder)
                assert all(result.reindexing for result in during)
                assert list(map(findings, during)) == list(map(findings, results(expected, folder=folder)))
            found = [[it.document for it in result.evidence] for result in results(searched)]
            assert "people/marchetti.md" in found[0][:2] and found[2:] == [["zeolite"], []]
        collection.add_text("late", "Obsidian is a glass.")
        assert collection.search("obsidian").evidence[0].document == "late"
        collection.remove("late")
        assert collection.search("obsidian").evidence == []
    assert collection.search("zeolite").reindexing
    collection.search.index.reloader.wait()
    assert results(collection) == results(expected)


def test_the_old_model_serves_until_the_index_has_the_new_one(embedded):
    def nearest(question):
        return [(it.document, it.score) for it in embedded.search(question, channels=["vector"]).evidence]

    add(embedded, {"dog": "The puppy chased a ball.", "tax": "Income tax is due in April."})
    embedded.search.set_model(Settings().embedding_model)
    before = nearest("canine")
    with reloading(embedded):
        embedded.search.set_model("sentence-transformers/all-MiniLM-L6-v2")
        assert nearest("canine") == before
        embedded.add_text("cat", "A kitten sleeps.")
        during = nearest("feline")
    embedded.search.index.refresh()
    assert during[0][0] == nearest("feline")[0][0] == "cat" and during != nearest("feline")


def test_if_the_reload_fails_the_next_search_does_it(library, monkeypatch):
    expected = results(library)
    lose_the_feed(library)
    monkeypatch.setattr(reloader.sys, "executable", "false")
    library.search("bank")
    library.search.index.reloader.wait()
    assert results(library) == expected


def test_a_search_waits_for_the_new_model_if_the_old_one_is_gone(library, tmp_path, monkeypatch):
    library.search.set_model(old := variant(tmp_path / "old"))
    library.search("bank")
    monkeypatch.setattr("builder.api.collection._LONG_JOB_SECONDS", 10**6)
    library.search.set_model(Settings().embedding_model)
    library.add_text("cat", "A kitten sleeps.")
    shutil.rmtree(old)
    monkeypatch.delitem(vectors._encoders, old)
    assert library.search("feline").evidence[0].document == "cat"


def test_a_failed_reload_is_reported_and_not_repeated_at_once(library, started, caplog):
    library.search("bank")
    lose_the_feed(library)
    library.search("bank")
    started[0].kill()
    library.search.index.reloader.wait()
    assert not library.search.index.reloader.keep_going() and not library.search.index.reloader.keep_going()
    assert len(started) == 1 and "search index" in caplog.text


def test_reloads_that_start_together_do_not_queue_up_and_none_lingers(library, started):
    expected = results(library)
    lose_the_feed(library)
    with Builder() as other:
        assert library.search("bank").reindexing and other.collection("test").search("bank").reindexing
    first, second = started
    with reloading(library):
        second.resume()
        until(lambda: second.returncode == 0)
    first.resume()
    until(lambda: first.returncode == 0)
    assert results(library) == expected


def test_a_reload_leaves_nothing_of_a_deleted_collection(library, started):
    library.search("bank")
    lose_the_feed(library)
    library.search("bank")
    library.builder.delete_collection("test")
    started[0].resume()
    assert started[0].wait() == 0 and not (library.cache / "search").exists()


def test_the_cache_may_be_deleted_during_a_reload(library, started):
    expected = results(library)
    lose_the_feed(library)
    library.search("bank")
    shutil.rmtree(library.cache)
    assert list(map(findings, results(library))) == list(map(findings, expected))
    started[0].resume()
    library.search.index.reloader.wait()
    assert results(library) == expected


def test_a_long_job_leaves_the_next_search_nothing_to_read(library, monkeypatch):
    folder = library.cache / "search"
    monkeypatch.setattr("builder.api.collection._LONG_JOB_SECONDS", -1)
    library.add_text("unsearched", "Basalt is a rock.")
    assert not folder.exists()
    results(library)
    monkeypatch.setattr(follower, "UNSAVED_IDS", 5)
    add(library, LATER)
    assert cache.load(folder).mark.version == library.status().version
