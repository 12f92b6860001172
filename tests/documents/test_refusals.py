"""A file that cannot be read fails alone, with the cause."""

import multiprocessing
import os
import random
import signal
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.documents import isolation, limits, read
from builder.errors import UnavailableError, UnreadableError
from tests.documents import makers
from tests.documents.makers import SENTENCE, text_of

NOISE = random.Random(1).randbytes(3000)
# Takes many seconds to parse.
SLOW = ("markdown", b"* a *b* [c](d)\n" * 500_000, "")


def claiming_two_gigabytes():
    content = bytearray(makers.zipped({"word/document.xml": "a"}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 2 * 10**9)
    return bytes(content)


def far_cell(book):
    book.active["ZZ20000"] = "stray"


CASES = {
    "empty.docx": (lambda: b"", "no text"),
    "blank.txt": (lambda: b" \r\n\t\n", "no text"),
    "blank.html": (lambda: b"<title>App</title><script>run()</script>", "no text"),
    "blank.xlsx": (lambda: makers.xlsx([]), "no text"),
    "binary.txt": (lambda: NOISE, "not UTF-8"),
    "program": (lambda: b"\x7fELF\x02\x01\x01\0\0\0", "no extension, and is neither text nor"),
    "cut.txt": (lambda: SENTENCE.encode()[:-2], "damaged"),
    "quote.csv": (lambda: b'a,b\n1,"open\n2,3\n', "line 2 is never closed"),
    "locked.pdf": (lambda: makers.pdf_of([(60, 100, 10, "a")], password="secret"), "encrypted"),
    "locked.docx": (lambda: makers.ole({"EncryptionInfo": b"", "EncryptedPackage": NOISE}), "encrypted"),
    "locked.hwp": (lambda: makers.hwp(3), "encrypted"),
    "locked.hwpx": (lambda: makers.zipped({"META-INF/manifest.xml": "<odf:encryption-data/>"}), "encrypted"),
    "rights.xlsx": (lambda: makers.ole({"DRMEncryptedDataSpace": b"", "EncryptedPackage": NOISE}), "^DRM"),
    "rights.hwp": (lambda: makers.hwp(17), "^DRM"),
    "wrapped.txt": (lambda: b"SCDSA004" + NOISE, "^DRM"),
    "wrapped.pdf": (lambda: NOISE, "corrupt or DRM"),
    "tracked.rtf": (lambda: rb"{\rtf1 kept {\deleted gone}}", "tracked changes"),
    "tracked.doc": (lambda: makers.ole({"WordDocument": bytes(0x236) + b"\x1a"}), "tracked changes"),
    "bodiless.hwp": (lambda: makers.ole({"FileHeader": b"", "DocInfo": b""}), "corrupt"),
    "old.hwp": (lambda: b"HWP Document File V3.00 \x1a", "HWP 3"),
    "archive.docx": (lambda: makers.zipped({"a.txt": "a"}), "unsupported"),
    "bomb.docx": (claiming_two_gigabytes, "unpacks to more than 1,000 MB"),
    "stray.xlsx": (lambda: makers.xlsx(change=far_cell), "more than 10,000,000 cells"),
    "nested.html": (lambda: b"<span>" * 20_000 + b"a", "too deeply nested"),
    **{
        f"cut.{suffix}": (lambda suffix=suffix: getattr(makers, suffix)()[:1500], "corrupt")
        for suffix in ["pdf", "docx", "pptx", "xlsx", "xls", "hwp", "hwpx"]
    },
}


@pytest.mark.parametrize("name", CASES)
def test_the_cause_is_named(name):
    make, cause = CASES[name]
    with pytest.raises(UnreadableError, match=cause):
        text_of(name, make())
    assert read("html", b"next", "").text == "next"


def test_too_much_text():
    with pytest.raises(UnreadableError, match="30,000,000 characters"):
        read("typed", b"a" * (limits.MAX_TEXT_CHARACTERS + 1), "")


def test_the_time_limit_holds_in_a_thread(monkeypatch):
    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(limits, "MAX_SECONDS", 0.2)
        with pytest.raises(UnreadableError, match="too slow"):
            pool.submit(read, *SLOW).result()
    assert read("html", b"next", "").text == "next"


@pytest.mark.parametrize(("cause", "error"), [(signal.SIGSEGV, UnreadableError), (signal.SIGTERM, UnavailableError)])
def test_a_crash_fails_the_file_but_a_shutdown_does_not(cause, error):
    read("html", b"warm", "")
    threading.Timer(0.2, os.kill, (isolation._readers.idle[-1].pid, cause)).start()
    with pytest.raises(error):
        read(*SLOW)
    assert read("html", b"next", "").text == "next"


def test_a_reader_that_died_while_idle_is_replaced():
    read("html", b"warm", "")
    isolation._readers.idle[-1].kill()
    isolation._readers.idle[-1].wait()
    assert read("html", b"next", "").text == "next"


def test_threads_get_their_own_answers():
    words = [f"word{number}" for number in range(40)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda word: read("html", word.encode(), "").text, words)) == words


def test_a_daemonic_forked_worker_can_read():
    read("html", b"warm", "")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(read, ("html", b"child", "")).text == "child"
    assert read("html", b"parent", "").text == "parent"
