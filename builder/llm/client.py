"""Chat completions from any OpenAI-compatible endpoint.

The official client is not used: it sends a request again after a timeout, which is billed again, and it bounds neither
a reply's size nor a trickle.
"""

import ssl
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import Literal, TypeVar

import httpx2
import msgspec
from msgspec import Struct

from builder.documents import clean
from builder.errors import InputError, UnavailableError
from builder.llm import NOT_SET_UP, wire
from builder.llm.replies import json_at
from builder.settings import Settings

MAX_REPLY_BYTES = 16 * 1024 * 1024
RETRY_PAUSES = (0.5, 2.0)
_LONGEST_PAUSE = 30.0
_CONNECT_SECONDS = 10.0
_DISPENSABLE = ("response_format", "stream_options", "temperature", "max_tokens")

Shape = TypeVar("Shape")


class NoReplyError(UnavailableError):
    """This request got no usable reply, though another might: a timeout, a server's fault, a prompt too long."""


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Reply(Struct, frozen=True):
    text: str
    prompt_tokens: int
    completion_tokens: int
    truncated: bool = False
    """The model was cut off, by `max_tokens` or by a content filter: the text is not its whole answer."""
    estimated: bool = False
    """The server gave no token counts, so they come from the texts' lengths."""


class Client:
    """Safe to share between threads. `ONTOBUILD_LLM_TIMEOUT` bounds the wait for a reply, and its arrival."""

    def __init__(self, settings: Settings, model: str = "") -> None:
        self._base, self._key = _base_url(settings.llm_url), settings.llm_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("ONTOBUILD_LLM_KEY holds a character that no key has")
        self.model, self._seconds = model or settings.llm_model, settings.llm_timeout
        self._refused: set[str] = set()
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(self._seconds, connect=min(self._seconds, _CONNECT_SECONDS)),
            verify=_tls(),
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def models(self) -> list[str]:
        with self._request("models", None) as response:
            return sorted(model.id for model in self._decode(_text(response), wire.Models).data)

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int = 1024, schema: Mapping[str, object] | None = None
    ) -> Reply:
        """One whole reply. Not every server honours `schema`, a JSON Schema: validate the text."""
        body = self._body(messages, max_tokens)
        if schema:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            }
        with self._request("chat/completions", body) as response:
            whole = self._completion(_text(response))
        if not whole.choices:
            raise NoReplyError("the language model's reply holds no message")
        return _reply(messages, whole.text, whole.finish_reason, whole.usage)

    def stream(self, messages: Sequence[Message], *, max_tokens: int = 1024) -> Iterator[str | Reply]:
        """Pieces of text as they come, and last the whole `Reply`."""
        body = self._body(messages, max_tokens) | {"stream": True, "stream_options": {"include_usage": True}}
        pieces, reason, usage = [], "", None
        with self._request("chat/completions", body) as response:
            for data in filter(None, (event.data.strip() for event in httpx2.EventSource(response))):
                if data == "[DONE]":
                    reason = reason or "stop"
                    break
                event = self._completion(data)
                reason, usage = event.finish_reason or reason, event.usage or usage
                if piece := clean(event.text):
                    pieces.append(piece)
                    yield piece
        if not reason:
            raise NoReplyError("the language model's reply broke off")
        yield _reply(messages, "".join(pieces), reason, usage)

    def _body(self, messages: Sequence[Message], max_tokens: int) -> dict[str, object]:
        if not self.model:
            raise InputError("no language model is chosen: set ONTOBUILD_LLM_MODEL")
        listed = [{"role": message.role, "content": clean(message.content)} for message in messages]
        return {"model": self.model, "messages": listed, "temperature": 0, "max_tokens": max_tokens}

    @contextmanager
    def _request(self, path: str, body: dict[str, object] | None) -> Iterator[httpx2.Response]:
        try:
            with closing(self._send(self._base.copy_with(path=f"{self._base.path}/{path}"), body)) as response:
                yield self._bounded(response)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            place = self._base.netloc.decode()
            raise UnavailableError(f"the language model at {place} cannot be reached: {error}") from error
        except httpx2.TimeoutException as error:
            raise NoReplyError(f"the language model did not answer within {self._seconds:g} s") from error
        except httpx2.HTTPError as error:
            raise NoReplyError(f"the language model's reply broke off: {self._quoted(str(error))}") from error

    def _send(self, url: httpx2.URL, body: dict[str, object] | None) -> httpx2.Response:
        pauses = list(RETRY_PAUSES)
        while True:
            sent = body and self._accepted(body)
            response = self._http.send(self._http.build_request("POST" if sent else "GET", url, json=sent), stream=True)
            if response.is_success:
                return response
            with closing(response):
                status, said = response.status_code, _text(self._bounded(response))
            if status in (400, 422) and (named := [it for it in _DISPENSABLE if it in (sent or ()) and it in said]):
                self._refused.add(named[0])
            elif pauses and (status in (408, 409, 429) or status >= 500) and "insufficient_quota" not in said:
                pause, asked = pauses.pop(0), response.headers.get("Retry-After", "")
                time.sleep(min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else pause)
            else:
                of_this_request = status in (400, 408, 409, 413, 422) or status >= 500
                failure = NoReplyError if of_this_request else UnavailableError
                raise failure(f"the language model's server answered {status}: {self._quoted(said)}")

    def _accepted(self, body: dict[str, object]) -> dict[str, object]:
        """The request without the options that this server has refused."""
        sent = {name: value for name, value in body.items() if name not in self._refused}
        return sent if "max_tokens" in sent else sent | {"max_completion_tokens": body["max_tokens"]}

    def _bounded(self, response: httpx2.Response) -> httpx2.Response:
        """The same response, which raises once its body is too long or too slow."""

        def parts() -> Iterator[bytes]:
            deadline, size = time.monotonic() + self._seconds, 0
            for part in response.iter_bytes():
                if time.monotonic() > deadline:  # The library bounds each read, which a trickle never exceeds.
                    raise httpx2.ReadTimeout("the reply is too slow")
                if (size := size + len(part)) > MAX_REPLY_BYTES:
                    raise NoReplyError(f"the language model's reply is over {MAX_REPLY_BYTES >> 20} MB")
                yield part

        kind = {"Content-Type": response.headers.get("Content-Type", "")}
        return httpx2.Response(response.status_code, headers=kind, content=parts(), request=response.request)

    def _completion(self, data: str) -> wire.Completion:
        completion = self._decode(data, wire.Completion)
        if completion.error:
            raise NoReplyError(f"the language model failed: {self._quoted(str(completion.error))}")
        return completion

    def _decode(self, data: str, shape: type[Shape]) -> Shape:
        try:
            return msgspec.convert(json_at(data.lstrip()), shape)
        except ValueError as error:
            said = self._quoted(data)
            raise NoReplyError(f"ONTOBUILD_LLM_URL does not answer as the OpenAI API does: {said}") from error

    def _quoted(self, said: str) -> str:
        """A server's words for an error message. Some repeat the key."""
        return " ".join(clean(said.replace(self._key, "***") if self._key else said)[:300].split())


@cache
def _tls() -> ssl.SSLContext:
    """Reading the certificates costs more than a call to a local model does."""
    return httpx2.create_ssl_context()


def _text(response: httpx2.Response) -> str:
    return response.read().decode(errors="replace")


def _base_url(address: str) -> httpx2.URL:
    if not address:
        raise InputError(NOT_SET_UP)
    advice = "ONTOBUILD_LLM_URL is not a URL such as http://localhost:8000/v1"
    try:
        url = httpx2.URL(address.strip())
    except httpx2.InvalidURL:
        raise InputError(advice) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(advice)
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


def _reply(messages: Sequence[Message], text: str, reason: str, usage: wire.Usage | None) -> Reply:
    text, truncated = clean(text), reason in ("length", "content_filter")
    if usage and usage.prompt_tokens:
        return Reply(text, usage.prompt_tokens, usage.completion_tokens or 0, truncated)
    return Reply(text, _estimate(it.content for it in messages), _estimate([text]), truncated, estimated=True)


def _estimate(texts: Iterable[str]) -> int:
    """A token for every three bytes: about right for Korean, and on the high side for English."""
    return -(-sum(len(clean(text).encode()) for text in texts) // 3)
