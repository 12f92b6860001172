"""Creating and migrating the tables."""

import importlib
import pkgutil
from pathlib import Path

from sqlalchemy import Connection, MetaData, inspect

from builder.errors import InputError
from builder.store.dialect import is_postgres
from builder.store.tables import metadata

REVISION = "0002"
"""The newest migration. Knowing it here spares every start-up the import of Alembic; a test keeps it true."""


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"builder.store.{module.name}")
    return metadata


def migrations() -> Path:
    package = Path(__file__).parent.parent
    installed = package / "_migrations"
    return installed if installed.is_dir() else package.parent / "alembic"


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def is_current(connection: Connection) -> bool:
    return _revision(connection) == REVISION


def migrate(connection: Connection) -> None:
    if is_postgres(connection):  # several workers may start at once
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('ontobuild migration'))")
    revision = _revision(connection)
    if revision is None:
        _create(connection)
    elif revision != REVISION:
        _upgrade(connection)


def _create(connection: Connection) -> None:
    tables = all_tables()
    if taken := set(inspect(connection).get_table_names()) & set(tables.tables):
        raise InputError(f"the database already has a table named {min(taken)!r} that is not ours: use an empty one")
    tables.create_all(connection, checkfirst=False)
    connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{REVISION}')")
    steady_plans(connection)


def steady_plans(connection: Connection) -> None:
    """Keeps PostgreSQL from gathering statistics on the columns that name a collection or a graph.

    A graph made since the last ANALYZE would look empty, and the planner would then scan it to find one key.
    """
    if is_postgres(connection):
        for table in all_tables().tables.values():
            for column in {"collection", "graph"} & set(table.c.keys()):
                connection.exec_driver_sql(f'ALTER TABLE "{table.name}" ALTER COLUMN {column} SET STATISTICS 0')


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations()).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise InputError(f"the database was made by a newer ontobuild, or by another program: {error}") from error
