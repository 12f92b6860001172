"""Asks about several chunks side by side, within a token budget, and stays open to a cancel."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait

from msgspec import Struct

from builder.llm import prompt
from builder.llm.client import Client, Message, NoReplyError, Reply
from builder.llm.prompt import Claim

MOST_AT_ONCE = 8
_STARTING_SECONDS = 20
_CHAT_TEMPLATE_TOKENS = 100


class Result(Struct, frozen=True):
    key: int
    reply: Reply | None = None
    claims: list[Claim] = []
    error: str = ""

    @property
    def tokens(self) -> int:
        return self.reply.prompt_tokens + self.reply.completion_tokens if self.reply else 0


def most_tokens(question: str) -> int:
    """What a call can cost at worst: no tokenizer makes more than a token of a byte."""
    sent = f"{prompt.INSTRUCTIONS}{prompt.SCHEMA}{question}"
    return len(sent.encode()) + _CHAT_TEMPLATE_TOKENS + prompt.MAX_REPLY_TOKENS


def ask(
    client: Client, questions: Mapping[int, str], tokens: float, patience: float, go_on: Callable[[], bool]
) -> Iterator[Result]:
    """Results as they come. It starts no call that could pass `tokens`, none after some seconds, and none
    once `go_on` is false. `go_on` is asked ten times a second, and may raise to abandon the calls under way.

    The first call goes alone. Its time says how many can queue at a server that takes one at a time, and still be
    answered within `patience`. If the server fails as a whole, the calls under way are collected before it raises.
    """
    waiting, began = deque(questions), time.monotonic()
    reserved: dict[Future[Result], int] = {}
    at_once = 0
    outage: BaseException | None = None
    while True:
        is_open = go_on() and not outage and time.monotonic() - began < _STARTING_SECONDS
        while is_open and waiting and len(reserved) < max(at_once, 1):
            if (cost := most_tokens(questions[waiting[0]])) > tokens - sum(reserved.values()):
                break
            key = waiting.popleft()
            reserved[_start(client, key, questions[key])] = cost
        if not reserved:
            break
        for call in wait(reserved, 0.1, FIRST_COMPLETED).done:
            del reserved[call]
            at_once = at_once or _how_many(patience, time.monotonic() - began)
            if error := call.exception():
                outage = error
            else:
                tokens -= call.result().tokens
                yield call.result()
    if outage:
        raise outage


def _how_many(patience: float, seconds_a_call: float) -> int:
    """So that the last of a queue is answered in a third of the time that it may take."""
    return max(1, min(MOST_AT_ONCE, int(patience / 3 / max(seconds_a_call, 0.001))))


def _start(client: Client, key: int, question: str) -> Future[Result]:
    """On a daemon thread, because an executor would hold up the process's exit for a server that never answers."""
    messages = [Message("system", prompt.INSTRUCTIONS), Message("user", question)]
    call: Future[Result] = Future()

    def run() -> None:
        try:
            reply = client.complete(messages, max_tokens=prompt.MAX_REPLY_TOKENS, schema=prompt.SCHEMA)
            call.set_result(_read(key, reply))
        except NoReplyError as error:
            call.set_result(Result(key, error=str(error)))
        except Exception as error:
            call.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return call


def _read(key: int, reply: Reply) -> Result:
    if reply.truncated:
        return Result(key, reply, error="the language model's reply was cut off")
    if (claims := prompt.claims_in(reply.text)) is None:
        said = " ".join(reply.text[:100].split())
        return Result(key, reply, error=f"the language model's reply is not the JSON that was asked for: {said!r}")
    return Result(key, reply, claims)
