import json

import pytest

from builder.documents import unpack
from builder.documents.decoding import decode
from builder.errors import UnreadableError

ENGLISH_ROWS = "".join(f"{number},Pump {number},Oslo\n" for number in range(400))
KOREAN = "누리온텍은 냉각펌프를 만든다. 한빛전자는 연료전지를 만든다"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp949", ENGLISH_ROWS + "41,냉각펌프,Oslo\n"),
        ("cp949", "번호,이름,도시\n" + ENGLISH_ROWS),
        ("cp949", "The company was founded in the spring of that year and makes pumps for ships (누리온텍)."),
        ("cp1252", ENGLISH_ROWS + "41,Ångström,Oslo\n"),
        ("cp1252", "It’s the maker’s first pump."),
        ("shift_jis", "東京都の冷却ポンプです。"),
        ("gb18030", "我们公司生产冷却水泵，总部位于上海。"),
        ("cp1251", "Компания производит насосы в Москве."),
        ("cp1250", "Społeczność Łodzi używa pomp ciepła, które są wydajne."),
    ],
    ids=lambda value: value[-12:],
)
def test_legacy_encodings(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_damaged_text_is_refused(encoding):
    content = KOREAN.encode(encoding)
    with pytest.raises(UnreadableError, match="not UTF-8"):
        decode(content[:20] + b"\xff" + content[20:])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(KOREAN * 9, "cp949"), ("It’s Müller’s “pump”" * 9, "utf-8"), ("It’s Müller’s pump", "utf-16")],
    ids=lambda it: it[:6],
)
def test_text_cut_inside_a_character_is_refused(text, encoding):
    with pytest.raises(UnreadableError, match="not UTF-8"):
        decode(text.encode(encoding)[:-1])


@pytest.mark.parametrize("encoding", ["utf-8", "cp949", "utf-16", "utf-16-be"])
def test_a_long_jsonl_file_is_judged_by_its_start(encoding):
    lines = (json.dumps({"id": number, "text": KOREAN}, ensure_ascii=False) for number in range(2000))
    uploads = list(unpack([("a.jsonl", "\r\n".join(lines).encode(encoding))]))
    assert (len(uploads), {it.content.decode() for it in uploads}) == (2000, {KOREAN})
