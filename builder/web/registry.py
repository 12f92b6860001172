"""The registry, its probes and metrics, and the mirror."""

import io

from fastapi import Response
from msgspec import field

from builder.api.health import MirrorLag
from builder.api.registry import MetricInfo, Probe
from builder.registry.metrics import Answer
from builder.web.access import Readable
from builder.web.messages import Body
from builder.web.routing import Json, Router

router = Router(prefix="/collections/{collection}", tags=["registry"])


class Filters(Body):
    filters: dict[str, str] = field(default_factory=dict)


@router.get("/probes")
def probes(collection: Readable) -> list[Probe]:
    """Checks each expected source against the contract, now. An empty `reason` means that it is fine."""
    return collection.registry.probe()


@router.get("/mirror")
def mirror(collection: Readable) -> MirrorLag | None:
    """How far the mirror is behind; null if there is none."""
    return collection.registry.mirror()


@router.get("/registry")
def registry(collection: Readable) -> Response:
    """The contract, as Turtle."""
    collection.registry.export("turtle", out := io.BytesIO())
    return Response(out.getvalue(), media_type="text/turtle")


@router.get("/metrics")
def declared_metrics(collection: Readable) -> list[MetricInfo]:
    return collection.registry.metrics()


@router.post("/metrics/{metric}/answer")
def compute_metric(collection: Readable, metric: str, given: Json[Filters]) -> Answer:
    """Computes a metric, and says whether every source that it needs was included."""
    return collection.registry.metric(metric, given.filters)
