import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.language import name_key, qualified
from builder.language.evidence import MAX_NAME_LENGTH


@pytest.mark.parametrize(
    "spellings",
    [
        ["누리온 텍", "누리온텍", unicodedata.normalize("NFD", "누리온텍")],
        ["누리온텍", "(주)누리온텍", "㈜누리온텍", "주식회사 누리온텍", "누리온텍 주식회사", "누리온텍（주）"],
        ["Acme", "ACME", "Ａｃｍｅ", "Acme Inc.", "Acme, Inc", "Acme Co., Ltd.", "Acme Co.,Ltd.", "Acme Corporation"],
        ["Hawaiʻi", "Hawai'i", "Hawaii"],
        ["São Paulo", "Sao Paulo", unicodedata.normalize("NFD", "São Paulo")],
        ["The Beatles", "the Beatles", "Beatles"],
        ["AT&T", "AT and T", "AT & T"],
        ["U.S.", "US"],
        ["Baden-Durlach", "Baden- Durlach", "Baden Durlach", "Baden–Durlach"],
        ["시ㆍ도지사", "시·도지사"],
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len({name_key(spelling, True) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        ["C", "C++", "C#"],
        ["서울", "서울대"],
        ["사과", "배"],
        ["Williams", "William"],
        ["Mâcon", "Macon"],
        ["León", "Léon"],
        ["Nguyễn Văn Hùng", "Nguyễn Văn Hưng"],
        ["Llama 3.1", "Llama 31"],
        ["The Actor", "Actor"],
        ["कमल", "कमला"],
    ],
)
def test_different_names_keep_their_keys(spellings):
    assert len({name_key(spelling, True) for spelling in spellings}) == len(spellings)


@pytest.mark.parametrize(
    ("plural", "singular"),
    [
        ("Heat Pumps", "heat pump"),
        ("batteries", "battery"),
        ("movies", "movie"),
        ("boxes", "box"),
        ("potatoes", "potato"),
        ("viruses", "virus"),
        ("houses", "house"),
        ("women", "woman"),
        ("analyses", "analysis"),
        ("bills of lading", "bill of lading"),
    ],
)
def test_a_common_noun_loses_its_plural(plural, singular):
    assert name_key(plural, False) == name_key(singular, False) == name_key(singular, True)


@pytest.mark.parametrize("word", ["physics", "glass", "virus", "series", "analysis", "gas", "specimen"])
def test_a_singular_keeps_its_ending(word):
    assert name_key(word, False) == word


@pytest.mark.parametrize(("spelling", "key"), [("주식회사", "주식회사"), ("Inc.", "inc"), ("The", "the"), (" -- ", "")])
def test_nothing_is_stripped_down_to_nothing(spelling, key):
    assert name_key(spelling, True) == key


def test_long_names_are_capped_and_stay_apart():
    keys = {qualified(name_key("가" * 3000 + end, True), "나" * 3000) for end in "다라"}
    assert len(keys) == 2
    assert max(map(len, keys)) <= MAX_NAME_LENGTH


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.booleans())
def test_a_key_holds_no_mark_that_identities_use(spelling, proper):
    assert not set(name_key(spelling, proper)) & set(":()@? ")
