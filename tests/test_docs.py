"""The docs are held to the product: their commands are run, and must print what the page shows."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest

from builder.cli import COMMANDS
from builder.settings import Settings
from tests.documents import makers
from tests.llm_server import LlmServer
from tests.servers import free_port, until
from tests.sources.servers import Gate, Sparql

ROOT = Path(__file__).parent.parent
DOCS = sorted(ROOT.glob("docs/*.md"))
FIRST = ["http", "concepts", "registry", "search", "curation"]
"""The HTTP page shows a database's first job. Later pages use the collections that the others make."""
PAGES = sorted([*DOCS, ROOT / "README.md"], key=lambda page: [*FIRST, page.stem].index(page.stem))


@pytest.fixture
def stand_ins(postgres, redis, monkeypatch):
    """For each address in the docs, that of a server which this test has started."""
    monkeypatch.delenv("TEST_FUSEKI_URL", raising=False)
    monkeypatch.setenv("CRM_PASSWORD", "unchecked")
    # Given anything but a URL, pg_dump would look for a server in its default place.
    monkeypatch.setenv("PGHOST", "127.0.0.1")
    monkeypatch.setenv("PGPORT", str(postgres.port))
    crm, port = postgres.new_database(), free_port()
    with psycopg.connect(crm) as connection:
        connection.execute((ROOT / "fixtures/customer360/crm.sql").read_text())
    with LlmServer(lambda _: '{"relations": []}') as llm, closing(Sparql()) as sparql, closing(Gate(sparql)) as fuseki:
        fuseki.auth = ("Basic", "admin", "password")
        yield {
            "ontobuild serve": f"ontobuild serve --port {port}",
            "http://127.0.0.1:8700": f"http://127.0.0.1:{port}",
            "postgresql://ontobuild@db/ontobuild": postgres.new_database(),
            "postgresql://reader@db/crm": crm,
            "postgresql://reader@db.example.com/crm": crm,
            "redis://broker:6379/0": redis.url,
            "http://localhost:8000/v1": llm.url,
            "http://admin:password@fuseki:3030/ds": fuseki.url.replace("//", "//admin:password@"),
        }
        assert llm.requests and fuseki.written()


class Terminal(ExitStack):
    """A reader's, for one page: variables last, and servers run, until it is closed."""

    def __init__(self, folder, stand_ins):
        super().__init__()
        self.folder, self.stand_ins = folder, dict(stand_ins)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"PATH": path, "CURL_HOME": str(folder), "no_proxy": "*"}

    def localised(self, text):
        for address in re.findall(r"\b(?!sqlite:)[\w+]+://\S+|localhost|[\w.]+:\d{4,5}\b", text):
            assert address.startswith(tuple(self.stand_ins)), f"{address} has no stand-in, so it is not tried"
        for example, ours in self.stand_ins.items():
            text = text.replace(example, ours)
        return text

    def run(self, *command, status=0):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
        done = subprocess.run(command, cwd=self.folder, env=self.env, **options)
        assert done.returncode == status, f"{command[-1]}\n{done.stdout}"
        return done.stdout

    def start(self, line):
        log = self.folder / "server.log"
        with log.open("wb") as out:
            options = {"stdout": out, "stderr": out, "start_new_session": True}
            server = self.enter_context(subprocess.Popen(["sh", "-c", line], cwd=self.folder, env=self.env, **options))
        self.callback(os.killpg, server.pid, signal.SIGKILL)
        until(lambda: re.search(r"console is at .*\n| ready\.", log.read_text()) or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        return log.read_text()

    def type(self, line, shown):
        if re.fullmatch(r"(export )?(\w+=\S+ *)+", line):
            self.env |= dict(re.findall(r"(\w+)=(\S+)", line))
            return
        serves = line.startswith(("ontobuild serve", "ontobuild worker"))
        printed = self.start(line) if serves else self.run("sh", "-ec", line, status=int(shown.startswith("Error:")))
        pieces = [re.escape(piece.strip()) for piece in re.split(r"\.\.\.|\n", shown)]
        assert re.search(".*".join(pieces), printed, re.DOTALL), f"{line}\nshould print\n{shown}but printed\n{printed}"
        if token := re.match(r"ob_\S+", printed):
            self.stand_ins["ob_..."] = token[0]

    def follow(self, language, block):
        if language != "console":
            self.run(*{"sh": ("sh", "-ec"), "python": (sys.executable, "-c")}[language], self.localised(block))
            return
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            if not step.startswith(("make ", "pip ", "docker ")):
                self.type(*self.localised(step).split("\n", 1))


def test_the_examples_run(tmp_path, stand_ins):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    (tmp_path / "a.pdf").write_bytes(makers.pdf())
    (tmp_path / "b.hwp").write_bytes(makers.hwp())
    (tmp_path / ".curlrc").write_text("fail-with-body\nsilent\n")
    for page in PAGES:
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
        with Terminal(tmp_path, stand_ins) as terminal:
            for language, block in blocks:
                if language in ("sh", "python", "console"):
                    terminal.follow(language, block)


def test_an_address_with_no_stand_in_is_not_tried(tmp_path):
    with Terminal(tmp_path, {}) as terminal, pytest.raises(AssertionError, match="no stand-in"):
        terminal.follow("console", "$ echo redis://broker:6379/0\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_command_and_setting_and_the_readme_every_page():
    reference, readme = (ROOT / "docs" / "reference.md").read_text(), (ROOT / "README.md").read_text()
    settings = [f"ONTOBUILD_{name.upper()}" for name in Settings.__struct_fields__]
    commands = [name for names in COMMANDS.values() for name in names]
    assert [name for name in settings + commands if f"`{name}`" not in reference] == []
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in readme] == []
