"""Runs migrations on the connection that `builder` hands over, or on the database that the settings name."""

from alembic import context
from sqlalchemy import Connection

from builder.settings import Settings
from builder.store import schema
from builder.store.database import connect


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=schema.all_tables())
    with context.begin_transaction():
        context.run_migrations()
    schema.steady_plans(connection)


if handed := context.config.attributes.get("connection"):
    run(handed)
else:
    with connect(Settings.from_environment().database_url).begin() as opened:
        run(opened)
