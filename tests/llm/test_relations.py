import json
import threading
from contextlib import closing

import pytest

from builder import Builder, InputError, UnavailableError
from builder.graph.decisions.actions import AddNode, Rename, Unrelate
from builder.llm import client
from builder.llm.prompt import claims_in
from builder.pipeline import relations
from builder.store import relations as stored
from builder.store.provenance import Provenance
from tests.graphs import add, edges, export, fresh, lines, nodes
from tests.llm_server import Answer, LlmServer, prompt
from tests.servers import Worker, until
from tests.texts import company

TEXT = "Few doubt “the deal”, yet Northwind Thermal and Borealis Systems now tinker, since 1998, with glycol."


def claim(subject="Northwind Thermal", predicate="partners with", object="Borealis Systems", quote=TEXT):
    return {"subject": subject, "predicate": predicate, "object": object, "quote": quote}


def reply(*claims):
    return json.dumps({"relations": claims})


def passage(request):
    return prompt(request).partition("Passage:\n")[2]


def partners(request):
    return reply(claim(object=passage(request).partition(" and ")[2].partition(" now")[0], quote=passage(request)))


def texts(count, start=0):
    return {f"d{n}": TEXT.replace("Borealis", company(n)) for n in range(start, start + count)}


def found(collection):
    return [
        line["to"]
        for line in lines(collection)
        if line.get("predicate") == "p:partnerswith" and "systems" in line["to"]
    ]


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", ())
    with closing(LlmServer(partners)) as server:
        monkeypatch.setenv("ONTOBUILD_LLM_URL", server.url)
        monkeypatch.setenv("ONTOBUILD_LLM_MODEL", "scripted")
        yield server


@pytest.fixture
def local(llm):
    with Builder() as builder:
        yield builder.collection("test")


def test_it_is_off_until_asked_and_then_pays_once_for_each_text(database_url, llm):
    with Builder() as builder:
        add(collection := builder.collection("test"), texts(3) | {"twin": texts(1)["d0"]})
        builder.sweep()
        assert (base := export(collection)) and llm.requests == []

        assert collection.relations.build().stages["relations"].done == 4
        state, amended = collection.relations.status(), export(collection)
        assert (state.calls, state.prompt_tokens, state.completion_tokens, state.done) == (3, 300, 60, 4)
        assert len(found(collection)) == 3

        collection.rebuild()
        collection.remove("d1")
        add(collection, texts(3))
        assert export(collection) == amended
        collection.relations.clear()
        assert export(collection) == base
        collection.relations.build()
        assert (export(collection), len(llm.requests)) == (amended, 3)


def test_clearing_reads_only_the_documents_that_have_replies(local, monkeypatch):
    add(local, texts(2))
    local.relations.build()
    add(local, texts(5, 2))
    read, real = [], relations.amend_again
    monkeypatch.setattr(relations, "amend_again", lambda it, names, only: read.extend(names) or real(it, names, only))
    local.relations.clear()
    assert sorted(read) == ["d0", "d1"] and export(local) == export(fresh(local.builder, texts(7)))


@pytest.mark.parametrize("budget", [-1, 1.5, 10**30, "10"])
def test_an_absurd_budget_is_refused(local, budget):
    with pytest.raises(InputError, match="budget is a whole number"):
        local.relations.configure(budget=budget)


def test_a_relation_names_its_sentence_and_a_person_can_remove_it(local):
    local.add_text("a", TEXT)
    local.relations.build()
    with local.view() as view:
        (edge,) = (it for it in view.outgoing(["northwindthermal"]) if it.predicate == "p:partnerswith")
        (support,) = Provenance(view).supports([edge])[edge]
        assert (support.origin, support.sentence) == ("llm", TEXT[:-1])
    local.decisions.apply(Unrelate("Northwind Thermal", "partners with", "Borealis Systems"))
    assert found(local) == []


@pytest.mark.parametrize(
    ("said", "target"),
    [
        (claim("northwind thermal", "partnersWith", quote='doubt  "the deal", yet Northwind'), "Borealis Systems"),
        (claim("Northwind\0 Thermal\ud800"), "Borealis Systems"),
        (claim(object="glycol"), "glycol"),
        (claim(object=1998), "1998"),
        (claim(object="199"), None),
        (claim(object="Siemens"), None),
        (claim(subject="Siemens"), None),
        (claim(object="Borealis"), None),
        (claim(object="now"), None),
        (claim(object="Northwind Thermal"), None),
        (claim(quote="Northwind Thermal partners with Borealis Systems."), None),
        (claim(quote=""), None),
        (claim(quote="and"), None),
        (claim(predicate="?"), None),
        (claim(predicate="가" * 3000), None),
    ],
)
def test_a_relation_is_kept_only_if_the_chunk_has_its_ends_and_its_quote(local, llm, said, target):
    local.add_text("a", TEXT)
    before, llm.script = export(local), lambda request: reply(said)
    local.relations.build()
    values = [
        it["lexical"] for it in nodes(local)["Northwind Thermal"].get("values", []) if "partners" in it["predicate"]
    ]
    labels = {node["node"]: label for label, node in nodes(local).items()}
    assert [labels[it["to"]] for it in lines(local) if it.get("predicate") == "p:partnerswith"] + values == [
        target
    ] * bool(target)
    assert (export(local) == before, local.relations.status().remaining) == (not target, 0)


def test_no_particle_sticks_to_a_korean_name(local, llm):
    local.add_text("a", text := "누리온텍은 한빛은행과 오랜 인연이 있다.")
    llm.script = lambda request: reply(claim("누리온텍은", "협력", "한빛은행과", text))
    local.relations.build()
    assert ("누리온텍", "한빛은행") in edges(local, "relation")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"<think>{{maybe}}</think>Here:\n```json\n{reply(claim())}\n```", 1),
        (json.dumps([claim(), claim(), {"subject": "half"}]), 1),
        (reply(*(claim(object=str(n)) for n in range(99))), 12),
        (reply(claim()) + "\nI left out {anything} unsure.", 1),
        (reply(), 0),
        (reply({"head": "a", "tail": "b"}), None),
        (reply(claim())[:-5], None),
        ('{"answer": []}', None),
        ("None that I can see.", None),
        ("", None),
    ],
)
def test_a_reply_is_validated(text, count):
    assert (None if (claims := claims_in(text)) is None else len(claims)) == count


def test_the_prompt_offers_known_names_and_confirmed_predicates_first(local, llm):
    add(local, {"a": TEXT, "b": "Northwind Thermal is based in Bristol. Ada Whitlock was born in Leeds."})
    local.decisions.apply(AddNode("supplies", "property"))
    local.decisions.apply(Rename("supplies", "delivers to"))
    local.relations.build()
    asked = next(prompt(it) for it in llm.requests if passage(it) == TEXT)
    names, predicates = (json.loads(line.partition(": ")[2]) for line in asked.splitlines()[:2])
    assert {"Northwind Thermal", "Borealis Systems"} <= set(names) and "Leeds" not in names
    assert predicates[0] == "delivers to" and predicates.index("based in") < predicates.index("born in")


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (Answer(silent=True), "did not answer within 1 s"),
        (Answer(reply(), "length"), "cut off"),
        (Answer(None), "not the JSON"),
        (Answer("context length exceeded", status=400), "context length"),
    ],
)
def test_one_chunk_of_ten_fails_alone_and_the_next_run_makes_one_call(llm, failure, reason):
    llm.script = lambda request: failure if company(4) in passage(request) else partners(request)
    with Builder(llm_timeout="1" if failure.silent else "60") as builder:
        add(collection := builder.collection("test"), texts(10))
        collection.relations.build()
        builder.sweep()
        state = collection.relations.status()
        assert (state.done, state.failed, len(llm.requests), len(found(collection))) == (9, 1, 10, 9)
        assert reason in state.error
        llm.script = partners
        collection.relations.build()
        assert (collection.relations.status().remaining, len(llm.requests), len(found(collection))) == (0, 11, 10)


def test_an_outage_fails_the_job_after_one_call_and_the_sweep_goes_on(local, llm):
    add(local, texts(5))
    llm.script = lambda request: Answer("insufficient_quota", status=429)
    with pytest.raises(UnavailableError, match="quota"):
        local.relations.build()
    assert (len(llm.requests), local.relations.status().failed) == (1, 0)
    llm.script = partners
    local.builder.sweep()
    assert len(found(local)) == 5


def test_a_model_that_cannot_do_it_is_not_paid_for_every_chunk(local, llm):
    add(local, texts(40))
    llm.script = lambda request: "I like pumps."
    with pytest.raises(UnavailableError, match=r"in a row failed.*I like pumps"):
        local.relations.build()
    local.builder.sweep()
    assert local.relations.status().calls == len(llm.requests) < 2 * relations.FAILURES_IN_A_ROW


def test_the_switch_extends_it_to_new_documents_and_failures_are_tried_three_times(local, llm, monkeypatch):
    add(local, texts(1))
    local.relations.build()
    add(local, texts(1, 1))
    assert (len(found(local)), local.relations.status().remaining) == (1, 1)
    local.relations.configure(automatic=True)
    add(local, texts(1, 2))
    assert len(found(local)) == len(llm.requests) == 3

    monkeypatch.setattr(stored, "RETRY_SECONDS", 0)
    llm.script = lambda request: Answer(status=500)
    add(local, texts(1, 3))
    assert (local.builder.sweep(), len(llm.requests)) == ([], 6)
    local.remove("d3")
    assert local.relations.status().remaining == 0


def test_the_budget_is_never_passed(local, llm):
    add(local, texts(10))
    llm.script = lambda request: Answer(partners(request), usage=(1000, 2000))
    local.relations.configure(budget=11_000, automatic=True)
    local.relations.build()
    state = local.relations.status()
    assert (state.paused, state.prompt_tokens + state.completion_tokens, len(llm.requests)) == ("budget", 9000, 3)
    assert local.builder.sweep() == []
    local.relations.configure(budget=0)
    local.builder.sweep()
    assert len(found(local)) == len(llm.requests) == 10


def test_another_model_replaces_the_first_and_going_back_is_free(local, llm):
    add(local, texts(2))
    llm.script = lambda request: partners(request) if request["model"] == "scripted" else reply()
    for model, relations_found, calls in (("scripted", 2, 2), ("other", 0, 4), ("scripted", 2, 4)):
        local.relations.configure(model=model)
        local.relations.build()
        assert (len(found(local)), len(llm.requests)) == (relations_found, calls)


def test_the_base_graph_does_not_wait_and_a_cancel_keeps_what_was_found(local, llm):
    add(local, texts(3))
    llm.script = lambda request: partners(request) if len(llm.requests) == 1 else Answer(silent=True)
    job = local.relations.build(wait=False)
    until(lambda: len(llm.requests) == 3)
    local.add_text("new", "Ada Whitlock was born in Leeds.", wait=False)
    until(lambda: "Leeds" in nodes(local))

    assert [it.id for it in local.relations.cancel()] == [job.id]
    assert (local.job(job.id).state, local.builder.sweep(), len(found(local))) == ("cancelled", [], 1)
    llm.script = partners
    local.relations.build()
    assert len(found(local)) == 3


def test_a_document_removed_while_its_question_is_out_stays_removed(local, llm):
    add(local, texts(1))
    removed = threading.Event()
    llm.script = lambda request: removed.wait() and partners(request)
    job = local.relations.build(wait=False)
    until(lambda: llm.requests)
    local.remove("d0")
    removed.set()
    assert until(lambda: local.job(job.id).finished) and local.job(job.id).state == "done"
    assert export(local) == export(fresh(local.builder, {})) == b""


def test_a_worker_runs_it_with_settings_of_its_own(llm, postgres, redis):
    deployment = {"database_url": postgres.new_database(), "broker_url": redis.url}
    with Worker(**deployment, llm_url=llm.url), Builder(**deployment, llm_url="") as builder:
        add(collection := builder.collection("test"), texts(2))
        assert collection.relations.build().state == "done"
        collection.relations.configure(automatic=True)
        add(collection, texts(1, 2))
        until(lambda: len(found(collection)) == 3)
    assert len(llm.requests) == 3


@pytest.mark.parametrize("missing", ["ONTOBUILD_LLM_URL", "ONTOBUILD_LLM_MODEL"])
def test_a_missing_setting_is_named(llm, monkeypatch, missing):
    monkeypatch.delenv(missing)
    with Builder() as builder, pytest.raises(InputError, match=missing):
        builder.collection("test").relations.build()


def test_the_commands(local, llm, cli):
    add(local, texts(2))
    assert cli("relations", "models", "test").stdout == "other\nscripted\n"
    assert "could pass the budget" in cli("relations", "build", "test", "--budget", 10, status=1).stdout
    assert "other, automatic" in cli("relations", "configure", "test", "--model", "other", "--automatic").stdout
    assert "200 prompt and 40 completion tokens" in cli("relations", "build", "test", "--budget", 0).stdout
    assert json.loads(cli("relations", "status", "test", "--json").stdout)["done"] == 2
    assert cli("relations", "cancel", "test").stdout == "0 jobs cancelled\n"
    cli("relations", "clear", "test")
    assert found(local) == []
