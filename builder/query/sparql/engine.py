"""The process that evaluates queries. Oxigraph cannot be interrupted, so the limits are the kernel's to enforce.

It is run as a script and imports nothing of the package, which keeps its start to a few milliseconds. Requests and
replies are pickled on standard input and output; a reply is the result, or the exception to raise.
"""

import pickle
import re
import resource
import signal
import sys
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, QueryBoolean, QuerySolutions, Store

MAX_RESULT_CHARACTERS = 32_000_000
_SERVICE = re.compile("(?<=servi)c(?=e)", re.IGNORECASE)
_STRING = "http://www.w3.org/2001/XMLSchema#string"

Cell = tuple[str, ...] | None


def evaluate(store: Store, query: str, prefixes: dict[str, str], limit: int) -> tuple[Any, ...]:
    refuse_service(query, prefixes)
    # `query` parses queries alone: an update, LOAD included, is a syntax error.
    result = store.query(query, prefixes=prefixes)
    if isinstance(result, QueryBoolean):
        return "ask", ["answer"], *_capped([[Literal(bool(result))]], limit)
    if isinstance(result, QuerySolutions):
        return "select", [variable.value for variable in result.variables], *_capped(result, limit)
    return "graph", ["subject", "predicate", "object"], *_capped(result, limit)


def refuse_service(query: str, prefixes: dict[str, str]) -> None:
    """Raises SyntaxError if the engine's own parser reads SERVICE as a keyword; a second parser might disagree with it.

    The word is respelled throughout, as one that the query does not hold. In a name, IRI, string or comment that
    changes nothing that the grammar sees, but as a keyword it no longer parses.
    """
    if _SERVICE.search(query):
        letter = next((it for it in ascii_lowercase if f"servi{it}e" not in query.lower() and it != "c"), None)
        if letter is None:
            raise SyntaxError("it spells SERVICE in too many ways")
        Store().query(_SERVICE.sub(lambda c: letter if c[0] == "c" else letter.upper(), query), prefixes=prefixes)


def _capped(solutions: Iterable[Iterable[object]], limit: int) -> tuple[list[list[Cell]], bool]:
    rows: list[list[Cell]] = []
    size = 0
    for solution in islice(solutions, limit + 1):
        row = [None if term is None else _cell(term) for term in solution]
        size += sum(len(cell[1]) + 8 if cell else 8 for cell in row)
        if len(rows) == limit or size > MAX_RESULT_CHARACTERS:
            return rows, True
        rows.append(row)
    return rows, False


def _cell(term: object) -> tuple[str, ...]:
    if isinstance(term, NamedNode):
        return "uri", term.value
    if isinstance(term, BlankNode):
        return "bnode", term.value
    if not isinstance(term, Literal):
        return "literal", str(term)
    if term.language:
        return "literal", term.value, "", term.language
    datatype = term.datatype.value
    return "literal", term.value, "" if datatype == _STRING else datatype


@lru_cache(maxsize=2)
def _open(path: str, _made: int) -> Store:
    """`_made` tells a store from one of the same name that was deleted."""
    try:
        return Store.read_only(path)
    except RuntimeError as error:  # Oxigraph reports damage as this or as OSError.
        raise OSError(str(error)) from error


def _answer(path: str, query: str, prefixes: dict[str, str], limit: int) -> object:
    try:
        return evaluate(_open(path, Path(path).stat().st_mtime_ns), query, prefixes, limit)
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        return error


def main(memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux" and not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] < memory:
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    # The alarm's default action ends the process, in native code too, and even if the parent is gone.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    while True:  # until the parent closes the pipe, which raises EOFError
        seconds, *request = pickle.load(sys.stdin.buffer)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        reply = _answer(*request)
        signal.setitimer(signal.ITIMER_REAL, 0)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
