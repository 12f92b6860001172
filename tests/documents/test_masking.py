import re

import pytest

from builder.documents import read
from tests.documents import makers


def stored(text):
    return read("typed", text.encode(), "").text


@pytest.mark.parametrize(
    "number",
    [
        *["900101-1234567", "900101 - 2234567", "9001011234567", "210315–3987654", "900101 1234567"],
        *["９００１０１－１２３４５６７", "900101-\n1234567", "900101 | - | 1234567", "900101 | 1234568"],
        *["4111111111111111", "4111 1111 1111 1111", "9410-1234-5678-9012", "3782-822463-10005", "4111.1111.1111.1111"],
    ],
)
@pytest.mark.parametrize("context", ["번호는 {}이다.", "{}", "No.{}.", "1234 {} 2024-01-02", "1.{}x"])
def test_private_numbers_are_masked(number, context):
    if context == "1.{}x" and number.isdecimal():
        context = "1. {}"  # without the space it is a fraction
    assert stored(context.format(number)) == context.format(re.sub(r"\d", "*", number))


@pytest.mark.parametrize(
    "text",
    [
        *["010-1234-5678", "123-45-67890", "901301-1234567", "978-89-1234-567-8", "20240102030405"],
        *["2019 2020 2021 2022", "0.4111111111111111", "4111111111111112", "8801043014809"],
        *["법인등록번호: 110111-1234567", "| 240101 | 1500000 |"],
    ],
)
def test_other_numbers_stay(text):
    assert stored(text) == text


def test_titles_and_numeric_cells_are_masked_too():
    text = read("xlsx", makers.xlsx([["이름", "번호"], ["김", 9001011234567]]), "김 900101-1234567")
    assert text.title == "김 ******-*******"
    assert text.text.endswith("| 김 | ************* |")
