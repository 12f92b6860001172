"""Runs a query within its limits, and says what went wrong or was left out."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import msgspec
from xxhash import xxh3_128_hexdigest

from builder.documents import clean
from builder.query.contract import prefixes_of
from builder.query.replica import OpenView, Replica
from builder.query.sparql import pool, store, text
from builder.query.sparql.results import MAX_ROWS, MAX_SECONDS, ROWS, SECONDS, QueryError, Table, Term
from builder.query.sparql.text import Parameter
from builder.rdf.triples import Vocabulary
from builder.store.classes import mixed
from builder.store.view import GraphView

MAX_QUERY_LENGTH = 100_000
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"}
_CHANGING = {"NOW", "RAND", "UUID", "STRUUID"}
_CHARACTER_CLASSES = re.compile(r", \[.*", re.DOTALL)
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)


class Sparql:
    """Safe to share between threads."""

    def __init__(self, open_view: OpenView, folder: Path) -> None:
        self._replica = Replica(open_view, folder, store.write)
        self._results = folder / "results"

    def run(
        self,
        query: str,
        parameters: Mapping[str, Parameter] | None = None,
        limit: int = ROWS,
        seconds: float = SECONDS,
    ) -> Table:
        started = time.perf_counter()
        _check(query, limit, seconds)
        query = clean(query).removeprefix("\ufeff")
        query = text.bind(query, parameters) if parameters else query
        with self._replica.current():
            pass  # A first load can be long, and must not hold an engine that other collections need.
        with pool.engine() as engine, self._replica.current() as (view, state):
            outcome, *parts = engine.run(state, query, prefixes_of(view), limit, seconds)
            cautions = _mixed_classes(view, query)
        if outcome == "damaged":
            raise self._replica.discard(state)
        if outcome in ("syntax", "failed"):
            raise QueryError(_refusal(outcome, query, *parts))
        variables, cells, truncated = parts
        rows = [[cell and Term(*cell) for cell in row] for row in cells]
        table = Table(
            form=outcome,
            variables=variables,
            rows=rows,
            truncated=truncated,
            warnings=[],
            version=view.collection.version,
            ms=round((time.perf_counter() - started) * 1000, 1),
        )
        table.warnings = [*_cut(table, limit), *uncomputed(query, table), *cautions]
        return table

    def remembered(self, query: str) -> Table:
        """A query's whole result, computed once for each version of the graph and the registry."""
        if any(token.keyword in _CHANGING for token in text.tokens(query)):
            return self.run(query, limit=MAX_ROWS, seconds=MAX_SECONDS)
        before = self._replica.name()
        path = self._results / xxh3_128_hexdigest(clean(query).encode())
        with suppress(OSError, ValueError):
            state, table = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, Table])
            if state == before:
                return table
        table = self.run(query, limit=MAX_ROWS, seconds=MAX_SECONDS)
        # If the graph has moved on meanwhile, nobody will ask for `before` again. A torn file does not decode.
        with suppress(OSError):
            self._results.mkdir(exist_ok=True)
            path.write_bytes(msgspec.msgpack.encode((before, table)))
        return table


def _check(query: str, limit: int, seconds: float) -> None:
    if not query.strip() or len(query) > MAX_QUERY_LENGTH:
        raise QueryError(f"a query has 1 to {MAX_QUERY_LENGTH:,} characters")
    if not 1 <= limit <= MAX_ROWS:
        raise QueryError(f"the row limit must be from 1 to {MAX_ROWS:,}, not {limit}")
    if not 0.001 <= seconds <= MAX_SECONDS:
        raise QueryError(f"the time limit must be from 0.001 to {MAX_SECONDS:g} seconds, not {seconds:g}")


def _refusal(outcome: str, query: str, said: str) -> str:
    if outcome == "failed":
        return f"the query failed: {said}"
    words = [token.keyword for token in text.tokens(query) if token.kind == "word"]
    if (verb := next((word for word in words if word not in ("PREFIX", "BASE")), "")) in _UPDATES:
        return f"{verb} is not allowed: the store is read-only, and takes SELECT, ASK, CONSTRUCT and DESCRIBE"
    if any("SERVICE" in word for word in words):
        return "SERVICE is not allowed: a query reads this collection and nothing else"
    if not (place := _POSITION.match(said)):
        return f"the query is malformed: {said}"
    line, column = int(place[1]), int(place[2])
    expected = " ".join(_CHARACTER_CLASSES.sub("", place[3]).split())[:200]
    before = query.split("\n")[line - 1][max(0, column - 41) : column - 1]
    return f"the query is malformed at line {line}, column {column}, after {before!r}: {expected}"


def _cut(table: Table, limit: int) -> list[str]:
    if not table.truncated:
        return []
    cause = f"the row limit is {limit:,}" if len(table.rows) == limit else "the result is too large"
    return [f"Only the first {len(table.rows):,} rows are given: {cause}. Count or sum in the query itself."]


def uncomputed(query: str, table: Table) -> list[str]:
    """A warning for each computed column that has gaps."""
    computed = {name.text[1:] for word, name in pairwise(text.tokens(query)) if word.keyword == "AS"}
    return [
        f"?{name} could not be computed in {failed:,} of {len(table.rows):,} rows: an operand is missing or "
        "has the wrong type, or a decimal needs more than 18 places."
        for column, name in enumerate(table.variables)
        if name in computed and (failed := sum(row[column] is None for row in table.rows))
    ]


def _mixed_classes(view: GraphView, query: str) -> list[str]:
    """Their count is not the database's, and a name has none of a row's columns or links."""
    named = map(Vocabulary(view.collection.domain).node_id, text.iris(query, prefixes_of(view)).values())
    nodes = view.nodes(mixed(view, set(filter(None, named))))
    return sorted(f"The class {it.label} holds names found in text as well as database rows." for it in nodes.values())
