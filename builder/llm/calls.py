"""Asks about several chunks side by side, within a token budget, and stays open to a cancel."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from queue import Empty, SimpleQueue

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
    waiting, reserved = list(questions)[::-1], dict[int, int]()
    results: SimpleQueue[Result | Exception] = SimpleQueue()
    at_once, running, began, outage = 0, 0, time.monotonic(), None
    while True:
        is_open = go_on() and not outage and time.monotonic() - began < _STARTING_SECONDS
        while is_open and waiting and running < max(at_once, 1):
            if (cost := most_tokens(questions[key := waiting[-1]])) > tokens:
                break
            reserved[waiting.pop()], tokens, running = cost, tokens - cost, running + 1
            # Daemons, because a pool would hold up the process's exit for a server that never answers.
            threading.Thread(target=_call, args=(client, key, questions[key], results), daemon=True).start()
        if not running:
            break
        try:
            result = results.get(timeout=0.1)
        except Empty:
            continue
        running -= 1
        at_once = at_once or max(1, int(min(MOST_AT_ONCE, patience / 3 / (time.monotonic() - began + 1e-3))))
        if isinstance(result, Exception):
            outage = result
            continue
        tokens += reserved[result.key] - (it.prompt_tokens + it.completion_tokens if (it := result.reply) else 0)
        yield result
    if outage:
        raise outage


def _call(client: Client, key: int, question: str, results: SimpleQueue[Result | Exception]) -> None:
    messages = [Message("system", prompt.INSTRUCTIONS), Message("user", question)]
    try:
        results.put(_read(key, client.complete(messages, max_tokens=prompt.MAX_REPLY_TOKENS, schema=prompt.SCHEMA)))
    except NoReplyError as error:
        results.put(Result(key, error=str(error)))
    except Exception as error:
        results.put(error)


def _read(key: int, reply: Reply) -> Result:
    if reply.truncated:
        return Result(key, reply, error="the language model's reply was cut off")
    if (claims := prompt.claims_in(reply.text)) is None:
        said = " ".join(reply.text[:100].split())
        return Result(key, reply, error=f"the language model's reply is not the JSON that was asked for: {said!r}")
    return Result(key, reply, claims)
