"""The docs are held to the product: `sh` and `python` blocks are run, and `console` blocks' commands are parsed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from builder.cli import COMMANDS, main
from builder.settings import Settings

ROOT = Path(__file__).parent.parent
FIRST = ["concepts", "operations", "search", "curation", "registry", "agents"]
"""Later pages use the collections that these make."""
DOCS = sorted(ROOT.glob("docs/*.md"), key=lambda page: ([*FIRST, page.stem].index(page.stem), page))
PAGES = [ROOT / "README.md", *DOCS]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language in languages]


def test_the_examples_run(tmp_path):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for page in PAGES:
        for language, text in blocks(page, "sh", "python"):
            command = ["sh", "-ec", text] if language == "sh" else [sys.executable, "-c", text]
            done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
            assert done.returncode == 0, f"{page.name}:\n{text}\n{done.stderr}"


def parse(command, words):
    """Raises for an unknown command or option, or too many arguments."""
    context = click.Context(command, **command.context_settings)
    _, rest, _ = command.make_parser(context).parse_args(words)
    if isinstance(command, click.Group):
        parse(command.resolve_command(context, rest)[1], rest[1:])
    else:
        assert not rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_shown_commands_parse_and_links_lead_somewhere(page):
    for _, text in blocks(page, "console"):
        for line in re.findall(r"^\$ ontobuild ([^|>\n]*)", text.replace("\\\n", ""), re.MULTILINE):
            parse(main, shlex.split(line, comments=True))
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_command_and_setting_and_the_readme_every_page():
    reference, readme = (ROOT / "docs" / "reference.md").read_text(), (ROOT / "README.md").read_text()
    settings = [f"ONTOBUILD_{name.upper()}" for name in Settings.__struct_fields__]
    commands = [name for names in COMMANDS.values() for name in names]
    assert [name for name in settings + commands if f"`{name}`" not in reference] == []
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in readme] == []
