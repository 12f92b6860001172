import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from builder.errors import UnavailableError
from builder.graph.writer import writing
from builder.pipeline import prepare, reembed
from builder.search import engine
from builder.settings import Settings
from builder.store.tables import vectors
from tests.graphs import add

OLD, NEW = Settings().embedding_model, "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = {"dog": "The puppy chased a ball.", "tax": "Income tax is due in April.", "sea": "Waves broke on the beach."}


def nearest(collection, question):
    return [(it.document, it.score) for it in collection.search(question, channels=["vector"], evidence=9).evidence]


def stored(collection):
    with collection.database.read() as connection:
        return list(connection.scalars(select(vectors.c.model)))


def test_the_old_vectors_serve_until_every_chunk_has_a_new_one(collection, monkeypatch):
    add(collection, TEXTS)
    collection.search.set_model(OLD)
    before, during, embed = nearest(collection, "canine"), [], prepare.embed
    assert before[0][0] == "dog"

    def interrupted(work, model, texts):
        if model == NEW:
            during.append((collection.search.models(), nearest(collection, "canine")))
            if len(during) == 2:
                add(collection, {"late": "A kitten sleeps."})
                collection.remove("sea")
        return embed(work, model, texts)

    monkeypatch.setattr(reembed, "BATCH_CHUNKS", 2)
    monkeypatch.setattr(prepare, "embed", interrupted)
    collection.search.set_model(NEW)
    assert during[:2] == [((OLD, NEW), before)] * 2
    assert collection.search.models() == (NEW, "") and stored(collection) == [NEW] * 3
    assert nearest(collection, "feline")[0][0] == "late"


def test_a_change_is_resumed_by_the_sweep_unless_cancelled(embedded, cli):
    def begin():
        with writing(embedded.database, embedded.id) as writer:
            reembed.start(writer, OLD)

    add(embedded, TEXTS)
    begin()
    assert cli("model", "test").stdout == f"none (changing to {OLD})\n"
    embedded.cancel()
    assert embedded.builder.sweep() == []
    begin()
    embedded.builder.sweep()
    assert stored(embedded) == [OLD] * 3
    assert cli("model", "test", "none").stdout == "none\n" and stored(embedded) == []
    assert embedded.search("puppy").evidence[0].document == "dog"


@pytest.mark.parametrize("state", ["busy", "shut down"])
def test_a_search_embeds_its_own_question_if_the_spare_thread_cannot(embedded, monkeypatch, state):
    add(embedded, TEXTS)
    embedded.search.set_model(OLD)
    expected, released = embedded.search("canine").evidence, threading.Event()
    with ThreadPoolExecutor(1) as spare:
        monkeypatch.setattr(engine, "_beside", spare)
        spare.submit(released.wait, 60) if state == "busy" else spare.shutdown()
        assert embedded.search("canine").evidence == expected != []
        released.set()


def test_a_model_that_cannot_load_changes_nothing(embedded, tmp_path):
    with pytest.raises(UnavailableError, match="cannot load"):
        embedded.search.set_model(str(tmp_path))
    assert embedded.search.models() == ("", "")
