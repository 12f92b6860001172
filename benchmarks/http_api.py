"""Times the HTTP routes on a built collection, each beside the Python call that it wraps.

    python benchmarks/http_api.py COLLECTION "a question"

It reads the database that ONTOBUILD_DATABASE_URL names, and changes nothing in the collection.
"""

import statistics
import sys
import threading
import time
from collections.abc import Callable
from functools import partial

import httpx

from builder import Builder
from builder.web.server import Server

REPEATS = 15


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def report(builder: Builder, client: httpx.Client, name: str, question: str) -> None:
    collection = builder.collection(name, create=False)
    explore, base = collection.explore, f"/api/collections/{name}"
    with collection.view() as view:
        [(hub, _)] = view.largest_classes(1)

    def get(path: str, **query: str | int) -> object:
        return client.get(base + path, params=query).raise_for_status()

    def post(path: str, **body: object) -> object:
        return client.post(base + path, json=body).raise_for_status()

    def busiest() -> str:
        return max((it for it in explore.graph().nodes if it.kind == "entity"), key=lambda it: it.connections).id

    cases: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "status": (partial(get, ""), partial(builder.status, name)),
        "documents": (partial(get, "/documents"), partial(collection.documents, limit=100)),
        "class tree": (partial(get, "/tree"), partial(explore.tree, depth=1, limit=50)),
        "graph of 150": (partial(post, "/graph"), explore.graph),
        "graph of 1,000": (partial(post, "/graph", limit=1000), partial(explore.graph, limit=1000)),
        "node search": (partial(get, "/nodes", q=hub[:2]), partial(explore.find, hub[:2])),
        "card, largest class": (partial(get, "/node", id=hub), partial(explore.card, hub)),
        "its neighbours": (partial(get, "/node/neighbours", id=hub), partial(explore.neighbours, hub)),
        "quality": (partial(get, "/quality"), collection.decisions.quality),
        "search": (partial(post, "/search", question=question), partial(collection.search, question)),
    }
    print(f"{'ms':22}{'first':>8}{'HTTP':>8}{'Python':>8}{'ratio':>7}")
    for label, calls in cases.items():
        compare(label, *calls)
    entity = busiest()
    compare("card, busiest entity", partial(get, "/node", id=entity), partial(explore.card, entity))


def compare(label: str, route: Callable[[], object], direct: Callable[[], object]) -> None:
    first = milliseconds(route)
    pairs = [(milliseconds(route), milliseconds(direct)) for _ in range(REPEATS)]
    over, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{label:22}{first:8.0f}{over:8.1f}{bare:8.1f}{over / bare:7.1f}")


def main(name: str, question: str) -> None:
    with Builder() as builder:
        server = Server(builder, "127.0.0.1", 0)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
                report(builder, client, name, question)
        finally:
            server.stop()
            thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
