"""Engine processes, kept between queries and replaced when a limit ends one."""

import pickle
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, Literal

from builder import children
from builder.errors import UnavailableError
from builder.query.sparql.results import QueryError

MEMORY = 2 << 30
"""Bytes, for each process."""
PROCESSES = 4

Result = tuple[Literal["select", "ask", "graph"], list[str], list[list[Any]], bool]
"""The form, the variables, the rows with each term as a tuple of its fields, and whether there were more."""


def _start() -> children.Child:
    return children.start(str(Path(__file__).with_name("engine.py")), str(MEMORY), stdout=PIPE, stderr=DEVNULL)


processes = children.Pool(_start)
_turns = threading.Semaphore(PROCESSES)


class Engine:
    def __init__(self, process: children.Child) -> None:
        self.process = process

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
            children.end(self.process)  # Its reply would otherwise be taken for the next query's.
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply


def _ending(status: int, seconds: float) -> Exception:
    if status == -signal.SIGALRM:
        return QueryError(f"the query was stopped at its time limit of {seconds:g} s")
    if status == -signal.SIGABRT:  # What Rust does when an allocation fails.
        return QueryError(f"the query was stopped at its memory limit of {MEMORY >> 20:,} MB")
    if status in (-signal.SIGSEGV, -signal.SIGBUS):
        return QueryError("the query is nested too deeply")
    return UnavailableError(f"the SPARQL engine ended with status {status}")


@contextmanager
def engine() -> Iterator[Engine]:
    """A process for the caller alone."""
    with _turns:
        process = processes.take()
        try:
            yield Engine(process)
        finally:
            processes.idle.append(process)
