import pytest

from builder.documents.decoding import decode
from builder.errors import UnreadableError

ENGLISH_ROWS = "".join(f"{number},Pump {number},Oslo\n" for number in range(40))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp949", ENGLISH_ROWS + "41,냉각펌프,Oslo\n"),
        ("cp1252", ENGLISH_ROWS + "41,Ångström,Oslo\n"),
        ("shift_jis", "東京都の冷却ポンプです。"),
        ("gb18030", "我们公司生产冷却水泵，总部位于上海。"),
        ("cp1251", "Компания производит насосы в Москве."),
        ("cp1250", "Społeczność Łodzi używa pomp ciepła, które są wydajne."),
    ],
)
def test_legacy_encodings(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_damaged_text_is_refused(encoding):
    content = "누리온텍은 냉각펌프를 만든다. 한빛전자는 연료전지를 만든다.".encode(encoding)
    with pytest.raises(UnreadableError, match="not UTF-8"):
        decode(content[:20] + b"\xff" + content[20:])
