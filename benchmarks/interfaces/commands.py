"""Commands, each as a whole process."""

import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, redirect_stdout
from functools import partial

import click

from benchmarks.harness import seconds
from benchmarks.interfaces.deployment import Cases, Deployment, Times
from builder.cli import main
from tests.servers import ONTOBUILD, Redis, Worker, environment

# The last three make the indexes in the cache folder, which every later case then finds.
BUILD = Cases(
    reads=[],
    once=[
        "add c $corpus",
        "source add c shop sqlite:///shop.db",
        "ingest c",
        "registry load c contract.toml",
        "glossary c terms.txt",
        "search c $question",
        "ontology c $customers",
        "sparql c $count",
    ],
)

CASES = Cases(
    reads=[
        "--help",
        "status",
        "collections",
        "migrate",
        "sweep",
        "documents c",
        "show c $document",
        "tree c",
        "quality c",
        "decisions c",
        "search c $question",
        "search c $korean",
        "search c 'orders with a price over 99'",
        "search c $question --synthesis",
        "model c",
        "domain c",
        "source list c",
        "registry show c",
        "registry export c",
        "registry probe c",
        "metric c spend",
        "metric c spend 'customer=Buyer 3'",
        "ontology c $customers",
        "sparql c $count",
        "ask c $customers",
        "eval c golden.json --direct",
        "relations status c",
        "relations models c",
        "mcp c",
        "serve",
    ],
    writes=[
        "add c inbox --watch",
        "unwatch c inbox",
        "ingest c",
        "search c 'Who founded $new Traders?'",
        "decide c add class '$new firm'",
        "decide c parent '$new Robotics' '$new firm' $largest",
        "decide c unparent '$new Robotics' $largest",
        "decide c relate '$new Robotics' visits $busiest",
        "decide c constrain visits --domain '$new firm'",
        "decide c unrelate '$new Robotics' visits $busiest",
        "decide c merge '$new Energy' $busiest",
        "decide c separate '$new Energy'",
        "decide c distinguish '$new Energy' '$new Traders'",
        "decide c split '$new Traders' shop inbox/note.md",
        "decide c kind '$new Energy' class",
        "decide c define $largest 'What $new calls it.'",
        "decide c rename $busiest '$new Land'",
        "decide c hide '$new Robotics'",
        "decide c undo $decision",
        "glossary c more.csv",
        "example add c 'How many customers has $new?' $count",
        "example list c --near $customers",
        "example remove c $example",
        "remove c inbox/note.md",
        "build c",
        "cancel c",
        "source add c depot sqlite:///depot.db",
        "source pause c depot",
        "source resume c depot",
        "source change c shop",
        "source remove c depot",
        "registry retire c depot",
        "registry load c contract.toml",
        "relations configure c --budget $budget",
        "relations build c",
        "relations cancel c",
        "relations clear c",
        "token create $new c",
        "token list",
        "token revoke $new",
    ],
    once=[
        "export c --format jsonl",
        "export c --format ntriples",
        "export c --format owl",
        "ingest c --reset-watermark",
        "domain c $new",
        "build c --rebuild",
        "delete c --yes",
        # Last, because a worker that is killed in a job holds up the next command.
        *["worker"] * 3,
    ],
)

_EXIT_STATUS = {"relations build c": 1}  # It stops at its budget.


def uncovered() -> list[str]:
    covered = [[word for word in shlex.split(line) if word != "c"] for line in CASES]
    return [" ".join(path) for path in _paths(main) if not any(words[: len(path)] == path for words in covered)]


def _paths(command: click.Command) -> Iterator[list[str]]:
    if not isinstance(command, click.Group):
        yield []
        return
    context = click.Context(command)
    for name in command.list_commands(context):
        yield from ([name, *rest] for rest in _paths(command.get_command(context, name)))


def build(deployment: Deployment) -> Times:
    with deployment.building():
        return deployment.time(BUILD, partial(_call, deployment))


def measure(deployment: Deployment) -> Times:
    return deployment.time(CASES, partial(_call, deployment))


def _call(deployment: Deployment, line: str) -> float:
    """`serve` and `worker` are timed until they are ready; `mcp` ends at once, as its input is empty."""
    if line == "serve":
        return _until_ready(deployment.serving)
    if line == "worker":
        with closing(Redis()) as redis:
            return _until_ready(partial(Worker, broker_url=redis.url, **deployment.settings))
    words = [deployment.fill(word) for word in shlex.split(line)]
    return seconds(partial(_run, deployment, words, _EXIT_STATUS.get(line, 0)))


def _until_ready(start: Callable[[], AbstractContextManager[object]]) -> float:
    # A Worker prints its log when it is stopped.
    with redirect_stdout(None), ExitStack() as running:
        return seconds(lambda: running.enter_context(start()))


def _run(deployment: Deployment, words: list[str], status: int) -> None:
    done = subprocess.run(
        [ONTOBUILD, *words],
        cwd=deployment.folder,
        env=environment(**deployment.settings),
        input="",
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode != status or "Error" in done.stderr:
        raise RuntimeError(f"{shlex.join(words)} exited with {done.returncode}: {done.stderr}")
