from contextlib import closing

import pytest

from builder.errors import InputError, UnavailableError
from builder.llm import client
from builder.llm.client import Client, Message, NoReplyError, Reply
from builder.settings import Settings
from tests.llm_server import Answer, LlmServer

HELLO = [Message("user", "안녕")]


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))
    with closing(LlmServer()) as server:
        yield server


def connect(llm, *answers, **settings):
    llm.script = lambda request: answers[min(len(llm.requests), len(answers)) - 1]
    return Client(Settings(**{"llm_url": llm.url, "llm_model": "scripted", **settings}))


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("hello there", Reply("hello there", 100, 20)),
        (Answer("hello", usage=None), Reply("hello", 2, 2, estimated=True)),
        (Answer(None), Reply("", 100, 20)),
        (Answer("hel", "length"), Reply("hel", 100, 20, truncated=True)),
        ("a\0b\ud800 한\u2028글", Reply("ab 한\u2028글", 100, 20)),
    ],
)
def test_whole_and_streamed_replies_agree(llm, answer, reply):
    with connect(llm, answer) as model:
        assert model.complete(HELLO) == reply
        *pieces, whole = model.stream(HELLO)
    assert ("".join(pieces), whole) == (reply.text, reply)


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_url_is_taken_as_people_type_it(llm, ending):
    with connect(llm, "hi", llm_url=llm.url.removesuffix("/v1") + ending) as model:
        assert (model.complete(HELLO).text, model.models()) == ("hi", ["other", "scripted"])


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503])
def test_a_passing_fault_is_retried(llm, status):
    with connect(llm, Answer(status=status, headers={"Retry-After": "0"}), "hi") as model:
        assert model.complete(HELLO).text == "hi"


@pytest.mark.parametrize(
    ("answer", "failure", "message", "calls"),
    [
        (Answer("insufficient_quota", status=429), UnavailableError, "429.*quota", 1),
        (Answer("bad key sk-secret", status=401), UnavailableError, r"401.*bad key \*\*\*", 1),
        (Answer(status=307, headers={"Location": "/elsewhere"}), UnavailableError, "307", 1),
        (Answer("no such model", status=404), UnavailableError, "404.*no such model", 1),
        (Answer("slow down", status=429), UnavailableError, "429.*slow down", 3),
        (Answer("too long", status=400), NoReplyError, "400.*too long", 1),
        (Answer(status=500), NoReplyError, "500", 3),
        (Answer(body="<html>"), NoReplyError, "does not answer as", 1),
        (Answer(body="[" * 100_000), NoReplyError, "does not answer as", 1),
        (Answer(body='{"error": "overloaded"}'), NoReplyError, "overloaded", 1),
        (Answer(body='{"choices": []}'), NoReplyError, "no message", 1),
        (Answer(silent=True), NoReplyError, "within 0.5 s", 1),
        (Answer(trickle=True), NoReplyError, "within 0.5 s", 1),
    ],
)
def test_failures_name_their_cause(llm, answer, failure, message, calls):
    patience = 0.5 if "within" in message else 60
    with (
        connect(llm, answer, llm_key="sk-secret", llm_timeout=patience) as model,
        pytest.raises(UnavailableError, match=message) as raised,
    ):
        model.complete(HELLO)
    assert (raised.type, llm.keys) == (failure, ["Bearer sk-secret"] * calls)


def test_an_endless_reply_is_refused(llm, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 1000)
    with connect(llm, "x" * 2000) as model, pytest.raises(NoReplyError, match="is over"):
        model.complete(HELLO)


def test_a_stream_that_breaks_off_is_no_answer(llm):
    with connect(llm, Answer("half an", None)) as model, pytest.raises(NoReplyError, match="broke off"):
        list(model.stream(HELLO))


def test_options_that_a_server_refuses_are_left_out_from_then_on(llm):
    refusals = [Answer(f"{option} is not supported", status=400) for option in ("response_format", "max_tokens")]
    with connect(llm, *refusals, "hi") as model:
        for _ in range(2):
            model.complete(HELLO, max_tokens=7, schema={"type": "object"})
    assert len(llm.requests) == 4
    assert llm.requests[-1].keys() == {"model", "messages", "temperature", "max_completion_tokens"}


def test_a_server_that_is_down_is_named_without_its_password(llm):
    llm.close()
    with (
        connect(llm, llm_url=llm.url.replace("//", "//me:secret@")) as model,
        pytest.raises(UnavailableError, match=r"at 127\.0\.0\.1:\d+ cannot be reached"),
    ):
        model.complete(HELLO)


@pytest.mark.parametrize("url", ["", "localhost:8000", "http://", "http://host:port"])
def test_a_bad_url_names_the_setting(url):
    with pytest.raises(InputError, match="ONTOBUILD_LLM_URL"):
        Client(Settings(llm_url=url))
