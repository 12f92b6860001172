"""What an OpenAI-compatible server sends. Almost any field can be missing or null."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct

Tokens = Annotated[int, Meta(ge=0, lt=1 << 31)]


class Usage(Struct):
    prompt_tokens: Tokens | None = None
    completion_tokens: Tokens | None = None


class Content(Struct):
    content: str | None = None


class Choice(Struct):
    message: Content | None = None
    delta: Content | None = None
    finish_reason: str | None = None


class Completion(Struct):
    """A whole reply, or one event of a stream."""

    choices: list[Choice] | None = None
    usage: Usage | None = None
    error: object = None

    @property
    def text(self) -> str:
        return "".join(part.content or "" for it in (self.choices or [])[:1] if (part := it.delta or it.message))

    @property
    def finish_reason(self) -> str:
        return self.choices[0].finish_reason or "" if self.choices else ""


class Model(Struct):
    id: str


class Models(Struct):
    data: list[Model]


def loads(data: bytes) -> object:
    """The standard library's parser, because msgspec's refuses the lone surrogates that models sometimes write."""
    try:
        return json.loads(data.decode(errors="replace"), strict=False)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def events(parts: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event."""
    unfinished = bytearray()
    for part in parts:
        unfinished += part
        if b"\n" in part:
            *lines, unfinished = unfinished.split(b"\n")
            yield from (data for line in lines if line.startswith(b"data:") and (data := bytes(line[5:].strip())))
