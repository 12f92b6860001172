"""The optional LLM pass. Its endpoint is the operator's setting; a caller chooses only among its models."""

from typing import Annotated

from msgspec import Meta

from builder.api.relations import RelationStatus
from builder.store.jobs import Job
from builder.web.access import Readable, Writable
from builder.web.messages import Body
from builder.web.routing import Json, Router

router = Router(prefix="/collections/{collection}/relations", tags=["LLM relations"])


class RelationSettings(Body):
    """What is left out stays as it is. A budget of 0 tokens means no limit."""

    model: Annotated[str, Meta(max_length=200)] | None = None
    automatic: bool | None = None
    budget: Annotated[int, Meta(ge=0, le=1 << 53)] | None = None


@router.get("")
def relation_status(collection: Readable) -> RelationStatus:
    """The model, the tokens used and the chunks left."""
    return collection.relations.status()


@router.patch("")
def configure_relations(collection: Writable, settings: Json[RelationSettings]) -> RelationStatus:
    return collection.relations.configure(model=settings.model, automatic=settings.automatic, budget=settings.budget)


@router.get("/models")
def models(collection: Readable) -> list[str]:
    """The models that the LLM endpoint offers."""
    return collection.relations.models()


@router.post("/build", status_code=202)
def build_relations(collection: Writable) -> Job:
    """Sends the LLM the chunks that it has not seen."""
    return collection.relations.build(wait=False)
