"""Keeps a collection's named graphs on a SPARQL server equal to its own.

Each request swaps a random token in a marker graph, and only if the token before it is still there. A server that
was wiped or restored, or that took a request out of turn, is therefore left with a token that we do not know, and
is loaded again. Nodes are replaced whole, by subject, so sending one twice does no harm.
"""

import logging
import re
import time
import uuid
from collections.abc import Iterator

from msgspec.structs import replace
from pyoxigraph import Literal

from builder.batches import batched
from builder.errors import BuilderError
from builder.rdf.server import Server
from builder.rdf.triples import Vocabulary, graph_name, ntriples
from builder.settings import Settings
from builder.store import changes, collections, mirror, registry
from builder.store.changes import Change
from builder.store.collections import CollectionRecord
from builder.store.database import Database
from builder.store.mirror import MirrorState
from builder.store.view import GraphView

NODES_A_REQUEST = 1000
TRIPLES_AN_OPERATION = 2000
"""Older Fuseki parsers overflow their stack near 5,000."""
COUNTED_TRIPLES = 1_000_000
"""A sweep counts the triples of a mirrored graph up to this size, which also finds edits made by hand."""

_GRAPHS = ("graph", "registry", "mirror")
_TOKEN = "<urn:ontobuild-mirror:token>"
_BACKSLASH = re.compile(r"\\\\([uU]?)")

log = logging.getLogger(__name__)


class Mirror:
    def __init__(self, database: Database, server: Server, collection: CollectionRecord, state: MirrorState) -> None:
        self._database, self._server, self._id, self.state = database, server, collection.id, state
        self._graph, self._registry, self._marker = (graph_name(collection.name, part) for part in _GRAPHS)
        self._token: str | None = None

    def verify(self, counting: bool) -> None:
        """Finds out whether the server still holds what it was sent. If not, the next thing to send is everything."""
        first = f"{{ SELECT (true AS ?filled) {{ GRAPH {self._graph} {{ ?s ?p ?o }} }} LIMIT 1 }}"
        listed = f"{{ SELECT (true AS ?listed) {{ GRAPH {self._registry} {{ ?s ?p ?o }} }} LIMIT 1 }}"
        rows = self._server.select(
            f"SELECT * {{ {{ {self._marked('?token')} }} UNION {first} UNION {listed} }}", quick=True
        )
        found, state = {name: text for row in rows for name, text in row.items()}, self.state
        self._token = found.get("token")
        intact = self._token in state.tokens and ("filled" in found or not state.filled)
        if intact and counting and state.goal is None and state.version is not None:
            intact = self._surplus(state.version) in (None, state.surplus)
        if not intact:
            self.state, self._token = MirrorState(synced=state.synced), None
        elif state.registry and "listed" not in found:
            state.registry = None

    def send(self) -> Iterator[int]:
        """Sends what is missing, and yields the number of nodes after each request. It may be left at any yield."""
        while (change := self._next_pass()) is not None:
            state = self.state
            yield from self._load() if change.everything else self._replace(sorted(change.nodes))
            state.version, state.goal, state.after = state.goal, None, ""
            if change.everything:
                state.surplus = self._surplus(state.version) or 0
        self._send_registry()
        self.state.synced = time.time()

    def save(self) -> None:
        with self._database.write() as connection:
            collections.get(connection, self._id)  # raises if it has been deleted
            mirror.save(connection, self._id, self.state)

    def _next_pass(self) -> Change | None:
        """Sets the goal, unless a pass is under way. What changes after the goal is sent in the pass after."""
        with self._database.read() as connection:
            collection, state = collections.get(connection, self._id), self.state
            if state.goal is None:
                if state.version == collection.version:
                    return None
                state.goal = collection.version
            if state.version is None:
                return Change(everything=True)
            change = changes.since(connection, replace(collection, version=state.goal), state.version)
        if change.everything:
            state.version, state.goal, state.after = None, collection.version, ""
        return change

    def _load(self) -> Iterator[int]:
        while True:
            with self._database.read() as connection:
                view = GraphView(connection, collections.get(connection, self._id))
                page = next(view.pages(after=self.state.after), [])
                content = ntriples(view, page).encode()
            if not self.state.after:
                self._restart()
            if not page:
                return
            self._server.store(self._graph, content, replacing=False)
            self._update([])
            self.state.after, self.state.filled = page[-1], True
            yield len(page)

    def _restart(self) -> None:
        self._token, self.state.filled = None, False
        self._update([f"DROP SILENT GRAPH {self._graph}"])

    def _replace(self, nodes: list[str]) -> Iterator[int]:
        for page in batched([node for node in nodes if node > self.state.after], NODES_A_REQUEST):
            with self._database.read() as connection:
                view = GraphView(connection, collections.get(connection, self._id))
                subjects = " ".join(map(str, map(Vocabulary(view.collection.domain).iri, page)))
                triples = ntriples(view, page)
                filled = bool(triples) or (self.state.filled and view.counts().triples > 0)
            held = f"GRAPH {self._graph} {{ ?s ?p ?o }}"
            self.state.filled = self.state.filled and filled
            self._update(
                [f"DELETE {{ {held} }} WHERE {{ VALUES ?s {{ {subjects} }} {held} }}", *self._inserts(triples)]
            )
            self.state.after, self.state.filled = page[-1], filled
            yield len(page)

    def _inserts(self, triples: str) -> Iterator[str]:
        # SPARQL reads \u before it parses. A backslash and a u in users' text must not become such an escape.
        lines = _BACKSLASH.sub(lambda it: "\\\\" + (f"\\u{ord(it[1]):04X}" if it[1] else ""), triples).split("\n")[:-1]
        for text in map("\n".join, batched(lines, TRIPLES_AN_OPERATION)):
            yield f"INSERT DATA {{ GRAPH {self._graph} {{\n{text}\n}} }}"

    def _send_registry(self) -> None:
        with self._database.read() as connection:
            if (digest := registry.digest(connection, self._id)) == self.state.registry:
                return
            content = registry.triples(connection, self._id).encode()
        self.state.registry = None
        if content:
            self._server.store(self._registry, content, replacing=True)
        self._update([] if content else [f"DROP SILENT GRAPH {self._registry}"])
        self.state.registry = digest

    def _update(self, operations: list[str]) -> None:
        old, new = self._token, uuid.uuid4().hex
        self.state.tokens = (new,) if old is None else (old, new)
        self.save()  # first, because the request may arrive although its answer does not
        condition = "" if old is None else self._marked(Literal(old))
        swap = f"INSERT {{ {self._marked(Literal(new))} }} WHERE {{ {condition} }}"
        tidy = f"DELETE {{ {self._marked('?t')} }} WHERE {{ {self._marked('?t')} FILTER (?t != {Literal(new)}) }}"
        self._server.update([*operations, swap, tidy])
        self._token, self.state.tokens = new, (new,)

    def _marked(self, token: object) -> str:
        return f"GRAPH {self._marker} {{ {self._marker} {_TOKEN} {token} }}"

    def _surplus(self, version: int | None) -> int | None:
        """None if the graph has moved on from that version, or is too large to count."""
        with self._database.read() as connection:
            view = GraphView(connection, collections.get(connection, self._id))
            ours = view.counts().triples
        if view.collection.version != version or ours > COUNTED_TRIPLES:
            return None
        (row,) = self._server.select(f"SELECT (COUNT(*) AS ?n) {{ GRAPH {self._graph} {{ ?s ?p ?o }} }}")
        return int(row["n"]) - ours


def erase(settings: Settings, collection: str) -> None:
    """Drops a deleted collection's graphs. Nothing is left to try again, so a failure says what to do."""
    graphs = [graph_name(collection, part) for part in _GRAPHS]
    try:
        with Server(settings) as server:
            server.update([f"DROP SILENT GRAPH {graph}" for graph in graphs])
    except BuilderError as error:
        log.warning("the mirror still holds %s; drop them there: %s", ", ".join(map(str, graphs)), error)
