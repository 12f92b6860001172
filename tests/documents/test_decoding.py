import json

import pytest

from builder.documents import unpack
from builder.documents.decoding import decode
from builder.errors import UnreadableError

ENGLISH_ROWS = "".join(f"{number},Pump {number},Oslo\n" for number in range(2000))
KOREAN = "누리온텍은 냉각펌프를 만든다. 한빛전자는 연료전지를 만든다"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp949", ENGLISH_ROWS + "41,냉각펌프,Oslo\n"),
        ("cp949", "번호,이름,도시\n" + ENGLISH_ROWS),
        ("cp949", "The company was founded in the spring of that year and makes pumps for ships (누리온텍)."),
        ("cp949", KOREAN * 400),
        ("utf-8", "냉각펌프" * 9000),
        ("utf-8", "MZ세대 보고서"),
        ("utf-8", ""),
        *(("cp1252", f"{ENGLISH_ROWS}41,{word},Oslo\n") for word in ["Ångström", "Conceição", "Größe", "£5", "20°C"]),
        ("cp1252", "It’s the maker’s first pump."),
        ("cp1252", "café"),
    ],
    ids=lambda value: value[-12:],
)
def test_text_without_a_byte_order_mark(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "content",
    [
        "東京都の冷却ポンプです。".encode("shift_jis"),
        "Компания производит насосы в Москве.".encode("cp1251"),
        "서울".encode("cp949"),  # as likely Russian
        "1820–1885".encode("utf-16-le"),
        KOREAN.encode("utf-32"),
        KOREAN.encode()[:20] + b"\xff" + KOREAN.encode()[20:],
        (KOREAN * 20).encode("cp949")[:-1] + b", Oslo",
        ("It’s Müller’s “pump”" * 9).encode()[:-1],
        "It’s Müller’s pump".encode("utf-16")[:-1],
        KOREAN.encode("cp949")[:-1],
        KOREAN.encode("cp949")[1:],
        "Müller says ".encode() + "it’s hers".encode("cp1252"),
    ],
    ids=[
        "shift-jis",
        "cyrillic",
        "one-word",
        "unmarked",
        "utf-32",
        "stray-byte",
        "cut-cp949",
        "cut-utf-8",
        "cut-utf-16",
        "short-cut-cp949",
        "holed-cp949",
        "two-encodings",
    ],
)
def test_other_unclear_and_damaged_text_is_refused(content):
    with pytest.raises(UnreadableError, match="not UTF-8"):
        decode(content)


def lines(count):
    return "\r\n".join(json.dumps({"id": number, "text": KOREAN}, ensure_ascii=False) for number in range(count))


@pytest.mark.parametrize(("mark", "encoding"), [("", "utf-8"), ("", "cp949"), ("", "utf-16"), ("\ufeff", "utf-16-be")])
def test_a_long_jsonl_file(mark, encoding):
    uploads = list(unpack([("a.jsonl", (mark + lines(2000)).encode(encoding))]))
    assert (len(uploads), {it.content.decode() for it in uploads}) == (2000, {KOREAN})


def test_a_damaged_jsonl_line_fails_alone():
    first, *rest = unpack([("a.jsonl", lines(3).encode().replace("냉".encode(), b"\xeb\x83", 1))])
    assert (first.name, "not UTF-8" in first.error) == ("a.jsonl:1", True)
    assert [it.content.decode() for it in rest] == [KOREAN, KOREAN]
