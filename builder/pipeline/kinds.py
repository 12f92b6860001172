"""Every kind of job, in the order that the sweep starts them. Each has a module of the same name beside this one."""

import importlib
from typing import Protocol, cast

from sqlalchemy import Connection

from builder.pipeline.work import Outcome, Work
from builder.settings import Settings

KINDS = {
    # kind: the jobs that may have work once it ends
    "sync": ("build",),  # watched folders to uploads
    "build": ("mirror", "registry", "relations"),  # uploads to the graph: read, embed, analyse, derive
    "rebuild": ("prune", "mirror", "registry", "relations"),  # a new graph beside the live one
    "ingest": ("mirror", "registry"),  # database rows after the watermark
    "relations": ("mirror", "registry"),  # the optional LLM pass
    "reembed": ("build",),  # a change of embedding model
    "mirror": ("registry",),  # changes to the SPARQL server
    "registry": ("mirror",),  # the contract triples
    "prune": (),  # the graph that a rebuild replaced
}

SHARED = frozenset({"build"})
"""Kinds whose steps run on several workers at once. The others have one holder at a time."""

SLOW = frozenset({"relations"})
"""Kinds whose steps can wait minutes for a reply. They never take the last free worker."""


class JobModule(Protocol):
    """It may also define `cancel(connection, collection)`, to keep the sweep from starting the work again."""

    def due(self, connection: Connection, settings: Settings) -> list[int]:
        """The collections with such work, in a fixed number of queries and with no heavy import."""

    def step(self, work: Work) -> Outcome:
        """Does a few seconds of the work and commits it. Safe to repeat, and to kill at any point."""


def module(kind: str) -> JobModule:
    return cast(JobModule, importlib.import_module(f"builder.pipeline.{kind}"))
