"""A collection: its documents, its jobs and its graph."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

from msgspec import Struct

from builder import documents
from builder.api.status import CollectionStatus, read_status
from builder.batches import batched
from builder.checks import check_choice, check_counts
from builder.documents import Upload
from builder.documents.folders import absolute
from builder.errors import InputError, NotFoundError, UnavailableError
from builder.graph.writer import writing
from builder.pipeline import control, intake, rebuild, sync
from builder.pipeline.intake import Receipt
from builder.pipeline.steps import request_due
from builder.store import collections, folders, jobs, uploads
from builder.store.collections import CollectionRecord
from builder.store.documents import Documents
from builder.store.jobs import Job
from builder.store.view import GraphView

if TYPE_CHECKING:
    from builder.api.agent import Agent
    from builder.api.builder import Builder
    from builder.api.decisions import Decisions
    from builder.api.explore import Explore
    from builder.api.registry import Registry
    from builder.api.relations import Relations
    from builder.api.search import Search
    from builder.api.sources import Sources
    from builder.rdf.export import Format

_LONG_JOB_SECONDS = 2

DocumentState = Literal["live", "pending", "cancelled", "failed"]


class Document(Struct, frozen=True):
    id: str
    state: DocumentState
    updated: float
    origin: str
    title: str = ""
    chunks: int = 0
    problem: str = ""
    """Why it failed; or, for a live one, what could not be read of it or of its replacement."""


def checked_domain(domain: str) -> str:
    domain = " ".join(documents.clean(domain).split())
    if not 0 < len(domain) <= 100 or not domain.isprintable():
        raise InputError("a domain name has 1 to 100 printable characters")
    return domain


class Collection:
    """Made by `Builder.collection`. Methods that change it wait for the build unless told `wait=False`."""

    def __init__(self, builder: "Builder", record: CollectionRecord) -> None:
        self.builder, self.database, self.settings = builder, builder.database, builder.settings
        self.id, self.name, self.uid = record.id, record.name, record.uid
        self.cache = builder.database.cache / record.uid
        self.search_cache = self.cache / "search"

    def add(self, *paths: str | os.PathLike[str], wait: bool = True) -> Receipt:
        """Adds or replaces the documents in these files and folders."""
        return self.upload(documents.collect([Path(path) for path in paths]), wait=wait)

    def add_text(self, id: str, text: str, *, title: str = "", wait: bool = True) -> Receipt:
        return self.upload([documents.from_text(id, text, title)], wait=wait)

    def upload(self, arrivals: Iterable[Upload], *, replace: bool = True, wait: bool = True) -> Receipt:
        """Adds or replaces documents that are in memory; see `builder.documents.unpack` and `from_text`."""
        receipt = Receipt()
        intake.submit(self.database, self.id, arrivals, receipt, None if replace else lambda _: True)
        return self._build(receipt, wait)

    def sync(self, folder: str | os.PathLike[str], *, watch: bool = False, wait: bool = True) -> Receipt:
        """Adds a folder's documents and removes those that have left it. With `watch`, every sweep does so too."""
        if not (path := absolute(Path(folder))).is_dir():
            raise InputError(f"{path} is not a folder")
        if watch:
            with self.database.write() as connection:
                collections.lease(connection, self.id)
                folders.watch(connection, self.id, str(path))
        return self._build(sync.sync(self.database, self.id, path), wait)

    def unwatch(self, folder: str | os.PathLike[str]) -> None:
        """Stops watching a folder. Its documents stay."""
        with self.database.write() as connection:
            if not folders.unwatch(connection, self.id, str(absolute(Path(folder)))):
                raise NotFoundError(f"{self.name} does not watch {folder}")

    def _build(self, receipt: Receipt, wait: bool) -> Receipt:
        if receipt.job is not None:
            self.run(receipt.job, wait=wait)
        if wait:
            with self.database.read() as connection:
                for names in batched(receipt.queued, 10_000):
                    left = uploads.waiting(connection, self.id, names)
                    receipt.failed |= {upload.name: upload.fault for upload in left if upload.state == "failed"}
                    receipt.incomplete |= Documents(connection, self.id).warnings(names)
            receipt.replaced = {name: was for name, was in receipt.replaced.items() if name not in receipt.failed}
        return receipt

    def remove(self, *ids: str, wait: bool = True) -> Receipt:
        """Removes documents. If any id is unknown, none is removed."""
        names = list(dict.fromkeys(map(documents.clean, ids)))
        with self.database.read() as connection:
            known = {upload.name for upload in uploads.waiting(connection, self.id, names)}
            known.update(Documents(connection, self.id).named(names))
        if unknown := [name for name in names if name not in known]:
            raise NotFoundError(f"{self.name} has no document {unknown[0]!r}; nothing was removed")
        return self.upload(map(intake.removal, names), wait=wait)

    def show(self, id: str) -> str:
        """A document's stored text."""
        name = documents.clean(id)
        with self.database.read() as connection:
            if (text := Documents(connection, self.id).text(name)) is not None:
                return text
            for upload in reversed(uploads.waiting(connection, self.id, [name])):
                raise NotFoundError(f"{name!r} has no stored text: {upload.fault or 'it is ' + upload.state}")
        raise NotFoundError(f"{self.name} has no document {name!r}")

    def documents(
        self, state: DocumentState = "live", *, matching: str = "", after: str = "", limit: int | None = None
    ) -> list[Document]:
        """Documents in one state whose id or title holds `matching`, by id. The next page is `after` the last id."""
        check_choice(state, DocumentState, "a document's state")
        check_counts(limit=limit)
        after, matching = documents.clean(after), documents.clean(matching)
        with self.database.read() as connection:
            if state != "live":
                queued = uploads.listing(connection, self.id, state, after, limit, matching)
                return [Document(it.name, state, it.created, it.origin, problem=it.fault) for it in queued]
            page = Documents(connection, self.id).page(after, limit, matching)
            queued = uploads.waiting(connection, self.id, [document.name for document in page])
        flags = {it.name: f"its replacement failed: {it.fault}" for it in queued if it.state == "failed"}
        return [
            Document(it.name, state, it.updated, it.origin, it.title, len(it.layout), flags.get(it.name, it.warning))
            for it in page
        ]

    def build(self, *, retry: bool = False, wait: bool = True) -> Job:
        """Builds what is pending or was cancelled; with `retry`, also what was set aside."""
        with self.database.write() as connection:
            collections.lease(connection, self.id)
            uploads.resume(connection, self.id, "cancelled", *(["failed"] if retry else []))
            abandoned = rebuild.was_abandoned(connection, self.id)
            job = jobs.request(connection, self.id, "build")
        built = self.run(job, wait=wait)
        return self.rebuild(wait=wait) if abandoned and built.state != "cancelled" else built

    def rebuild(self, *, wait: bool = True) -> Job:
        """Derives the whole graph again. The old one stays readable, and current, until the new one replaces it."""
        with self.database.write() as connection:
            rebuild.start(connection, self.id)
            job = jobs.request(connection, self.id, "rebuild")
        return self.run(job, wait=wait)

    def cancel(self) -> list[Job]:
        """Stops the open jobs within a batch and keeps what was committed. `build` resumes."""
        return control.cancel(self.database, self.id)

    def set_domain(self, domain: str, *, wait: bool = True) -> None:
        """Retitles the ontology. Every IRI changes with it; node ids do not."""
        with writing(self.database, self.id) as writer:
            if (domain := checked_domain(domain)) != writer.collection.domain:
                collections.change(writer.connection, self.id, domain=domain)
                writer.change.everything = True
        self.follow_up(wait=wait)

    def status(self) -> CollectionStatus:
        return read_status(self.builder, self.id).collections[0]

    def jobs(self, *, before: int | None = None, limit: int = 50) -> list[Job]:
        """The job history, newest first."""
        check_counts(before=before, limit=limit)
        with self.database.read() as connection:
            return jobs.history(connection, self.id, before, limit)

    def job(self, id: int) -> Job:
        check_counts(id=id)
        with self.view() as view:
            if (job := jobs.get(view.connection, id)).collection != self.id:
                raise NotFoundError(f"no job {id}")
        return job

    def export(self, format: "Format", out: BinaryIO) -> None:
        """Writes one snapshot of the graph as jsonl, owl, turtle or ntriples."""
        from builder.rdf.export import Format, export

        check_choice(format, Format, "the format")
        with self.view() as view:
            export(view, format, out)

    @contextmanager
    def view(self) -> Iterator[GraphView]:
        """One snapshot of the graph, which no build blocks or changes."""
        with self.database.read() as connection:
            yield GraphView(connection, collections.get(connection, self.id))

    def run(self, job: int, *, wait: bool) -> Job:
        """Starts a job that has been requested. Raises if it was waited for and failed."""
        self.builder.runner.run([job], wait=wait)
        ended = self.job(job)
        if wait and ended.state == "failed":
            raise UnavailableError(f"the {ended.kind} job failed: {ended.error}")
        if wait and ended.finished and ended.finished - ended.created > _LONG_JOB_SECONDS:  # it changed much
            self.refresh_search()
        return ended

    def refresh_search(self) -> None:
        """If this machine searches the collection, does now what its next search would otherwise wait for."""
        if self.search_cache.exists():
            self.search.index.refresh()

    def follow_up(self, *, wait: bool) -> None:
        """Starts the mirror and the registry sync, after a change that no job made."""
        following = request_due(self.database, self.settings, ("mirror", "registry"), self.id)
        # With a broker they are the workers' concern: the change itself is done.
        self.builder.runner.run(following, wait=wait and not self.settings.broker_url)

    @cached_property
    def search(self) -> "Search":
        """Call it with a question."""
        from builder.api.search import Search

        return Search(self)

    @cached_property
    def explore(self) -> "Explore":
        """The class tree, nodes and their neighbours."""
        from builder.api.explore import Explore

        return Explore(self)

    @cached_property
    def decisions(self) -> "Decisions":
        """People's corrections, and glossaries."""
        from builder.api.decisions import Decisions

        return Decisions(self)

    @cached_property
    def relations(self) -> "Relations":
        """The optional LLM pass."""
        from builder.api.relations import Relations

        return Relations(self)

    @cached_property
    def sources(self) -> "Sources":
        """Source databases."""
        from builder.api.sources import Sources

        return Sources(self)

    @cached_property
    def registry(self) -> "Registry":
        """The contract, and metrics."""
        from builder.api.registry import Registry

        return Registry(self)

    @cached_property
    def agent(self) -> "Agent":
        """Ontology slices, SPARQL, `ask` and `eval`."""
        from builder.api.agent import Agent

        return Agent(self)
