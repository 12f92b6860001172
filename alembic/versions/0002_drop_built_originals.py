"""Drop the originals of built documents, which nothing reads and which are not masked."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.drop_column("documents", "content")
