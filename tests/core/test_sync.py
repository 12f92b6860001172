"""`add --sync` and `--watch`."""

import shutil

import pytest

from builder import Builder


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b", "c", "d", "share/e", "share/f", "share/g"):
        (file := tmp_path / "docs" / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"Northwind Thermal makes pump {name}.")
    return tmp_path / "docs"


def ids():
    with Builder() as builder:
        return {document.id for document in builder.collection("c").documents()}


def test_sync_removes_what_left_that_folder_only(database_url, cli, folder, tmp_path):
    (other := tmp_path / "docs2").mkdir()
    (other / "a.txt").write_text("Valves.")
    cli("add", "c", folder, other)
    before = ids()
    (folder / "a.txt").unlink()
    assert "1 removed, 6 unchanged" in cli("add", "c", folder, "--sync").stdout
    assert ids() == before - {"docs/a.txt"}


@pytest.mark.parametrize("pattern", ["**/*.txt", "*.txt", "share/*.txt"])
def test_an_empty_or_shrunken_folder_removes_nothing(cli, folder, pattern):
    cli("add", "c", folder, "--watch")
    before = ids()
    for file in folder.glob(pattern):
        file.unlink()
    assert "nothing was removed" in cli("add", "c", folder, "--sync", status=1).stderr
    assert "nothing was removed" in cli("sweep", status=1).stdout
    assert ids() == before


def test_the_sweep_follows_a_watched_folder_until_told_to_stop(database_url, cli, folder):
    (lines := folder / "more.jsonl").write_text('{"id": "x", "text": "Pumps."}\n{"id": "y", "text": "Valves."}')
    cli("add", "c", folder, "--watch")
    before = ids()
    (folder / "a.txt").rename(folder / "z.txt")
    (folder / "b.txt").write_text("Fuel cells.")
    lines.write_text('{"id": "x", "text": "Pumps."}')
    cli("sweep")
    assert ids() == before - {"docs/a.txt", "y"} | {"docs/z.txt"}
    assert cli("show", "c", "docs/b.txt").stdout == "Fuel cells.\n"

    lines.write_text('{"id": "x", "te')
    cli("sweep")
    assert "x" in ids()

    shutil.rmtree(folder)
    assert "cannot read" in cli("sweep", status=1).stdout
    assert "cannot read" in cli("status").stdout
    cli("unwatch", "c", folder)
    assert cli("sweep").stdout == "nothing to do\n"
    assert len(ids()) == 8


def test_a_sweep_does_not_let_one_folders_file_replace_anothers(cli, tmp_path):
    folders = [tmp_path / year / "reports" for year in ("2023", "2024")]
    for folder in folders:
        folder.mkdir(parents=True)
        cli("add", "c", folder, "--watch")
    (folders[0] / "may.txt").write_text("The report of 2023.")
    cli("sweep")
    (folders[1] / "may.txt").write_text("The report of 2024.")
    for _ in range(2):
        assert "reports/may.txt" in cli("sweep", status=1).stdout
        assert cli("show", "c", "reports/may.txt").stdout == "The report of 2023.\n"
    (folders[1] / "may.txt").rename(folders[1] / "may-2024.txt")
    (folders[0] / "may.txt").write_text("The report of 2023, corrected.")
    cli("sweep")
    assert ids() == {"reports/may.txt", "reports/may-2024.txt"}
    assert "corrected" in cli("show", "c", "reports/may.txt").stdout
