"""The migrations and the table definitions agree."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from builder import Builder, InputError, UnavailableError
from builder.store import schema
from builder.store.database import connect
from tests.graphs import add, export
from tests.servers import free_port
from tests.texts import corpus


def test_the_known_revision_is_the_newest():
    assert ScriptDirectory(str(schema.migrations())).get_current_head() == schema.REVISION


def shape(connection):
    """What Alembic's comparison leaves out."""
    tables = sqlalchemy.inspect(connection)
    return {
        name: (
            [(column["name"], repr(column["type"]), column["default"]) for column in tables.get_columns(name)],
            tables.get_pk_constraint(name)["constrained_columns"],
            tables.get_table_options(name) if connection.dialect.name == "sqlite" else None,
        )
        for name in schema.all_tables().tables
    }


def test_the_migrations_make_the_tables_that_a_new_database_gets(database_url, tmp_path, postgres):
    subprocess.run(
        [Path(sys.executable).with_name("alembic"), "upgrade", "head"], cwd=schema.migrations().parent, check=True
    )
    other = postgres.new_database() if database_url.startswith("postgresql") else f"sqlite:///{tmp_path}/new.db"
    with Builder() as migrated, Builder(database_url=other) as new:
        with migrated.database.read() as ours, new.database.read() as theirs:
            assert compare_metadata(MigrationContext.configure(ours), schema.all_tables()) == []
            assert shape(ours) == shape(theirs)
        assert add(migrated.collection("c"), corpus(2)).failed == {}


def test_first_use_upgrades_an_older_database_and_keeps_its_data(collection, tmp_path, monkeypatch):
    add(collection, corpus(2))
    scripts = shutil.copytree(schema.migrations(), tmp_path / "100% migrations")
    (scripts / "versions" / "next.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'next', '{schema.REVISION}'\n"
        "def upgrade(): op.execute(\"UPDATE collections SET domain = 'upgraded'\")\n"
    )
    monkeypatch.setattr(schema, "migrations", lambda: scripts)
    monkeypatch.setattr(schema, "REVISION", "next")
    before = export(collection)
    with Builder() as upgraded:
        assert (upgraded.collection("test").status().domain, export(upgraded.collection("test"))) == (
            "upgraded",
            before,
        )


def test_a_database_from_a_newer_release_is_refused(builder):
    with builder.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer ontobuild"):
        Builder()


def test_another_programs_tables_are_left_alone(database_url):
    engine = connect(database_url)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE documents (body text)")
    engine.dispose()
    with pytest.raises(InputError, match="'documents' that is not ours"):
        Builder()


def test_an_unreachable_database_is_named_without_its_password():
    with pytest.raises(UnavailableError, match="cannot be used") as raised:
        Builder(database_url=f"postgresql://me:s3cret@127.0.0.1:{free_port()}/graph")
    assert "s3cret" not in str(raised.value)


def test_a_file_that_is_no_database_is_left_alone(cli):
    file = Path(os.environ["ONTOBUILD_DATABASE_URL"].removeprefix("sqlite:///"))
    file.write_text("my notes " * 100)
    assert "not a database" in cli("status", status=1).stderr
    assert file.read_text() == "my notes " * 100


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("DATABASE", "postgresql://me:s3@cret@127.0.0.1:{port}/graph"),
        ("DATABASE", "postgresql://me:s3@127.0.0.1:{port}/cret@127.0.0.1/graph"),
        ("DATABASE", "postgresql://me:s3cret@127.0.0.1:{port}/graph?ssl=true"),
        ("BROKER", "redis://:cret/s3@127.0.0.1:{port}/0"),
        ("BROKER", "redis://:s3cret@127.0.0.1:{port}/first"),
        ("BROKER", "reddis://:s3cret@127.0.0.1:{port}/0"),
        ("BROKER", "127.0.0.1:{port}"),
    ],
)
def test_a_mistyped_url_is_refused_by_name_without_its_password(cli, monkeypatch, setting, url):
    monkeypatch.setenv(f"ONTOBUILD_{setting}_URL", url.format(port=free_port()))
    message = cli("status", status=1).stderr
    assert f"ONTOBUILD_{setting}_URL" in message
    assert "cret" not in message
