"""Asking a model for a shape, and finding it in what the model wrote."""

import json
import re

TEXT = {"type": "string"}

_FENCED = re.compile(r"```(?:json|sparql|sql)?(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r'\{\s*["}]|\[\s*[{\]]')
# The standard library's parser, because msgspec's refuses the lone surrogates that models sometimes write.
_DECODER = json.JSONDecoder(strict=False)


def object_schema(**properties: object) -> dict[str, object]:
    """A JSON Schema as strict mode wants it: every property required, and no other."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def answer_in(reply: str) -> str:
    """A reply without a reasoning model's thoughts or a code fence."""
    answer = _after_thoughts(reply)
    return (fenced[1] if (fenced := _FENCED.search(answer)) else answer).strip()


def json_in(reply: str) -> object:
    """The first JSON object, or array of them, whatever stands around it. Raises ValueError if there is none."""
    if not (opening := _OPENING.search(answer := _after_thoughts(reply))):
        raise ValueError("it holds no JSON object")
    return json_at(answer, opening.start())


def json_at(text: str, start: int = 0) -> object:
    try:
        return _DECODER.raw_decode(text, start)[0]
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def _after_thoughts(reply: str) -> str:
    return reply.rpartition("</think>")[2]
