"""A killed embedded process, a full disk, and backups."""

import json
import resource
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest

from builder import Builder, UnavailableError
from tests.graphs import add, export, fresh
from tests.servers import IMPATIENT, ONTOBUILD, environment, until
from tests.texts import corpus


@pytest.fixture
def large(tmp_path):
    texts = corpus(8000)
    (file := tmp_path / "large.jsonl").write_text("\n".join(json.dumps({"id": k, "text": v}) for k, v in texts.items()))
    return file, texts


def test_a_killed_embedded_build_resumes(builder, large, database_url):
    (file, texts), collection = large, builder.collection("c")
    for _ in range(2):
        built = collection.status().documents
        with subprocess.Popen([*IMPATIENT, "add", "c", file], env=environment(database_url=database_url)) as adding:
            until(lambda built=built: collection.status().documents > built or adding.poll() is not None)
            adding.kill()
        assert built or collection.status().uploads.pending
    assert collection.add(file).failed == {}
    assert export(collection) == export(fresh(builder, texts))


def test_a_full_disk_is_an_error_that_loses_nothing(large):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9 << 20, 9 << 20))

    file, texts = large
    subprocess.run([ONTOBUILD, "add", "c", file, "--detach"], check=True)
    full = subprocess.run([*IMPATIENT, "build", "c"], preexec_fn=little_room, capture_output=True, text=True)
    assert (full.returncode, "cannot be used" in full.stderr, "Traceback" in full.stderr) == (1, True, False)
    with Builder() as builder:
        builder.sweep()
        assert export(builder.collection("c")) == export(fresh(builder, texts))


def test_postgresql_out_of_space_blames_no_document_however_long_it_lasts(postgres):
    url, texts = postgres.new_database(), corpus(20)
    Builder(database_url=url).close()
    with psycopg.connect(url) as connection:
        file = postgres.folder / "data" / connection.execute("SELECT pg_relation_filepath('edges')").fetchone()[0]
    empty = file.rename(file.with_name("empty"))
    file.symlink_to("/dev/full")  # every write to this table now meets the kernel's own ENOSPC
    try:
        with Builder(database_url=url) as builder:
            with pytest.raises(UnavailableError, match="No space left"):
                add(builder.collection("c"), texts)
            assert [job.state for _ in range(10) for job in builder.sweep()] == ["failed"] * 10
            assert builder.status().collections[0].uploads.pending == len(texts)
    finally:
        empty.replace(file)
    with Builder(database_url=url) as builder:
        builder.sweep()
        assert export(builder.collection("c")) == export(fresh(builder, texts))


def test_a_restored_backup_is_whole_and_no_index_remembers_the_future(database_url, postgres, tmp_path):
    backup, on_postgres = tmp_path / "backup", database_url.startswith("postgresql")

    def copy(source, target):
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)

    def found(collection):
        return {passage.document for passage in collection.search("Northwind Thermal", evidence=9).evidence}

    with Builder() as builder:
        collection, file = builder.collection("c"), builder.database.engine.url.database
        add(collection, {"kept": "Northwind Thermal makes heat pumps."})
        before = export(collection)
        if on_postgres:
            subprocess.run([postgres.bin / "pg_dump", "--format=custom", "--file", backup, database_url], check=True)
        else:
            copy(file, backup)
        add(collection, {"lost": "Northwind Thermal makes valves."})
        assert found(collection) == {"kept", "lost"}
    if on_postgres:
        subprocess.run([postgres.bin / "pg_restore", "--clean", "--dbname", database_url, backup], check=True)
    else:
        copy(backup, file)
    with Builder() as builder:
        collection = builder.collection("c")
        assert export(collection) == before
        add(collection, {"other": "Northwind Thermal makes fuel cells."})  # the same version number as "lost" had
        assert found(collection) == {"kept", "other"}
