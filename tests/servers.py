"""Real servers on loopback, started and stopped by the tests."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg

ONTOBUILD = str(Path(sys.executable).with_name("ontobuild"))
LEASE = 2.0
IMPATIENT = (
    sys.executable,
    "-c",
    "import builder.pipeline.work as work, builder.store.database as database\n"
    f"work.SILENCE_SECONDS = database.LEASE_SECONDS = {LEASE}\n"
    "from builder.cli import main; main()",
)
"""The command, with leases short enough to outwait."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=60):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.05)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"]))
    assert found, f"{name} is not installed; `make services` installs it, or says how"
    return found


class Postgres:
    def __init__(self, durable=False):
        self.bin = (
            Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))).resolve().parent
        )
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="ontobuild-postgres-"))
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.options = f"-p {self.port} -k {self.folder} -h 127.0.0.1" + ("" if durable else " -c fsync=off")
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync")
        self.start()

    def _run(self, name, *arguments):
        command = [self.bin / name, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", self.options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"t{uuid.uuid4().hex[:12]}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        until(lambda: listening(self.port))

    def flush(self):
        import redis

        with redis.Redis.from_url(self.url) as client:
            client.flushall()

    def close(self):
        self.process.terminate()
        self.process.wait()


def environment(**settings):
    """This process's environment, with these as its only ONTOBUILD_ settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ONTOBUILD_")}
    chosen = {"embedding_model": "none", **settings}
    return inherited | {f"ONTOBUILD_{name.upper()}": str(value) for name, value in chosen.items()}


class Worker:
    """A Celery worker in a process group of its own, so that a signal reaches its children too."""

    def __init__(self, *options, command=(ONTOBUILD, "worker"), **settings):
        self.log = Path(tempfile.mkdtemp(prefix="ontobuild-worker-")) / "log"
        line = [*command, "--hostname", uuid.uuid4().hex[:8], *options]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                line, env=environment(**settings), cwd=self.log.parent, stdout=log, stderr=log, start_new_session=True
            )
        try:
            until(lambda: " ready." in self.log.read_text() or self.process.poll() is not None)
        except BaseException:
            self.kill()
            raise
        assert self.process.poll() is None, self.log.read_text()

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.poll() is None:
            self.signal(signal.SIGKILL)
            self.process.wait()
            print(self.log.read_text()[-3000:])  # pytest shows it only for a failure
            shutil.rmtree(self.log.parent)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
