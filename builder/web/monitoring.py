"""Health, and metrics for Prometheus. Every figure is read from the database, so it covers all workers."""

import math
import time
from collections.abc import Iterator

import msgspec
from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from builder import Builder, Collection
from builder.api.status import CollectionStatus
from builder.api.tokens import Tokens
from builder.errors import UnavailableError
from builder.web.access import AllReadable, Deployment
from builder.web.routing import Router

router = Router(tags=["monitoring"])

_GAUGES = {
    "documents": "Documents, by state.",
    "chunks": "Chunks of live documents.",
    "pending_chunks": "Chunks that wait to be built: an estimate, as their documents are unread.",
    "oldest_pending_seconds": "Age of the oldest upload that waits to be built.",
    "graph_size": "Classes, entities, properties, relations and triples.",
    "job_open": "Whether the latest job of a kind is queued or running.",
    "job_failed": "Whether the latest job of a kind failed.",
    "stage_seconds": "Time spent in each stage of the latest job of a kind.",
    "stage_items": "Items done in each stage of the latest job of a kind.",
    "source_lag_seconds": "Time since the stalest table of a source database was read; +Inf if one never was.",
    "source_failed": "Whether the last ingest of a source database failed.",
    "mirror_lag_versions": "Versions of the graph that the mirror has yet to receive.",
    "mirror_lag_seconds": "If it is behind, time since the mirror last equalled the graph; +Inf if it never did.",
    "sweep_age_seconds": "Time since the last sweep.",
}

Sample = tuple[str, dict[str, str], float]


class Health(msgspec.Struct):
    status: str


@router.get("/health")
def health(builder: Deployment) -> Health:
    """200 if the database answers, and 503 if not. It needs no token, and so says no more."""
    try:
        Tokens(builder).any_issued()
    except UnavailableError:
        raise UnavailableError("the database cannot be used") from None
    return Health("ok")


@router.get("/metrics")
def metrics(builder: Deployment, collections: AllReadable) -> Response:
    """Prometheus gauges for the collections that the caller may read."""
    return Response(generate_latest(_Gauges(builder, collections)), media_type=CONTENT_TYPE_LATEST)


class _Gauges(Collector):
    def __init__(self, builder: Builder, collections: list[Collection]) -> None:
        self._builder, self._readable = builder, {it.name: it for it in collections}

    def collect(self) -> Iterator[Metric]:
        families = {name: GaugeMetricFamily(f"ontobuild_{name}", text) for name, text in _GAUGES.items()}
        status = self._builder.status()
        for it in status.collections:
            if collection := self._readable.get(it.name):
                for name, labels, value in (*_samples(it), *_source_samples(collection)):
                    families[name].add_sample(f"ontobuild_{name}", {"collection": it.name, **labels}, value)
        if status.last_sweep:
            families["sweep_age_seconds"].add_metric([], time.time() - status.last_sweep)
        yield from families.values()


def _samples(status: CollectionStatus) -> Iterator[Sample]:
    now = time.time()
    yield "documents", {"state": "live"}, status.documents
    for state in ("pending", "cancelled", "failed"):
        yield "documents", {"state": state}, getattr(status.uploads, state)
    yield "chunks", {}, status.chunks
    yield "pending_chunks", {}, status.remaining_chunks
    yield "oldest_pending_seconds", {}, now - (status.uploads.oldest or now)
    for what, count in msgspec.structs.asdict(status.counts).items():
        yield "graph_size", {"of": what}, count
    for job in status.jobs:
        yield "job_open", {"kind": job.kind}, job.finished is None
        yield "job_failed", {"kind": job.kind}, job.state == "failed"
        for name, stage in job.stages.items():
            yield "stage_seconds", {"kind": job.kind, "stage": name}, stage.seconds
            yield "stage_items", {"kind": job.kind, "stage": name}, stage.done
    if mirror := status.health.mirror:
        yield "mirror_lag_versions", {}, mirror.behind
        yield "mirror_lag_seconds", {}, now - (mirror.synced or -math.inf) if mirror.behind else 0


def _source_samples(collection: Collection) -> Iterator[Sample]:
    now = time.time()
    for source in collection.sources.all():
        yield "source_failed", {"source": source.name}, bool(source.errors)
        oldest = min((table.as_of or -math.inf for table in source.tables), default=now)
        yield "source_lag_seconds", {"source": source.name}, now - oldest
