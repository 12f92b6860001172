import json

import pytest

from builder import Builder
from builder.search.results import Answer, Result
from tests.llm_server import Answer as Reply
from tests.llm_server import LlmServer, prompt

QUESTION = "Who directed Silent Harbour?"


@pytest.fixture
def answering(library, monkeypatch):
    with LlmServer() as llm:
        monkeypatch.setenv("ONTOBUILD_LLM_URL", llm.url)
        monkeypatch.setenv("ONTOBUILD_LLM_MODEL", "scripted")
        with Builder() as builder:
            yield llm, builder.collection("test")


@pytest.mark.parametrize(
    ("reply", "sufficient", "markers", "nodes", "warnings"),
    [
        ("Odile Marchetti [R1], in 1961 [S1].", True, ["R1", "S1"], ["Odile Marchetti"], []),
        ("Odile Marchetti [S1, S99].", True, ["S1"], ["Odile Marchetti"], ["[S99] is not among"]),
        ("She did in 1962 [S1].", True, ["S1"], [], ["1962 is in none"]),
        ("Somebody did.", True, [], [], ["cites no evidence"]),
        ("NOT ENOUGH EVIDENCE: nothing says who.", False, [], [], []),
        (Reply("It was [S1]", finish_reason="length"), True, ["S1"], [], ["cut off"]),
    ],
)
def test_the_answer_is_checked_against_the_evidence(answering, reply, sufficient, markers, nodes, warnings):
    llm, collection = answering
    llm.script = lambda request: reply
    answer = collection.search(QUESTION, synthesis=True).answer
    assert (answer.sufficient, [it.marker for it in answer.citations]) == (sufficient, markers)
    assert [node.label for node in answer.nodes] == nodes
    assert all(part in warning for part, warning in zip(warnings, answer.warnings, strict=True))
    assert "S99" not in answer.text and len(llm.requests) == 1


def test_streams_the_evidence_then_the_text_then_the_check(answering, cli):
    llm, collection = answering
    llm.script = lambda request: "Odile Marchetti directed it [S1]."
    result, *pieces, answer = collection.search.stream(QUESTION)
    assert isinstance(result, Result) and isinstance(answer, Answer) and "".join(pieces) == answer.text
    assert json.loads(prompt(llm.requests[0]))["evidence"]["S1"].endswith(result.evidence[0].text)
    assert "directed it [S1].\n\n[S1] films/harbour.md" in cli("search", "test", QUESTION, "--synthesis").stdout


def test_no_call_is_made_without_synthesis_or_without_evidence(answering):
    llm, collection = answering
    assert collection.search(QUESTION).answer is None
    assert not collection.search("xylophone", synthesis=True).answer.sufficient
    assert llm.requests == []
