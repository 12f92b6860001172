"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "changes",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "version", name=op.f("pk_changes")),
    )
    op.create_table(
        "chunks",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("document", KEY, nullable=False),
        sa.Column("analyser", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("analysis", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "id", name=op.f("pk_chunks")),
    )
    op.create_table(
        "claims",
        sa.Column("graph", sa.BigInteger(), nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("predicate", KEY, nullable=False),
        sa.Column("object", KEY, nullable=False),
        sa.Column("unit", sa.BigInteger(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("stop", sa.Integer(), nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("graph", "subject", "kind", "predicate", "object", "unit", name=op.f("pk_claims")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_claims_object", "claims", ["graph", "object", "subject", "predicate", "unit"], unique=False)
    op.create_index("ix_claims_predicate", "claims", ["graph", "predicate", "subject", "object", "unit"], unique=False)
    op.create_table(
        "collections",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("next_model", sa.Text(), server_default="", nullable=False),
        sa.Column("analyser", sa.Integer(), nullable=False),
        sa.Column("version", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("graph", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("shadow", sa.BigInteger(), nullable=True),
        sa.Column("documents", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("chunks", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_collections")),
        sa.UniqueConstraint("name", name=op.f("uq_collections_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "decisions",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("undone", sa.Double(), nullable=True),
        sa.Column("undone_by", sa.Text(), server_default="", nullable=False),
        sa.Column("lifted", sa.Integer(), server_default="0", nullable=False),
        sa.Column("topic", sa.BigInteger(), nullable=False),
        sa.Column("effect", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "id", name=op.f("pk_decisions")),
    )
    op.create_index(op.f("ix_decisions_collection_topic"), "decisions", ["collection", "topic"], unique=False)
    op.create_table(
        "documents",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("updated", sa.Double(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("warning", sa.Text(), nullable=False),
        sa.Column("layout", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "name", name=op.f("pk_documents")),
    )
    op.create_table(
        "edges",
        sa.Column("graph", sa.BigInteger(), nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("predicate", KEY, nullable=False),
        sa.Column("object", KEY, nullable=False),
        sa.Column("weight", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("graph", "subject", "kind", "predicate", "object", name=op.f("pk_edges")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_edges_graph_object_kind_subject_predicate_weight"),
        "edges",
        ["graph", "object", "kind", "subject", "predicate", "weight"],
        unique=False,
    )
    op.create_table(
        "evidence",
        sa.Column("graph", sa.BigInteger(), nullable=False),
        sa.Column("unit", sa.BigInteger(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("source", KEY, nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("graph", "unit", name=op.f("pk_evidence")),
    )
    op.create_table(
        "examples",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("saved", sa.Double(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "id", name=op.f("pk_examples")),
    )
    op.create_table(
        "folders",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("path", KEY, nullable=False),
        sa.Column("checked", sa.Double(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("stamps", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "path", name=op.f("pk_folders")),
    )
    op.create_table(
        "graphs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("analyser", sa.Integer(), nullable=False),
        sa.Column("cursor", KEY, server_default="", nullable=False),
        sa.Column("classes", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("entities", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("properties", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("relations", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("triples", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_graphs")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_graphs_owner"), "graphs", ["owner"], unique=False)
    op.create_table(
        "links",
        sa.Column("graph", sa.BigInteger(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("unit", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("graph", "name", "role", "unit", name=op.f("pk_links")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "llm_passes",
        sa.Column("collection", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("model", KEY, nullable=False),
        sa.Column("template", sa.Integer(), nullable=False),
        sa.Column("automatic", sa.Integer(), server_default="0", nullable=False),
        sa.Column("requested", sa.Integer(), server_default="0", nullable=False),
        sa.Column("paused", sa.Text(), server_default="", nullable=False),
        sa.Column("streak", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cursor", sa.BigInteger(), nullable=True),
        sa.Column("budget", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("prompt_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("completion_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("calls", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("collection", name=op.f("pk_llm_passes")),
    )
    op.create_table(
        "llm_replies",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("model", KEY, nullable=False),
        sa.Column("template", sa.Integer(), nullable=False),
        sa.Column("active", sa.Integer(), nullable=False),
        sa.Column("claims", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "digest", "model", "template", name=op.f("pk_llm_replies")),
    )
    op.create_table(
        "mirrors",
        sa.Column("collection", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("collection", name=op.f("pk_mirrors")),
    )
    op.create_table(
        "names",
        sa.Column("graph", sa.BigInteger(), nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("node", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("mentions", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("graph", "id", name=op.f("pk_names")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "registries",
        sa.Column("collection", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), server_default="", nullable=False),
        sa.Column("declared", sa.Text(), server_default="{}", nullable=False),
        sa.Column("triples", sa.Text(), server_default="", nullable=False),
        sa.PrimaryKeyConstraint("collection", name=op.f("pk_registries")),
    )
    op.create_table(
        "row_links",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("node", KEY, nullable=False),
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=False),
        sa.Column("other", KEY, nullable=False),
        sa.PrimaryKeyConstraint("collection", "node", "owner", "slot", "other", name=op.f("pk_row_links")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "source_rows",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("name", KEY, nullable=True),
        sa.Column("cells", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "id", name=op.f("pk_source_rows")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_source_rows_collection_name_id"),
        "source_rows",
        ["collection", "name", "id"],
        unique=False,
        sqlite_where=sa.text("name IS NOT NULL"),
        postgresql_where=sa.text("name IS NOT NULL"),
    )
    op.create_table(
        "source_tables",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("source", KEY, nullable=False),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("retired", sa.Integer(), server_default="0", nullable=False),
        sa.Column("progress", sa.LargeBinary(), nullable=False),
        sa.Column("tally", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_source_tables")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_source_tables_collection"), "source_tables", ["collection"], unique=False)
    op.create_table(
        "sources",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("mapping", sa.Text(), nullable=False),
        sa.Column("paused", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "name", name=op.f("pk_sources")),
    )
    op.create_table(
        "splits",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("document", KEY, nullable=False),
        sa.Column("decision", sa.BigInteger(), nullable=False),
        sa.Column("namesake", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "document", "decision", name=op.f("pk_splits")),
    )
    op.create_table(
        "sweeps",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sweeps")),
    )
    op.create_table(
        "tokens",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("writes", sa.Integer(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("revoked", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tokens")),
        sa.UniqueConstraint("digest", name=op.f("uq_tokens_digest")),
    )
    op.create_table(
        "uploads",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("claimed_until", sa.Double(), server_default="0", nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("fault", sa.Text(), server_default="", nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploads")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_uploads_collection_name"), "uploads", ["collection", "name"], unique=False)
    op.create_index(op.f("ix_uploads_collection_state_id"), "uploads", ["collection", "state", "id"], unique=False)
    op.create_table(
        "vectors",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("chunk", sa.BigInteger(), nullable=False),
        sa.Column("model", KEY, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "chunk", "model", name=op.f("pk_vectors")),
    )
    op.create_table(
        "wishes",
        sa.Column("graph", sa.BigInteger(), nullable=False),
        sa.Column("parent", KEY, nullable=False),
        sa.Column("child", KEY, nullable=False),
        sa.PrimaryKeyConstraint("graph", "parent", "child", name=op.f("pk_wishes")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "jobs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), server_default="queued", nullable=False),
        sa.Column("requests", sa.BigInteger(), server_default="1", nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("started", sa.Double(), nullable=True),
        sa.Column("finished", sa.Double(), nullable=True),
        sa.Column("heartbeat", sa.Double(), server_default="0", nullable=False),
        sa.Column("woken", sa.Double(), server_default="0", nullable=False),
        sa.Column("holder", sa.Text(), server_default="", nullable=False),
        sa.Column("stages", sa.Text(), server_default="{}", nullable=False),
        sa.Column("counts", sa.Text(), server_default="null", nullable=False),
        sa.Column("error", sa.Text(), server_default="", nullable=False),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.id"], name=op.f("fk_jobs_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_collection_kind_id"), "jobs", ["collection", "kind", "id"], unique=False)
    op.create_index(
        "ix_jobs_open",
        "jobs",
        ["collection", "kind"],
        unique=True,
        sqlite_where=sa.text("finished IS NULL"),
        postgresql_where=sa.text("finished IS NULL"),
    )
    op.create_table(
        "llm_unread",
        sa.Column("collection", sa.BigInteger(), nullable=False),
        sa.Column("chunk", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("retry_at", sa.Double(), server_default="0", nullable=False),
        sa.Column("error", sa.Text(), server_default="", nullable=False),
        sa.ForeignKeyConstraint(
            ["collection", "chunk"],
            ["chunks.collection", "chunks.id"],
            name=op.f("fk_llm_unread_collection"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("collection", "chunk", name=op.f("pk_llm_unread")),
    )
    op.create_index(
        op.f("ix_llm_unread_collection_attempts_chunk"), "llm_unread", ["collection", "attempts", "chunk"], unique=False
    )
    op.create_index(op.f("ix_llm_unread_collection_digest"), "llm_unread", ["collection", "digest"], unique=False)
