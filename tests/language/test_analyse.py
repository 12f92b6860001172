import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.language import Analysis, analyse, resolve
from builder.language.evidence import MAX_NAME_LENGTH

PIECES = [
    *("Ann Lee", "Nurion Inc.", "the Company", "Mr.", "King", "of", "Oslo", "Texas", "WHO", "heat pumps", "film"),
    *("is a", "was born in", "such as", "and other", "known as", "means", "She", "It", "The", "3 May 1901", "12 kg"),
    *("(", ")", '"', ",", ".", "'s", "-", "\n", "\n# ", "\n## ", "\n| ", " | ", " |\n", "é", "İ", "\u0301"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)


def assert_sound(chunks):
    for text, evidence in zip(chunks, resolve("a.txt", analyse(chunks)), strict=True):
        names = {mention.name for mention in evidence.mentions}
        assert len(set(evidence.mentions)) == len(evidence.mentions)
        for mention in evidence.mentions:
            assert mention.name[0].isalnum()
            assert max(len(mention.name), len(mention.spelling)) <= MAX_NAME_LENGTH
        for it in evidence.statements:
            literal = it.kind in ("value", "definition")
            assert {it.subject, it.predicate or it.subject, it.subject if literal else it.object} <= names
            assert 0 <= it.start < it.end <= len(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(texts | st.text(st.characters(max_codepoint=0x10FF)), max_size=3))
def test_any_text_gives_sound_evidence(chunks):
    assert_sound(chunks)


@pytest.mark.parametrize("unit", ["a", "Ab", "Ab ", "Ab, of ", ".?", "1,", '"A ', "(", "| Ab ", "Ab is a film. "])
@pytest.mark.parametrize("start", ["", "# "])
def test_a_huge_line_gives_sound_evidence(start, unit):
    assert_sound([start + unit * (100_000 // len(unit))])


def test_an_analysis_depends_on_its_own_text_alone():
    chunks = [
        "삼성전자는 반도체를 만든다.\n\nNurion makes heat pumps.",
        "# Ann Lee\n\nShe is a poet.\n\n서울은 도시이다.",
        "Ann Lee Smith wrote. He left.",
    ]
    alone = [analyse([chunk])[0] for chunk in chunks]
    assert analyse(chunks) == alone
    assert analyse(chunks[::-1]) == alone[::-1]


def test_a_stored_analysis_resolves_as_a_fresh_one():
    analyses = analyse(["# Moon River (song)\n\nMoon River is a song by Henry Mancini.", "Mancini thanked Dr. Okafor."])
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(analyses), type=list[Analysis])
    assert resolve("a.txt", stored) == resolve("a.txt", analyses)
    assert stored == analyses


def test_english_loads_neither_kiwi_nor_nltk():
    script = (
        "import sys; from builder.language import *; analyse(['Seoul (서울) is the capital of Korea.']);"
        "parse_question('Who?'); print(sorted({'kiwipiepy', 'nltk', 'textblob'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
