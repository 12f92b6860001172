"""Writes the contract as triples, when they differ from those stored."""

from hashlib import sha256

from sqlalchemy import Connection

from builder.pipeline.work import Outcome, Work
from builder.settings import Settings
from builder.store import collections, registry
from builder.store.view import GraphView


def due(connection: Connection, settings: Settings) -> list[int]:
    return registry.to_sync(connection)


def step(work: Work) -> Outcome:
    from builder.registry.contract import Contract
    from builder.registry.emit import ntriples

    with work.stage("registry"), work.database.write() as connection:
        collection = collections.lease(connection, work.collection)
        text = ntriples(Contract(GraphView(connection, collection)))
        digest = sha256(text.encode()).hexdigest() if text else ""
        changed = {} if digest == registry.digest(connection, collection.id) else {"digest": digest, "triples": text}
        registry.synced(connection, collection.id, collection.version, **changed)
    work.advance("registry", text.count("\n") if changed else 0)
    return Outcome.DONE
