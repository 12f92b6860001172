import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.documents import Text, split


def chunks_of(body, pages=()):
    return split(Text(body, "", list(pages), ""))


def sentences(dice, count):
    words = ["pump", "valve", "냉각", "makes", "heat", "은행", "of", "the", "plant", "Seoul"]
    return [" ".join(dice.choices(words, k=dice.randint(6, 30))).capitalize() + "." for _ in range(count)]


LINES = st.sampled_from(
    ["# Title", "## Part", "| a | b |\n| --- | --- |", "| 1 | 2 |", "One. ", "word ", "가나", "\n", "\n\n"]
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(LINES, st.sampled_from([1, 1, 1, 40, 900])), min_size=1, max_size=12))
def test_chunks_cover_the_text_once_and_are_bounded(parts):
    body = "".join(part * times for part, times in parts).strip()
    chunks = chunks_of(body)
    assert "".join("".join(body[chunk.start : chunk.end] for chunk in chunks).split()) == "".join(body.split())
    assert all(before.end <= after.start for before, after in pairwise(chunks))
    assert all(chunk.text.endswith(body[chunk.start : chunk.end]) for chunk in chunks)
    assert all(0 < chunk.end - chunk.start <= 2300 for chunk in chunks)


@pytest.mark.parametrize("joint", ["\n\n", "\n", " "], ids=["paragraphs", "lines", "one paragraph"])
def test_an_edit_anywhere_redoes_about_one_chunk(joint):
    dice = random.Random(1)
    parts = sentences(dice, 400)
    before = {chunk.text for chunk in chunks_of(joint.join(parts))}
    assert 900 < sum(map(len, before)) / len(before) < 1300
    redone = []
    for index in range(0, 400, 4):
        replacement = dice.choice([[], sentences(dice, 1), [*sentences(dice, 1), parts[index]]])
        after = chunks_of(joint.join(parts[:index] + replacement + parts[index + 1 :]))
        redone.append(len({chunk.text for chunk in after} - before))
    assert sum(redone) / len(redone) < 1.7
    assert max(redone) <= 5


def test_a_passage_with_its_title_is_one_chunk():
    (chunk,) = chunks_of("# Pumps\n\n" + "A pump moves water. " * 85 + "End.")
    assert (chunk.heading, chunk.page) == ("Pumps", None)


def test_headings_start_chunks_and_stay_with_their_text():
    section = "Some words here. " * 30 + "End."
    body = f"# Book\n\n## One\n\n{section}\n\n## Two\n\n{section}"
    chunks = chunks_of(body, [0, body.index("## Two")])
    assert [(chunk.text[:6], chunk.heading, chunk.page) for chunk in chunks] == [
        ("# Book", "One", 1),
        ("## Two", "Two", 2),
    ]


def test_tiny_sections_share_chunks():
    chunks = chunks_of("\n\n".join(f"## Term {number}\n\nIts meaning." for number in range(200)))
    assert all(len(chunk.text) >= 300 and chunk.text.startswith("## ") for chunk in chunks)


def test_a_clause_heading_stays_with_its_clause():
    chunks = chunks_of(
        "\n\n".join(f"제{number}조 (목적)\n\n{number}항은 {'이를 정한다. ' * 30}끝." for number in range(40))
    )
    assert all(chunk.text.startswith(chunk.heading) and chunk.heading.endswith("(목적)") for chunk in chunks)


def test_every_chunk_of_a_table_has_its_header():
    header = "| 회사 | 제품 |\n| --- | --- |\n"
    chunks = chunks_of(header + "\n".join(f"| 회사{number} | 제품{number} |" for number in range(500)))
    assert len(chunks) > 5
    assert all(chunk.text.startswith(header + "| 회사") and chunk.text.count("---") == 2 for chunk in chunks)


def test_one_word_forty_thousand_times_is_cut_hard():
    chunks = chunks_of("은행" * 40_000)
    assert "".join(chunk.text for chunk in chunks) == "은행" * 40_000
    assert max(len(chunk.text) for chunk in chunks) <= 2000
