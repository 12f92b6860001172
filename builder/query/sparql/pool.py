"""Engine processes, kept between queries and replaced when a limit ends one.

The standard library's pools cannot end one task, fail as a whole when a process dies, and import the caller's script.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from builder.errors import UnavailableError
from builder.query.sparql.results import QueryError

MEMORY = 2 << 30
"""Bytes, for each process."""
PROCESSES = 4

Result = tuple[Literal["select", "ask", "graph"], list[str], list[list[Any]], bool]
"""The form, the variables, the rows with each term as a tuple of its fields, and whether there were more."""


class Engine:
    def __init__(self) -> None:
        command = [sys.executable, "-P", str(Path(__file__).with_name("engine.py")), str(MEMORY)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def run(self, store: Path, query: str, prefixes: dict[str, str], limit: int, seconds: float) -> Result:
        """Raises what Oxigraph did: SyntaxError, OSError for a damaged store, RuntimeError or ValueError."""
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        try:
            with suppress(BrokenPipeError):
                pickle.dump((seconds, str(store), query, prefixes, limit), requests)
                requests.flush()
            reply: Result | Exception = pickle.load(replies)
        except (EOFError, pickle.UnpicklingError):
            raise _ending(self.process.wait(), seconds) from None
        except BaseException:
            self.close()  # Its reply would otherwise be taken for the next query's.
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


def _ending(status: int, seconds: float) -> Exception:
    if status == -signal.SIGALRM:
        return QueryError(f"the query was stopped at its time limit of {seconds:g} s")
    if status == -signal.SIGABRT:  # What Rust does when an allocation fails.
        return QueryError(f"the query was stopped at its memory limit of {MEMORY >> 20:,} MB")
    if status in (-signal.SIGSEGV, -signal.SIGBUS):
        return QueryError("the query is nested too deeply")
    return UnavailableError(f"the SPARQL engine ended with status {status}")


_idle: list[Engine] = []
_turns = threading.Semaphore(PROCESSES)
# Two processes that shared an engine would read each other's replies.
os.register_at_fork(after_in_child=_idle.clear)


@contextmanager
def engine() -> Iterator[Engine]:
    """A process for the caller alone."""
    with _turns:
        taken = _take()
        try:
            yield taken
        finally:
            _idle.append(taken)


def _take() -> Engine:
    with suppress(IndexError):
        while (taken := _idle.pop()).process.poll() is not None:
            taken.close()
        return taken
    return Engine()


@atexit.register
def close() -> None:
    while _idle:
        _idle.pop().close()
