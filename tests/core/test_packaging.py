"""Installs outside the checkout, the demo, and the commands that the image and the compose file run."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from builder import Builder
from tests.graphs import add
from tests.servers import Worker, environment, until
from tests.texts import corpus

ROOT, BIN = Path(__file__).parents[2], Path(sys.executable).parent
DOCKERFILE = (ROOT / "worker.Dockerfile").read_text()


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def wheel_from_the_images_files(folder):
    for sources in re.findall(r"^COPY (.+) \S+$", DOCKERFILE, re.MULTILINE):
        for name in sources.split():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    run(BIN / "hatchling", "build", "--target", "wheel", cwd=folder)
    return next(folder.glob("dist/*.whl"))


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_runs_the_main_job_and_the_migrations_outside_the_checkout(kind, tmp_path):
    (source := tmp_path / "source").mkdir()
    package = wheel_from_the_images_files(source) if kind == "wheel" else f"git+file://{ROOT}"
    site = tmp_path / "site"
    run(BIN / "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, package)
    options = {"cwd": tmp_path, "env": environment(database_url="sqlite:///graph.db") | {"PYTHONPATH": str(site)}}
    upgrade = (
        "from alembic import command, config; from builder.store import schema\n"
        "it = config.Config(); it.set_main_option('script_location', str(schema.migrations()))\n"
        "command.upgrade(it, 'head'); print(schema.migrations())"
    )
    assert run(sys.executable, "-c", upgrade, **options).strip() == str(site / "builder" / "_migrations")
    run(site / "bin" / "ontobuild", "add", "c", ROOT / "fixtures" / "corpus", **options)
    exported = run(site / "bin" / "ontobuild", "export", "c", **options)
    assert {"냉각펌프", "Northwind Thermal"} <= {json.loads(line).get("label") for line in exported.splitlines()}


def test_the_demo_shows_one_document_processed_and_old_names_moving(tmp_path):
    shown = run(sys.executable, ROOT / "fixtures" / "demo.py", cwd=tmp_path, env=environment())
    assert "1 added, 4 unchanged; 1 chunk analysed" in shown
    assert "상호저축은행: 은행 -> 저축은행" in shown
    assert "geothermal heat pump: pump -> heat pump" in shown
    assert shown.rstrip().endswith("ontobuild serve")


def test_the_image_caches_the_model_with_a_command_that_works():
    script = re.search(r'^RUN python -c "(.+)"$', DOCKERFILE, re.MULTILINE)[1]
    model = re.search(r"^ARG EMBEDDING_MODEL=(.+)$", DOCKERFILE, re.MULTILINE)[1]
    run(sys.executable, "-c", script, env=environment(embedding_model=model))
    offline = environment(embedding_model=model) | {"HF_HUB_OFFLINE": "1"}
    assert subprocess.run([sys.executable, "-c", script], env=offline).returncode == 0


def test_the_compose_files_commands_migrate_work_and_beat(postgres, redis, tmp_path):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    line = {name: [BIN / it["command"][0], *it["command"][1:]] for name, it in services.items() if "build" in it}
    deployment = {"database_url": postgres.new_database(), "broker_url": redis.url}
    assert "revision" in run(*line["migrate"], env=environment(**deployment))
    beat = subprocess.Popen(line["beat"], env=environment(**deployment), cwd=tmp_path)
    try:
        with Worker(command=line["worker"], **deployment), Builder(**deployment) as builder:
            add(builder.collection("c"), corpus(2))
            assert builder.collection("c").status().documents == 2
        until(lambda: list(tmp_path.glob("celerybeat-schedule*")))
        assert beat.poll() is None
    finally:
        beat.kill()
        beat.wait()
