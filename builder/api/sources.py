"""A collection's source databases."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from builder.checks import checked_name
from builder.documents import clean
from builder.errors import InputError, NotFoundError
from builder.graph.writer import writing
from builder.sources import address, catalogue
from builder.sources.address import Address, SourceError
from builder.sources.choosing import choose
from builder.sources.mapping import Mapping
from builder.sources.planning import check_templates, make_plans
from builder.sources.session import Session
from builder.sources.toml_files import listed, parse_toml, read_file
from builder.store import collections, jobs, sources
from builder.store.jobs import Job
from builder.store.plans import Plan
from builder.store.sources import SourceRecord, SourceTable

if TYPE_CHECKING:
    from builder.api.collection import Collection

MappingFile = str | os.PathLike[str] | None


class TableInfo(Struct):
    name: str
    becomes: str
    """The class of its rows or, for a join table, the property of its edges."""
    join: bool
    key: list[str]
    template: str
    label: list[str]
    watermark_column: str | None
    links: dict[str, str]
    """Each property, with the class that it leads to."""
    left_out: dict[str, str] = {}
    """Columns, each with the reason. Known only when the source is added or changed."""
    rows: int = 0
    watermark: str | None = None
    as_of: float | None = None
    """When its last finished read began."""
    reconciled: float | None = None
    error: str = ""


class SourceInfo(Struct):
    name: str
    url: str
    password: str
    """Where the password is, never what it is: `env:NAME` or `file:PATH`."""
    paused: bool
    tables: list[TableInfo]
    errors: list[str] = []
    skipped: dict[str, str] = {}
    """Tables, each with the reason. Known only when the source is added or changed."""


class Sources:
    def __init__(self, collection: "Collection") -> None:
        self._collection, self._database, self._id = collection, collection.database, collection.id

    def add(
        self,
        name: str,
        url: str,
        *,
        mapping: MappingFile = None,
        password_env: str = "",
        password_file: str = "",
        dry_run: bool = False,
    ) -> SourceInfo:
        """Declares a database and returns what was chosen for its tables. `ingest` then reads it."""
        name, place = checked_name(name, "a source"), address.parse(url, password_env, password_file)
        known = self._records().get(name)
        if known and known.url != place.url:
            raise InputError(f"a source is already named {name!r}; `ontobuild source change` gives it another URL")
        if known:
            return self.change(
                name, url, mapping=mapping, password_env=password_env, password_file=password_file, dry_run=dry_run
            )
        return self._declare(SourceRecord(name, "", mapping=_text(mapping)), place, dry_run)

    def change(
        self,
        name: str,
        url: str = "",
        *,
        mapping: MappingFile = None,
        password_env: str = "",
        password_file: str = "",
        dry_run: bool = False,
    ) -> SourceInfo:
        """Reflects the source again, which accepts changes to its tables. What is not given stays as it was."""
        source = self._record(name)
        place = address.parse(url or source.url, password_env, password_file)
        if not (place.secret or place.typed) and place.url == source.url:
            place = Address.of(source)
        return self._declare(source if mapping is None else replace(source, mapping=_text(mapping)), place, dry_run)

    def all(self) -> list[SourceInfo]:
        with self._database.read() as connection:
            records, tables = sources.every(connection, self._id), sources.tables(connection, self._id).values()
        found = []
        for it in records.values():
            its = [table for table in tables if table.source == it.name and not table.retired]
            found.append(SourceInfo(it.name, it.url, it.secret, it.paused, [*map(_state, its)], sources.errors(its)))
        return found

    def pause(self, name: str, paused: bool = True) -> None:
        """A paused source keeps its rows, and is not read."""
        with self._database.write() as connection:
            collections.lease(connection, self._id)
            sources.save(
                connection, self._id, replace(_named(sources.every(connection, self._id), name), paused=paused)
            )

    def remove(self, name: str, *, wait: bool = True) -> Job:
        """Removes a source and its rows. Metrics go on expecting it until it is retired from the registry."""
        with writing(self._database, self._id) as writer:
            source = _named(sources.every(writer.connection, self._id), name)
            sources.remove(writer.connection, self._id, source.name)
            catalogue.adopt(writer, source.name, [])
            job = jobs.request(writer.connection, self._id, "ingest")
        address.forget(source.secret, self._collection.uid)
        # Another source's trouble, which fails the job, is no failure of the removal.
        self._collection.builder.runner.run([job], wait=wait)
        return self._collection.job(job)

    def ingest(self, *, reset_watermark: bool = False, allow_deletes: bool = False, wait: bool = True) -> Job:
        """Reads what is new in every source that is not paused. If one fails, the others are still read.

        `reset_watermark` reads every row again, and `allow_deletes` confirms that an emptied table really is.
        """
        with self._database.write() as connection:
            collections.lease(connection, self._id)
            if not (known := sources.every(connection, self._id)):
                raise NotFoundError(f"{self._collection.name} has no source; `ontobuild source add` declares one")
            for table in sources.tables(connection, self._id).values():
                unmarked = table.plan.watermark is None and table.progress.scan is None
                again = (reset_watermark or allow_deletes or unmarked) and not table.retired
                if (again and not known[table.source].paused) or (table.retired and allow_deletes):
                    catalogue.reset(connection, table, allow_deletes=allow_deletes)
            job = jobs.request(connection, self._id, "ingest")
        return self._collection.run(job, wait=wait)

    def _declare(self, source: SourceRecord, place: Address, dry_run: bool) -> SourceInfo:
        with self._database.read() as connection:
            live = [table for table in sources.tables(connection, self._id).values() if not table.retired]
            was = sources.every(connection, self._id).get(source.name, SourceRecord("", ""))
        plans, info = survey(source, place, live, listed(parse_toml(was.mapping, Mapping, "mapping").skip))
        if dry_run:
            return info
        with writing(self._database, self._id) as writer:
            now = sources.tables(writer.connection, self._id).values()
            check_templates(plans, [it.plan for it in now if it.source != source.name and not it.retired])
            for table in now:
                if table.source == source.name and place.url != source.url:  # the watermark was another database's
                    catalogue.reset(writer.connection, table)
            catalogue.adopt(writer, source.name, plans)
            place = address.keep(place, self._collection.uid)
            sources.save(writer.connection, self._id, replace(source, url=place.url, secret=place.secret))
        if source.secret != place.secret:
            address.forget(source.secret, self._collection.uid)
        self._collection.follow_up(wait=True)
        return replace(info, password=place.secret)

    def _records(self) -> dict[str, SourceRecord]:
        with self._database.read() as connection:
            return sources.every(connection, self._id)

    def _record(self, name: str) -> SourceRecord:
        return _named(self._records(), name)


def clean_up(deleted: "Collection") -> None:
    """Removes what a deleted collection leaves outside our database: password files, and its graphs on the mirror."""
    shutil.rmtree(address.secrets_folder(deleted.uid), ignore_errors=True)
    if deleted.settings.mirror_url:
        from builder.rdf.mirror import erase

        erase(deleted.settings, deleted.name)


def preview(
    name: str, url: str, *, mapping: MappingFile = None, password_env: str = "", password_file: str = ""
) -> SourceInfo:
    """What `add` would choose in a collection that does not exist yet."""
    source = SourceRecord(checked_name(name, "a source"), "", mapping=_text(mapping))
    return survey(source, address.parse(url, password_env, password_file), [])[1]


def survey(
    source: SourceRecord, place: Address, live: list[SourceTable], left: Iterable[str] = ()
) -> tuple[list[Plan], SourceInfo]:
    """`live` are the collection's tables, and `left` those that the source's last mapping skipped."""
    mapping = parse_toml(source.mapping, Mapping, "mapping")
    before = {clean(table.plan.name) for table in live if table.source == source.name}
    try:
        with Session(place) as session:
            choices, skipped = choose(session, source.name, mapping, {*before, *left})
    except SourceError as error:
        raise SourceError(error.fault, f"{source.name} ({place.url}): {error.fault}: {error}") from None
    plans = make_plans(choices, [table.plan for table in live if table.source != source.name])
    for name in before - {clean(plan.name) for plan in plans}:
        if mapping.wants(name):
            raise InputError(
                f"the table {name} was read before, but now {skipped.get(name, 'the source does not show it')}. "
                "To delete its rows, name it under `skip` in the mapping"
            )
    left_out = {choice.shape.name: choice.left_out for choice in choices}
    tables = [replace(_chosen(plan), left_out=left_out[plan.name]) for plan in plans]
    return plans, SourceInfo(source.name, place.url, place.secret, source.paused, tables, skipped=skipped)


def _named(known: dict[str, SourceRecord], name: str) -> SourceRecord:
    if (name := checked_name(name, "a source")) not in known:
        raise NotFoundError(f"no source is named {name!r}; `ontobuild source list` shows them")
    return known[name]


def _text(mapping: MappingFile) -> str:
    return "" if mapping is None else read_file(Path(mapping))


def _chosen(plan: Plan) -> TableInfo:
    names = [column.name for column in plan.columns]
    return TableInfo(
        plan.name,
        plan.concept.spelling,
        plan.join,
        plan.key_columns,
        plan.key.text,
        [names[place] for place in plan.label],
        None if plan.watermark is None else names[plan.watermark],
        {link.property.spelling: link.target.spelling for link in plan.links},
    )


def _state(table: SourceTable) -> TableInfo:
    info, progress = _chosen(table.plan), table.progress
    info.rows, info.reconciled, info.error = table.tally.rows, progress.reconciled or None, progress.error
    if mark := progress.mark:
        info.as_of, info.watermark = mark.at, table.plan.watermark_text(mark.top)
    return info
