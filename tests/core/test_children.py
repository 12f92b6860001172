"""Python processes of our own."""

from subprocess import PIPE

from builder import children


def test_a_child_imports_what_its_parent_can_and_nothing_from_the_working_folder(tmp_path, monkeypatch):
    for name in ("found", "stray"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.py").touch()
    monkeypatch.setattr("sys.path", [str(tmp_path / "found")])
    monkeypatch.chdir(tmp_path / "stray")
    script = "from importlib.util import find_spec; print(bool(find_spec('found')), bool(find_spec('stray')))"
    assert children.start("-c", script, stdout=PIPE).communicate()[0].split() == [b"True", b"False"]
