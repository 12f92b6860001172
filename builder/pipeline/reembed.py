"""A change of embedding model: new vectors are made beside the old ones, which are served until one commit switches."""

from sqlalchemy import Connection

from builder.batches import batched
from builder.graph.writer import Writer, writing
from builder.pipeline import prepare
from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import collections, search_vectors
from builder.store.documents import Documents

BATCH_CHUNKS = 256
STEP_CHUNKS = 2048
"""Finding the chunks that lack a vector passes over all that have one, so a step takes several batches."""


def due(connection: Connection, settings: Settings) -> list[int]:
    return search_vectors.changing_model(connection)


def start(writer: Writer, model: str) -> None:
    """Aims at this model, in place of any unfinished change. No model, or the present one, needs no work."""
    collection = writer.collection
    if not model or model == collection.model:
        _switch(writer, model)
    elif model != collection.next_model:
        search_vectors.keep_only(writer.connection, collection.id, collection.model)
        collections.change(writer.connection, collection.id, next_model=model)


def cancel(connection: Connection, collection: int) -> None:
    if (record := collections.get(connection, collection)).next_model:
        search_vectors.keep_only(connection, collection, record.model)
        collections.change(connection, collection, next_model="")


def step(work: Work) -> Outcome:
    with work.database.read() as connection:
        collection = collections.get(connection, work.collection)
        if not (model := collection.next_model):
            return Outcome.DONE
        missing = search_vectors.lacking(connection, collection.id, model, STEP_CHUNKS)
        chunks = Documents(connection, collection.id).chunks(missing)
    work.advance("embed", total=collection.chunks)
    for batch in batched(missing, BATCH_CHUNKS):
        vectors = prepare.embed(work, model, {key: chunks[key].text for key in batch})
        with writing(work.database, collection.id) as writer:
            if writer.collection.next_model != model:
                return Outcome.MORE
            stored = Documents(writer.connection, collection.id)
            wanted = stored.chunks(vectors).keys() - stored.vectors(model, vectors).keys()
            stored.insert_vectors(model, {key: vectors[key] for key in wanted})
    if len(missing) == STEP_CHUNKS:
        return Outcome.MORE
    with writing(work.database, collection.id) as writer:
        # Builds went on meanwhile, with the old model.
        if writer.collection.next_model != model or search_vectors.lacking(writer.connection, collection.id, model, 1):
            return Outcome.MORE
        _switch(writer, model)
    return Outcome.DONE


def _switch(writer: Writer, model: str) -> None:
    search_vectors.keep_only(writer.connection, writer.collection.id, model)
    collections.change(writer.connection, writer.collection.id, model=model, next_model="")
    writer.change.everything = model != writer.collection.model
