import os
import unicodedata
from pathlib import Path

import pytest

from builder.documents import MAX_FILE_BYTES, collect, from_text, read, scan, unpack
from builder.errors import InputError


def make(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_ids_of_files_and_folders(tmp_path, monkeypatch):
    strays = [".DS_Store", "~$a.docx", "Thumbs.db", ".git/a.txt", "__MACOSX/a.txt", "a.txt~", "a.pdf.crdownload"]
    names = ["a.txt", unicodedata.normalize("NFD", "규정/b.md"), os.fsdecode(b"\xb0\xa1.txt")]
    folder = make(tmp_path / "docs", dict.fromkeys(names + strays, "text"))
    monkeypatch.chdir(folder)
    uploads = list(collect([Path()]))
    assert [upload.name for upload in uploads] == ["docs/a.txt", "docs/%B0%A1.txt", "docs/규정/b.md"]
    assert [upload.name for upload in uploads] == list(scan(folder))
    assert uploads[0].origin == scan(folder)["docs/a.txt"].path == str(folder / "a.txt")
    assert [upload.name for upload in collect([Path("a.txt")])] == ["a.txt"]
    assert [upload.name for upload in collect([folder], only={"docs/규정/b.md"})] == ["docs/규정/b.md"]


def test_a_missing_path_is_reported_before_anything_is_read(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        collect([make(tmp_path, {"a.txt": "a"}), tmp_path / "nowhere"])


def test_two_files_with_one_name(tmp_path):
    make(tmp_path, {"x/a.txt": "pumps", "y/a.txt": "cells", "z/a.txt": "pumps"})
    first, second = collect(tmp_path / folder / "a.txt" for folder in "xyz")
    assert (first.name, first.content, first.error) == ("a.txt", b"pumps", "")
    assert (second.name, second.content) == (str(tmp_path / "y/a.txt"), b"")
    assert f"already taken by {tmp_path / 'x/a.txt'}" in second.error


def test_unsupported_and_oversized_files_fail_alone(tmp_path):
    make(tmp_path, {"a.png": "", "b.pdf": "", "c.txt": "fine"})
    os.truncate(tmp_path / "b.pdf", MAX_FILE_BYTES + 1)
    assert [upload.error.partition(":")[0] for upload in collect([tmp_path])] == ["unsupported", "too large", ""]


def test_links_out_of_the_folder_are_not_followed(tmp_path):
    make(tmp_path, {"secret.txt": "secret", "docs/a.txt": "a"})
    (tmp_path / "docs/b.txt").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "docs/loop").symlink_to(tmp_path / "docs")
    os.mkfifo(tmp_path / "docs/pipe.txt")
    inside, outside = collect([tmp_path / "docs"])
    assert (inside.content, outside.content) == (b"a", b"")
    assert "leads out of the folder" in outside.error
    assert list(scan(tmp_path / "docs")) == ["docs/a.txt"]


def test_scan_sees_a_change_of_the_same_size(tmp_path):
    before = scan(make(tmp_path, {"a.txt": "heat pumps"}))
    os.utime(make(tmp_path, {"a.txt": "fuel cells"}) / "a.txt", (1, 1))
    assert scan(tmp_path).keys() == before.keys()
    assert scan(tmp_path) != before


def test_scan_raises_for_a_missing_folder_or_an_unreadable_subfolder(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        scan(tmp_path / "unmounted")
    make(tmp_path, {"a.txt": "a", "locked/b.txt": "b"})
    scandir = os.scandir

    # Permissions do not stop root, who runs the tests in a container.
    def guarded(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    with pytest.raises(InputError, match="locked: Permission denied"):
        scan(tmp_path)
    assert [upload.error for upload in collect([tmp_path])] == ["", "cannot be opened: Permission denied"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "x", "text": ', "line 2 of a.jsonl"),
        ('{"id": "x"}', "missing required field `text`"),
        ('{"id": " ", "text": "t"}', "the id is empty"),
        ("[" * 100_000, "line 2 of a.jsonl"),
        ('{"id": "a", "text": "other"}', "already taken by a.jsonl:1"),
    ],
    ids=["cut", "no text", "no id", "nested", "taken"],
)
def test_a_bad_line_fails_alone(line, cause):
    good, bad, last = unpack([("a.jsonl", f'{{"id": "a", "text": "t"}}\n{line}\n\n{{"id": 7, "text": "t"}}'.encode())])
    assert (good.name, good.error, last.name, last.error) == ("a", "", "7", "")
    assert bad.name == "a.jsonl:2"
    assert cause in bad.error


def test_nul_surrogates_and_decomposed_hangul_are_cleaned():
    (upload,) = unpack(
        [("a.jsonl", rb'{"id": "a\u0000\ud800", "title": "\u1100\u1161\udc00", "text": "b\u0000\ud800c"}')]
    )
    assert upload == from_text("a\0\ud800", "b\0\ud800c", "\u1100\u1161\udc00") == from_text("a", "bc", "가")


def test_an_overlong_id_is_refused_and_an_overlong_title_capped():
    refused = from_text("가" * 3000, "text")
    assert "longer than 500" in refused.error
    assert len(refused.name) < 500
    assert read("typed", b"text", "가" * 3000).title == "가" * 300


@pytest.mark.parametrize(
    ("text", "title", "expected"),
    [("Body", "Pumps", "# Pumps\n\nBody"), ("# Pumps\nBody", "Pumps", "# Pumps\n\nBody"), ("Body", "", "Body")],
)
def test_the_title_stands_once_and_is_never_the_name(text, title, expected):
    upload = from_text("name.txt", text, title)
    stored = read(upload.format, upload.content, upload.title)
    assert (stored.text, stored.title) == (expected, title)


def test_files_of_one_request_cannot_replace_each_other_and_strays_are_passed_over():
    files = [("d/a.txt", b"pumps"), ("d/.DS_Store", b""), ("d/.git/b.txt", b"b"), ("d/a.txt", b"cells")]
    first, second = unpack(files)
    assert (first.name, first.content, second.name) == ("d/a.txt", b"pumps", "d/a.txt (file 4)")
    assert "already taken" in second.error


def test_a_flood_of_combining_marks_is_cut_short_but_a_drawn_line_is_not():
    assert len(from_text("a", "x" + "\u0301\u0316" * 100_000).content.decode()) <= 31
    assert from_text("a", "\u1100\u1161" + "─" * 80).content.decode() == "가" + "─" * 80


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_json_array_fails_once_and_says_why(gap):
    (upload,) = unpack(
        [("a.jsonl", gap.join(["[", '{"id": 1, "text": "a"},', '{"id": 2, "text": "b"}', "]"]).encode())]
    )
    assert (upload.name, "one JSON array" in upload.error) == ("a.jsonl", True)
