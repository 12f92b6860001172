"""What an OpenAI-compatible server sends. Almost any field can be missing or null."""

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
