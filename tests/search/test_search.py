import json
import random

import pytest

from builder import Builder
from builder.documents import from_text
from builder.errors import InputError, NotFoundError
from builder.graph.decisions.actions import Hide, Merge
from builder.settings import Settings
from tests.graphs import add
from tests.search.conftest import LIBRARY
from tests.texts import company, paragraph

BRIDGE = "Where was the director of Silent Harbour born?"


def documents(result):
    return [passage.document for passage in result.evidence]


def test_the_graph_finds_the_second_hop_and_says_how(collection):
    add(collection, LIBRARY)
    result = collection.search(BRIDGE, evidence=2)
    assert set(documents(result)) == {"films/harbour.md", "people/marchetti.md"}
    paths = {passage.document: passage.path for passage in result.evidence}
    assert "about: Silent Harbour" in paths["films/harbour.md"]
    assert "hop: films/harbour.md → Odile Marchetti" in paths["people/marchetti.md"]
    assert "people/marchetti.md" not in documents(collection.search(BRIDGE, evidence=2, channels=["lexical"]))
    fact = next(fact for fact in result.facts if str(fact).endswith("→ Odile Marchetti"))
    assert (fact.subject.label, fact.sources) == ("Silent Harbour", ("films/harbour.md",))


@pytest.mark.parametrize("channels", [["lexical"], ["graph"], ["vector", "lexical", "graph"]])
@pytest.mark.parametrize("question", ["냉각 펌프", "냉각펌프를 만드는 곳은?", "누리온텍"])
def test_korean_spacing_and_particles_do_not_matter(library, question, channels):
    assert "ko/nuri.txt" in documents(library.search(question, channels=channels))


@pytest.mark.parametrize(
    ("question", "label"),
    [("누리온택은 무엇을 만드나?", "누리온텍"), ("누리온 텍", "누리온텍"), ("Who was Marchetti?", "Odile Marchetti")],
)
def test_links_a_name_that_is_spelled_otherwise(library, question, label):
    assert label in [node.label for node in library.search(question).nodes]


def test_vectors_find_what_shares_no_word():
    with Builder(embedding_model=Settings().embedding_model) as builder:
        add(collection := builder.collection("test"), LIBRARY)
        assert documents(collection.search("cooling pump manufacturer", evidence=1)) == ["ko/nuri.txt"]
        scoped = collection.search("cooling pump manufacturer", folder="films", channels=["vector"], evidence=9)
        assert set(documents(scoped)) == {"films/harbour.md", "films/orchard.md"}


def test_a_record_is_found_by_its_number_among_look_alikes():
    faults = ["leaks", "rattles", "overheats", "will not start"]
    numbers = random.Random(0).sample(range(10_000, 100_000), 150)
    with Builder(embedding_model=Settings().embedding_model) as builder:
        collection = builder.collection("test")
        add(collection, {str(it): f"Ticket {it}. The {company(it % 9)} pump {faults[it % 4]}." for it in numbers})
        firsts = [documents(collection.search(f"What was wrong in ticket {it}?"))[0] for it in numbers[:30]]
    assert firsts == [str(it) for it in numbers[:30]]


def test_a_folder_holds_in_every_channel(library):
    result = library.search(BRIDGE, folder="films/", evidence=20)
    assert {document.split("/")[0] for document in documents(result)} == {"films"}
    person = library.search("Odile Marchetti, Karl Vogt", folder="films")
    assert [node.label for node in person.nodes] == ["Odile Marchetti"]
    assert {source for fact in person.facts for source in fact.sources} == {"films/harbour.md"}
    assert "Trieste" in str(library.search("Odile Marchetti").facts) and "Trieste" not in str(person)
    totals = [library.search("은행은 몇 개인가?", folder=folder).listings[0].total for folder in ("ko", "ko/more")]
    assert totals == [2, 1]
    with pytest.raises(NotFoundError, match="'film/'"):
        library.search(BRIDGE, folder="film")


def test_decisions_steer_the_hop(embedded):
    add(embedded, {**LIBRARY, "people/marchetti.md": "# Odette Brancusi\n\nOdette Brancusi was born in Trieste."})

    def hops():
        return [step for it in embedded.search(BRIDGE, evidence=20).evidence for step in it.path if "Marchetti" in step]

    assert not hops()
    embedded.decisions.apply(Merge("Odile Marchetti", "Odette Brancusi"))
    assert hops() and "people/marchetti.md" in documents(embedded.search(BRIDGE, evidence=2))
    embedded.decisions.apply(Hide("Odette Brancusi"))
    assert not hops() and not embedded.search("Odette Brancusi").nodes


def test_copies_do_not_crowd_out_the_exception(embedded):
    rule = "Orders may be returned for a refund within thirty days of delivery, with the receipt and the packaging."
    add(embedded, {f"copy{number}": rule for number in range(25)} | {"rare": "Engraved orders get no refund."})
    assert "rare" in documents(embedded.search("Can orders be returned for a refund?", evidence=2))


def test_the_count_follows_the_scores_unless_it_is_fixed(library):
    precise, vague = (len(library.search(question).evidence) for question in ("Karl Vogt in Bonn", "born"))
    assert precise < vague
    assert len(library.search("born", evidence=3).evidence) == 3
    assert library.search("xylophone").evidence == []


def test_a_passage_says_where_it_lies_and_keeps_the_match_when_cut(embedded):
    body = "\n\n".join(paragraph(number, 8) for number in range(12))
    text = f"{body}\n\n## Warranty\n\n{paragraph(50, 8)} The zeolite cartridge lasts nine years. {paragraph(51, 8)}"
    embedded.upload([from_text("manual", text, "Owner's manual")])
    for length in (None, 80, 7):
        (passage,) = embedded.search("zeolite cartridge", evidence=1, length=length).evidence
        assert embedded.show("manual")[passage.start : passage.end] == passage.text
        assert len(passage.text) <= (length or 2000) and passage.title == "Owner's manual"
        assert "zeolite cartridge" in passage.text or length == 7


def test_reports_documents_that_are_not_built(library, tmp_path):
    (tmp_path / "blank.txt").write_text(" ")
    library.add(tmp_path / "blank.txt")
    result = library.search("은행은 몇 개인가?")
    assert (result.pending, result.failed) == (0, 1)


@pytest.mark.parametrize(
    "question", ["?", "the", "\ud800 a\0b", "가" * 2000, "1 " * 1000, "over 9" * 300, "' OR 1=1 --"]
)
def test_odd_questions_are_answered(library, question):
    assert library.search(question).pending == 0
    assert library.builder.collection("empty").search(question).evidence == []


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" \n", {}, "empty"),
        ("a" * 2001, {}, "at most 2,000"),
        ("a", {"evidence": 0}, "from 1 to 200"),
        ("a", {"evidence": 2.5}, "whole number"),
        ("a", {"length": -1}, "from 1 up"),
        ("a", {"length": 10**30}, "from 1 up"),
        ("a", {"channels": ["vectors"]}, "must be among"),
        ("a", {"channels": ["vector"]}, "has no vectors"),
        ("a", {"synthesis": True}, "ONTOBUILD_LLM_URL"),
    ],
)
def test_bad_requests_name_their_cause(embedded, question, options, message):
    with pytest.raises(InputError, match=message):
        embedded.search(question, **options)


def test_the_command_prints_text_or_one_result_a_line(library, cli, tmp_path):
    assert "films/harbour.md, Silent Harbour, characters 0-" in cli("search", "test", BRIDGE).stdout
    questions = tmp_path / "questions.jsonl"
    questions.write_text(f'\ufeff{{"question": "{BRIDGE}"}}\r\n\r\n{{"question": "누리온텍", "id": 2}}', "utf-16-le")
    printed = cli("search", "test", "--questions", questions, "--evidence", 1, "--channels", "lexical, graph").stdout
    results = [json.loads(line) for line in printed.splitlines()]
    assert [(it["question"], len(it["evidence"])) for it in results] == [(BRIDGE, 1), ("누리온텍", 1)]
    questions.write_text('{"question": "a"}\n{"query": "b"}\n')
    refused = cli("search", "test", "--questions", questions, status=1)
    assert "line 2" in refused.stderr and not refused.stdout
    assert "either" in cli("search", "test", status=2).stderr
