"""Reads a file of questions."""

from pathlib import Path

import msgspec

from builder.documents.decoding import decode
from builder.errors import InputError
from builder.search.engine import checked


class _Line(msgspec.Struct):
    question: str


def read_questions(path: Path) -> list[str]:
    """One `{"question": ...}` a line. The whole file is checked first, so that a bad line costs no searches."""
    try:
        lines = decode(path.read_bytes()).split("\n")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    questions = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                questions.append(msgspec.json.decode(line, type=_Line).question)
                checked(questions[-1])
            except (msgspec.DecodeError, RecursionError, InputError) as error:
                raise InputError(f'{path}, line {number}: {error}. Each line is {{"question": "..."}}') from error
    if not questions:
        raise InputError(f"{path} holds no question")
    return questions
