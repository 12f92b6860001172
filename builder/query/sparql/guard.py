"""Runs a query within its limits, and says why one is refused."""

import re
import time
import unicodedata
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_128_hexdigest

from builder.checks import check_counts
from builder.documents import clean
from builder.errors import UnavailableError
from builder.query.limits import MAX_QUERY_LENGTH, MAX_ROWS, MAX_SECONDS, MIN_SECONDS, ROWS, SECONDS
from builder.query.namespace import Namespace
from builder.query.replica import OpenView, Replica, held
from builder.query.sparql import cautions, pool, store, text
from builder.query.sparql.results import QueryError, Table, Term
from builder.query.sparql.text import Parameter

_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"}
_CHANGING = {"NOW", "RAND", "UUID", "STRUUID"}
_CHARACTER_CLASSES = re.compile(r", \[.*", re.DOTALL)
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)


class _DamagedError(UnavailableError):
    pass


class Sparql:
    """Safe to share between threads."""

    def __init__(self, open_view: OpenView, folder: Path) -> None:
        self._replica = Replica(open_view, folder, store.write)

    def run(
        self,
        query: str,
        parameters: Mapping[str, Parameter] | None = None,
        limit: int = ROWS,
        timeout: float = SECONDS,
    ) -> Table:
        started = time.perf_counter()
        _check(query, limit, timeout)
        query = clean(query).removeprefix("\ufeff")
        query = text.bind(query, parameters) if parameters else query
        try:
            table = self._evaluate(query, limit, timeout)
        except _DamagedError:  # The store has been dropped, and this makes it again.
            table = self._evaluate(query, limit, timeout)
        table.warnings = [*cautions.of_cut(table, limit), *cautions.of_gaps(query, table), *table.warnings]
        table.ms = round((time.perf_counter() - started) * 1000, 1)
        return table

    def remembered(self, query: str) -> Table:
        """A query's whole result. It is kept with the store's state, and so until the graph or the registry changes."""
        with self._replica.current() as (_, state):
            path = state / store.RESULTS / xxh3_128_hexdigest(clean(query).encode())
        with suppress(OSError, ValueError):  # A torn file does not decode.
            return msgspec.msgpack.decode(path.read_bytes(), type=Table)
        table = self.run(query, limit=MAX_ROWS, timeout=MAX_SECONDS)
        if not any(token.keyword in _CHANGING for token in text.tokens(query)):
            with suppress(OSError):  # If the graph has moved on meanwhile, nobody will look in that state again.
                path.write_bytes(msgspec.msgpack.encode(table))
        return table

    def _evaluate(self, query: str, limit: int, timeout: float) -> Table:
        with ExitStack() as holding:
            # The query holds its state of the store, but no connection to the database: it may wait, and run long.
            with self._replica.current() as (view, state):
                holding.enter_context(held(state))
                namespace, version = Namespace(view), view.collection.version
                warnings = cautions.of_query(view, namespace, query)
            engine = holding.enter_context(pool.engine())
            try:
                form, variables, cells, truncated = engine.run(state, query, namespace.prefixes, limit, timeout)
            except SyntaxError as error:
                raise QueryError(_refusal(query, str(error))) from None
            except (RuntimeError, ValueError) as error:
                raise QueryError(f"the query failed: {error}") from None
            except OSError as error:
                self._replica.discard(state)
                raise _DamagedError(f"the cache in {state.parent} cannot be read: {error}") from error
        rows = [[Term(*cell) if cell else None for cell in row] for row in cells]
        return Table(form=form, variables=variables, rows=rows, truncated=truncated, warnings=warnings, version=version)


def _check(query: str, limit: int, timeout: float) -> None:
    if not query.strip() or len(query) > MAX_QUERY_LENGTH:
        raise QueryError(f"a query has 1 to {MAX_QUERY_LENGTH:,} characters")
    check_counts(1, MAX_ROWS, limit=limit or 0)
    if not (isinstance(timeout, int | float) and MIN_SECONDS <= timeout <= MAX_SECONDS):
        raise QueryError(f"timeout is from {MIN_SECONDS} to {MAX_SECONDS:g} seconds, not {timeout!r}")


def _refusal(query: str, said: str) -> str:
    words = [token.keyword for token in text.tokens(query) if token.kind == "word"]
    if (verb := next((word for word in words if word not in ("PREFIX", "BASE")), "")) in _UPDATES:
        return f"{verb} is not allowed: the store is read-only, and takes SELECT, ASK, CONSTRUCT and DESCRIBE"
    if any("SERVICE" in word for word in words):
        return "SERVICE is not allowed: a query reads this collection and nothing else"
    return f"the query is malformed{_fault(query, said)}{_stray_character(query)}"


def _fault(query: str, said: str) -> str:
    """Oxigraph's words, with the text at the place that they name."""
    if not (place := _POSITION.match(said)):
        return f": {said}"
    line, column = int(place[1]), int(place[2])
    expected = " ".join(_CHARACTER_CLASSES.sub("", place[3]).split())[:200]
    before = query.split("\n")[line - 1][max(0, column - 41) : column - 1]
    return f" at line {line}, column {column}, after {before!r}: {expected}"


def _stray_character(query: str) -> str:
    """A pasted curly quote or no-break space looks like the right one."""
    for token in text.tokens(query):
        if token.kind == "sign" and not token.text.isascii():
            return f". It holds U+{ord(token.text):04X} {unicodedata.name(token.text, '')}".rstrip()
    return ""
