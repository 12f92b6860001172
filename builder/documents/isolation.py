"""Parses files in child processes, so that a hang, a native crash or a memory bomb fails one file alone.

Each serves many files, one at a time, and ends when its parent closes the pipe.
"""

import contextlib
import faulthandler
import os
import signal
import sys
import time
from subprocess import DEVNULL, PIPE
from typing import IO

import msgspec

from builder import children
from builder.documents import limits
from builder.documents.blocks import Rendered, Sheets
from builder.errors import UnavailableError, UnreadableError
from builder.machine import collect_garbage_rarely

_Request = tuple[str, bytes, bool, float]
# After a file this large the child is replaced, which hands its memory back.
_LARGE = 20 * limits.MB


def _start() -> children.Child:
    env = {"OPENBLAS_NUM_THREADS": "1"}  # Each of BLAS's threads would reserve a share of the memory limit.
    return children.start("-c", f"from {__name__} import serve; serve()", env=env, stdout=PIPE, stderr=DEVNULL)


_readers = children.Pool(_start)


def text_apart(format: str, content: bytes) -> Rendered:
    return msgspec.convert(_ask(format, content, as_rows=False), Rendered)


def sheets_apart(format: str, content: bytes) -> Sheets:
    return msgspec.convert(_ask(format, content, as_rows=True), Sheets)


def _ask(format: str, content: bytes, as_rows: bool) -> object:
    child = _readers.take()
    assert child.stdin and child.stdout
    started = time.monotonic()
    try:
        with contextlib.suppress(BrokenPipeError):
            _send(child.stdin, (format, content, as_rows, limits.MAX_SECONDS))
        message = _receive(child.stdout)
    except BaseException:
        children.end(child)
        raise
    if message is None:
        raise _death(child, time.monotonic() - started)
    if len(content) + len(message) > _LARGE:
        children.end(child)
    else:
        _readers.idle.append(child)
    reply = msgspec.msgpack.decode(message)
    if isinstance(reply, str):
        raise UnreadableError(reply)
    return reply


def _death(child: children.Child, seconds: float) -> Exception:
    status = child.wait()
    children.end(child)
    if seconds >= limits.MAX_SECONDS:
        return UnreadableError(f"too slow: not read within {limits.MAX_SECONDS} seconds; split the file")
    # Ctrl-C, a service stop and a broken installation say nothing about the file.
    if status in (0, 1, -signal.SIGINT, -signal.SIGTERM):
        return UnavailableError(f"the file reader was stopped, or a library of it is missing (exit status {status})")
    return UnreadableError(
        f"corrupt or too large: the reader crashed on it, or needed over {limits.MAX_MEMORY_BYTES // limits.MB:,} MB"
    )


def _send(pipe: IO[bytes], value: object) -> None:
    message = msgspec.msgpack.encode(value)
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if size and len(message) == size else None


def serve() -> None:
    """The child's loop."""
    from builder.documents.formats import parse

    collect_garbage_rarely()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not enter the replies
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # the operator's own limit is lower still
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_MEMORY_BYTES, limits.MAX_MEMORY_BYTES))
    # Old web pages leave thousands of tags unclosed.
    sys.setrecursionlimit(10_000)
    while message := _receive(sys.stdin.buffer):
        format, content, as_rows, seconds = msgspec.msgpack.decode(message, type=_Request)
        # This watchdog needs no GIL, so it also ends native code that spins, even if the parent is gone.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            _send(replies, parse(format, content, as_rows))
        except UnreadableError as error:
            _send(replies, str(error))
        faulthandler.cancel_dump_traceback_later()
