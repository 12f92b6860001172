"""A deployment: its database, its collections and its sweep."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from builder import language
from builder.api.collection import Collection, checked_domain
from builder.api.status import Status, read_status
from builder.checks import checked_name
from builder.errors import BuilderError, InputError, NotFoundError
from builder.pipeline import control
from builder.pipeline.runner import Runner
from builder.settings import Settings, pinned_model
from builder.store import collections
from builder.store.collections import CollectionRecord
from builder.store.database import Database
from builder.store.jobs import Job


class Builder:
    """Opens the database that the settings name. Keywords override `ONTOBUILD_*`: `Builder(database_url=...)`."""

    def __init__(self, **settings: str) -> None:
        if unknown := settings.keys() - set(Settings.__struct_fields__):
            raise InputError(f"there is no setting named {min(unknown)}")
        self.settings = Settings.from_environment(**settings)
        self.database = Database(self.settings)
        self.runner = Runner(self.database, self.settings)
        self._opened: dict[str, Collection] = {}

    def __enter__(self) -> "Builder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.runner.close()
        self.database.close()

    def collection(self, name: str, *, create: bool = True, domain: str | None = None) -> Collection:
        """The collection of this name. `domain`, by default the name, titles a new one's ontology and forms IRIs."""
        name = checked_name(name, "a collection")
        with self.database.read() as connection:
            record = collections.find(connection, name)
        if record is None and create:
            model = pinned_model(self.settings.embedding_model)
            with self.database.write() as connection:
                collections.create(connection, name, checked_domain(domain or name), model, language.VERSION)
                record = collections.find(connection, name)
        if record is None:
            raise NotFoundError(f"no collection is named {name!r}; `ontobuild collections` lists them")
        return self._open(record)

    @contextmanager
    def adding_to(self, name: str, *, domain: str | None = None) -> Iterator[Collection]:
        """`collection`, for a block that adds to it. A new one is not kept if the block fails and stored nothing."""
        with self.database.read() as connection:
            is_new = collections.find(connection, checked_name(name, "a collection")) is None
        collection = self.collection(name, domain=domain)
        try:
            yield collection
        except BuilderError:
            if is_new:
                with suppress(BuilderError), self.database.write() as connection:
                    collections.drop_if_unused(connection, collection.id)
            raise

    def collections(self) -> list[Collection]:
        with self.database.read() as connection:
            return [self._open(record) for record in collections.every(connection)]

    def delete_collection(self, name: str) -> None:
        """Deletes a collection with its documents, graph, decisions and history. It cannot be undone."""
        from builder.api.sources import clean_up

        collection = self.collection(name, create=False)
        with self.database.write() as connection:
            collections.drop(connection, collection.id)
        self._opened.pop(collection.uid, None)
        shutil.rmtree(collection.cache, ignore_errors=True)
        clean_up(collection)

    def sweep(self, *, wait: bool = True) -> list[Job]:
        """Starts all work that is missed, abandoned or scheduled, and returns those jobs."""
        found = control.sweep(self.database, self.settings)
        self.runner.run(found, wait=wait)
        return [job for id in found if (job := self.runner.job(id))]

    def status(self, name: str | None = None) -> Status:
        """The state of one collection, or of all."""
        return read_status(self, None if name is None else self.collection(name, create=False).id)

    def _open(self, record: CollectionRecord) -> Collection:
        # One object a collection, so that its warm search index is shared.
        return self._opened.get(record.uid) or self._opened.setdefault(record.uid, Collection(self, record))
