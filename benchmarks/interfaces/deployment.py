"""One collection, `c`, in a scratch folder, and the way that cases are run on it."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Generic, TypeVar

import httpx2

from benchmarks.interfaces import inputs
from builder import Builder, Collection
from tests.servers import ONTOBUILD, environment

Case = TypeVar("Case")
Times = dict[str, list[float]]
"""The seconds of each call, by the case's label."""

_ROUND_NAMES = ["Zorvane", "Quillor", "Brenmark", "Taldrin", "Vexholm", "Ondrell"]
MAX_CALLS = len(_ROUND_NAMES)


@dataclass
class Cases(Generic[Case]):
    reads: Sequence[Case]
    """Each is called several times in a row."""
    writes: Sequence[Case] = ()
    """They are called in order, several rounds over, so one may undo or build on another."""
    once: Sequence[Case] = ()
    """They go over the whole collection."""

    def __iter__(self) -> Iterator[Case]:
        return iter([*self.reads, *self.writes, *self.once])


class Deployment:
    """In a case, `$x` stands for the attribute `x` of this."""

    count, cases = inputs.COUNT, json.dumps(inputs.CASES)
    question = "Where was the founder of the oldest record company in the United States born?"
    customers, korean = inputs.CASES[0]["question"], "대한민국의 수도는 어디인가?"

    def __init__(self, corpus: Path, folder: Path, llm_url: str, calls: int) -> None:
        self.corpus, self.folder, self._built = corpus, folder / "work", folder / "built"
        self._calls, self._round = calls, 0
        self.settings = {
            "database_url": f"sqlite:///{self.folder}/ontobuild.db",
            "embedding_model": os.environ.get("ONTOBUILD_EMBEDDING_MODEL", "none"),
            "llm_url": llm_url,
            "llm_model": "scripted",
        }

    @property
    def is_built(self) -> bool:
        return self._built.exists()

    @contextmanager
    def building(self) -> Iterator[None]:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        inputs.write_first(self.folder, self.corpus.read_bytes().count(b"\n"))
        yield
        shutil.rmtree(self._built, ignore_errors=True)
        self.folder.rename(self._built)

    @contextmanager
    def restored(self) -> Iterator[None]:
        """A copy of the collection as it was built, at the path that its source is known by."""
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self._built, self.folder)
        with self._opened() as it:
            it.builder.sweep()  # or a server would do, at its start, what has come due since
        os.sync()  # or the first commit would pay for writing the copy
        yield
        shutil.rmtree(self.folder)

    @contextmanager
    def serving(self) -> Iterator[httpx2.Client]:
        command, env = [ONTOBUILD, "serve", "--port", "0"], environment(**self.settings)
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                with httpx2.Client(base_url=url, timeout=600, trust_env=False) as client:
                    client.get("/health").raise_for_status()
                    yield client
            finally:
                server.terminate()

    def time(self, cases: Cases[Case], call: Callable[[Case], float]) -> Times:
        times: Times = {}
        for case in self._schedule(cases):
            times.setdefault(str(case), []).append(call(case))
        return times

    def _schedule(self, cases: Cases[Case]) -> Iterator[Case]:
        for case in cases.reads:
            yield from [case] * self._calls
        for number in range(self._calls if cases.writes else 0):
            self._round = number
            inputs.write_round(self.folder, self.new)
            yield from cases.writes
        yield from cases.once

    def fill(self, text: str) -> str:
        template = Template(text)
        return template.substitute({name: getattr(self, name) for name in template.get_identifiers()})

    @contextmanager
    def _opened(self) -> Iterator[Collection]:
        """Only for a moment: an open connection would spare a command SQLite's closing checkpoint."""
        with Builder(**self.settings) as builder:
            yield builder.collection("c", create=False)

    @cached_property
    def largest(self) -> str:
        """The largest class that is not a table of the shop."""
        with self._opened() as it:
            return next(top.id for top in it.explore.tree(depth=1).children if top.id not in ("order", "customer"))

    @cached_property
    def busiest(self) -> str:
        """The best-connected entity."""
        with self._opened() as it:
            entities = [node for node in it.explore.graph(limit=500).nodes if node.kind == "entity"]
        return max((node for node in entities if node.id.isalpha()), key=lambda node: node.connections).id

    @cached_property
    def document(self) -> str:
        with self._opened() as it:
            return it.documents(limit=1)[0].id

    @property
    def new(self) -> str:
        """The word in all of this round's names."""
        return _ROUND_NAMES[self._round]

    @property
    def budget(self) -> int:
        """Tokens for about ten more calls of the model in each round."""
        return 20_000 * (self._round + 1)

    @property
    def decision(self) -> int:
        with self._opened() as it:
            return it.decisions.history(limit=1)[0].id

    @property
    def job(self) -> int:
        with self._opened() as it:
            return it.jobs(limit=1)[0].id

    @property
    def example(self) -> str:
        with self._opened() as it:
            return it.agent.examples()[-1].id
