"""The tables of documents, the graph and jobs. Optional features define theirs beside their SQL.

Column types are kept to what both drivers take as it is, because `Bulk` bypasses SQLAlchemy's conversions.
A table with a `collection` or a `graph` column is emptied when that collection or graph is deleted.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    or_,
    text,
    true,
)
from sqlalchemy.types import TypeEngine

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

Key = Text().with_variant(Text(collation="C"), "postgresql")
"""Text that sorts by code point in both databases, as Python's does."""
Serial = BigInteger().with_variant(Integer, "sqlite")


def required(name: str, kind: type[TypeEngine[Any]] | TypeEngine[Any], default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def matches(table: Table, text: str) -> ColumnElement[bool]:
    """Whether the name or the title of a document or an upload holds this text."""
    return or_(*(table.c[it].icontains(text, autoescape=True) for it in ("name", "title"))) if text else true()


collections = Table(
    "collections",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Key, nullable=False, unique=True),
    required("uid", Text),  # tells a collection from an earlier one of the same name, for caches and mirrors
    required("domain", Text),
    required("model", Text),  # empty when vectors are off
    required("next_model", Text, ""),  # the model that a change of model is filling in
    required("analyser", Integer),
    required("version", BigInteger, "0"),
    required("graph", BigInteger, "0"),  # the live one
    Column("shadow", BigInteger),  # the one that a rebuild is writing
    required("documents", BigInteger, "0"),
    required("chunks", BigInteger, "0"),
    sqlite_autoincrement=True,
)

# The queue, and the only table that an uploader writes. A row leaves it when it is built or superseded.
uploads = Table(
    "uploads",
    metadata,
    Column("id", Serial, primary_key=True),
    required("collection", BigInteger),
    required("name", Key),
    required("state", Text),  # pending, cancelled or failed
    required("attempts", Integer, "0"),
    required("claimed_until", Double, "0"),
    required("created", Double),
    required("size", BigInteger),
    required("digest", LargeBinary),
    required("error", Text),  # why it was refused on arrival
    required("fault", Text, ""),  # why the last attempt to build it failed
    required("format", Text),
    required("title", Text),
    required("origin", Text),
    required("content", LargeBinary),
    Index(None, "collection", "state", "id"),
    Index(None, "collection", "name"),
    sqlite_autoincrement=True,
)

documents = Table(
    "documents",
    metadata,
    required("collection", BigInteger),
    required("name", Key),
    required("revision", BigInteger),  # the id of the upload it came from
    required("updated", Double),
    required("digest", LargeBinary),
    required("format", Text),
    required("title", Text),
    required("origin", Text),
    required("warning", Text),
    required("layout", LargeBinary),  # its chunks, in order
    required("text", Text),  # masked. The original, which is not, goes with its upload
    PrimaryKeyConstraint("collection", "name"),
)

chunks = Table(
    "chunks",
    metadata,
    required("collection", BigInteger),
    required("id", BigInteger),  # a hash of the document's name and the text
    required("document", Key),
    required("analyser", Integer),
    required("text", Text),
    required("analysis", LargeBinary),
    PrimaryKeyConstraint("collection", "id"),
)

vectors = Table(
    "vectors",
    metadata,
    required("collection", BigInteger),
    required("chunk", BigInteger),
    required("model", Key),
    required("vector", LargeBinary),  # little-endian float16
    PrimaryKeyConstraint("collection", "chunk", "model"),
)

graphs = Table(
    "graphs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("owner", BigInteger, nullable=False, index=True),
    required("analyser", Integer),
    required("cursor", Key, ""),  # the last document that a rebuild has reached
    *(required(name, BigInteger, "0") for name in ("classes", "entities", "properties", "relations", "triples")),
    sqlite_autoincrement=True,
)

evidence = Table(
    "evidence",
    metadata,
    required("graph", BigInteger),
    required("unit", BigInteger),  # a chunk's id, or a hash that stands for a decision or a table's schema
    required("origin", Text),
    required("source", Key),
    required("payload", LargeBinary),
    PrimaryKeyConstraint("graph", "unit"),
)

# One row a name. The name that stands for its group of aliases carries the node: it has a kind and a label.
names = Table(
    "names",
    metadata,
    required("graph", BigInteger),
    required("id", Key),
    required("node", Key),  # empty when hidden, or named only by a decision
    required("kind", Text),
    required("label", Text),
    required("mentions", BigInteger),
    required("state", LargeBinary),
    PrimaryKeyConstraint("graph", "id"),
    sqlite_with_rowid=False,
)

# Links and claims are kept by name, not by node, so that a merge rewrites neither.
links = Table(
    "links",
    metadata,
    required("graph", BigInteger),
    required("name", Key),
    required("role", Integer),
    required("unit", BigInteger),
    PrimaryKeyConstraint("graph", "name", "role", "unit"),
    sqlite_with_rowid=False,
)

claims = Table(
    "claims",
    metadata,
    required("graph", BigInteger),
    *(required(name, Key) for name in ("subject", "kind", "predicate", "object")),
    required("unit", BigInteger),
    required("start", Integer),
    required("stop", Integer),
    required("rank", BigInteger),
    PrimaryKeyConstraint("graph", "subject", "kind", "predicate", "object", "unit"),
    # Each goes on to the rest of the key, so that whichever the planner takes to delete one claim, it is one probe.
    Index("ix_claims_object", "graph", "object", "subject", "predicate", "unit"),
    Index("ix_claims_predicate", "graph", "predicate", "subject", "object", "unit"),
    sqlite_with_rowid=False,
)

# The index on heads: which nodes could attach to a name, whether or not that name exists yet.
wishes = Table(
    "wishes",
    metadata,
    required("graph", BigInteger),
    required("parent", Key),
    required("child", Key),
    PrimaryKeyConstraint("graph", "parent", "child"),
    sqlite_with_rowid=False,
)

edges = Table(
    "edges",
    metadata,
    required("graph", BigInteger),
    *(required(name, Key) for name in ("subject", "kind", "predicate", "object")),
    required("weight", BigInteger),  # the edge exists while this is positive; a person's removal outweighs any text
    PrimaryKeyConstraint("graph", "subject", "kind", "predicate", "object"),
    Index(None, "graph", "object", "kind", "subject", "predicate", "weight"),
    sqlite_with_rowid=False,
)

changes = Table(
    "changes",
    metadata,
    required("collection", BigInteger),
    required("version", BigInteger),
    required("payload", LargeBinary),
    PrimaryKeyConstraint("collection", "version"),
)

OPEN = text("finished IS NULL")

jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("collection", BigInteger, ForeignKey("collections.id", ondelete="CASCADE"), nullable=False),
    required("kind", Text),
    required("state", Text, "queued"),
    required("requests", BigInteger, "1"),  # a job may end only if nobody asked for it again during its last step
    required("created", Double),
    Column("started", Double),
    Column("finished", Double),
    required("heartbeat", Double, "0"),
    required("woken", Double, "0"),
    required("holder", Text, ""),
    required("stages", Text, "{}"),
    required("counts", Text, "null"),
    required("error", Text, ""),
    Index("ix_jobs_open", "collection", "kind", unique=True, sqlite_where=OPEN, postgresql_where=OPEN),
    Index(None, "collection", "kind", "id"),
    sqlite_autoincrement=True,
)

sweeps = Table("sweeps", metadata, Column("id", Integer, primary_key=True, autoincrement=False), required("at", Double))
