import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace

from builder import Builder
from builder.language import Analysis
from builder.search.index import entries, follower, updates
from builder.search.index.segment import Entry, Field, build
from builder.search.index.shelf import Part, Shelf
from tests.graphs import add, fresh
from tests.texts import SENTENCES, TITLES, corpus

QUESTIONS = ["Who founded Northwind Thermal?", "How many banks?", "은행은 몇 개인가?", "누리온텍", "HEI", "heat pumps"]


def results(collection):
    return [replace(collection.search(question, evidence=8), ms=0) for question in QUESTIONS]


def documents(collection, question):
    return [passage.document for passage in collection.search(question, evidence=50).evidence]


@pytest.fixture
def chunks_read(monkeypatch):
    read = []
    monkeypatch.setattr(
        updates, "chunk_entries", lambda view, ids, model: read.extend(ids) or entries.chunk_entries(view, ids, model)
    )
    return read


@pytest.mark.parametrize("unsaved", [40, 2000])
def test_after_any_changes_results_are_those_of_a_fresh_build(builder, collection, monkeypatch, unsaved):
    monkeypatch.setattr(follower, "UNSAVED_IDS", unsaved)
    monkeypatch.setattr(updates, "PAGE", 5)
    monkeypatch.setattr(updates, "PAGES_A_SEGMENT", 3)
    dice, live = random.Random(unsaved), {}
    for _ in range(7):
        batch = {
            f"d{dice.randrange(24)}": "\n\n".join([f"# {dice.choice(TITLES) or 'Notes'}", *dice.sample(SENTENCES, 3)])
            for _ in range(6)
        }
        add(collection, batch)
        live |= batch
        results(collection)
        collection.remove(gone := dice.choice(sorted(live)))
        del live[gone]
    expected = results(fresh(builder, live))
    assert any(result.facts for result in expected) and any(result.listings for result in expected)
    assert results(collection) == expected
    with Builder() as restarted:
        assert results(restarted.collection("test")) == expected
    collection.rebuild()
    assert results(collection) == expected


def test_a_change_or_a_restart_reads_only_what_changed(embedded, chunks_read):
    add(embedded, corpus(60))
    embedded.search("pump")
    assert len(chunks_read) == 60
    chunks_read.clear()
    embedded.add_text("new", "Quartzite Labs makes zeolite.")
    assert documents(embedded, "zeolite")[0] == "new" and len(chunks_read) == 1
    with Builder() as restarted:
        assert documents(restarted.collection("test"), "zeolite")[0] == "new" and len(chunks_read) == 2
    embedded.remove("new")
    assert documents(embedded, "zeolite") == []


@pytest.mark.parametrize("damage", ["deleted", "manifest", "segment", "unwritable"])
def test_the_cache_can_be_lost(library, damage):
    expected, folder = results(library), library.cache / "search"
    if damage == "manifest":
        (folder / "manifest.msgpack").write_bytes(b"\x93")
    elif damage == "segment":
        (path := next(folder.glob("*/rows.npy"))).unlink()
        path.write_bytes(b"")
    else:
        shutil.rmtree(folder)
    if damage == "unwritable":
        folder.write_text("a file in the folder's place")
    with Builder() as restarted:
        assert results(restarted.collection("test")) == expected


def test_a_restored_backup_does_not_meet_the_cache_of_its_lost_future(tmp_path):
    def copy(source, target):
        with closing(sqlite3.connect(tmp_path / source)) as old, closing(sqlite3.connect(tmp_path / target)) as new:
            old.backup(new)

    with Builder() as builder:
        (collection := builder.collection("test")).add_text("a", "Basalt is a rock.")
        copy("ontobuild.db", "backup.db")
        collection.add_text("lost", "Zeolite is a mineral.")
        assert documents(collection, "zeolite") == ["lost"]
    copy("backup.db", "ontobuild.db")
    with Builder() as builder:
        (collection := builder.collection("test")).add_text("kept", "Zeolite is porous.")
        assert documents(collection, "zeolite") == ["kept"]


def test_searches_see_whole_commits_while_others_write_and_save(builder, collection, monkeypatch):
    monkeypatch.setattr(follower, "UNSAVED_IDS", 25)

    def write():
        for number in range(8):
            add(collection, {f"{number}{half}": f"Zeolite sample {number}{half}." for half in "ab"})
            assert f"{number}a" in documents(collection, "zeolite")

    def read(searched):
        while not writing.done():
            assert len(documents(searched, "zeolite")) % 2 == 0

    with Builder() as other, ThreadPoolExecutor(3) as pool:
        writing = pool.submit(write)
        list(pool.map(read, [collection, other.collection("test")]))
        writing.result()


def test_a_shelf_answers_as_its_live_entries_would():
    dice, shelf, live = random.Random(1), Shelf(), {}
    for _ in range(40):
        gone = set(dice.sample(range(60), 7))
        terms = [dict.fromkeys(dice.sample("abcdefgh", dice.randrange(4)), dice.randint(1, 3)) for _ in range(4)]
        vectors = [np.array([dice.random(), dice.random()], "<f2").tobytes() for _ in terms]
        new = [
            Entry(it, {Field.TERM: t}, len(t), b"%d" % it, v) for it, t, v in zip(gone, terms, vectors, strict=False)
        ]
        live = {key: it for key, it in live.items() if key not in gone} | {it.id: it for it in new}
        shelf = Shelf([*shelf.without(gone).parts, Part.of(build(new))]).tidied(16)
        whole = Shelf([Part.of(build(list(live.values())))])
        assert (shelf.count, shelf.mean_size) == (len(live), whole.mean_size)
        for most in (None, 6):
            hits = shelf.look_up(Field.TERM, "abz", most)
            holders = [
                [(at, it.id, it.features[Field.TERM][term]) for it in live.values() if term in it.features[Field.TERM]]
                for at, term in enumerate("ab")
            ]
            expected = sorted(hit for its in holders if len(its) <= (most or 99) for hit in its)
            assert sorted(zip(hits.features, shelf.ids(hits.rows), hits.weights, strict=True)) == expected
        nearest = [it.best(it.similarities(np.array([0.6, 0.8], np.float32)), 5) for it in (shelf, whole)]
        assert [int(shelf.payload(row)) for row in nearest[0]] == whole.ids(nearest[1]).tolist()
    assert len(shelf.parts) < 8


def test_terms_stay_the_last_field_of_an_analysis():
    assert Analysis.__struct_fields__[-1] == "terms"
