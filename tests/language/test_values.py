import pytest

from builder.language.values import parse_value


@pytest.mark.parametrize(
    ("text", "encoded"),
    [
        ("1,200", "integer||1200"),
        ("-3.50", "decimal||-3.50"),
        ("12 kg", "integer|kg|12"),
        ("５ km²", "integer|km2|5"),
        ("45%", "integer|%|45"),
        ("€1.5 million", "integer|EUR|1500000"),
        ("1,200억 원", "integer|원|120000000000"),
        ("3억 5천만원", "integer|원|350000000"),
        ("3 July 1682", "date||1682-07-03"),
        ("Sept. 4th, 2020", "date||2020-09-04"),
        ("May 1999", "gYearMonth||1999-05"),
        ("2020. 3. 1.", "date||2020-03-01"),
        ("2020년 3월 1일", "date||2020-03-01"),
        ("2020년", "gYear||2020"),
    ],
)
def test_values(text, encoded):
    assert parse_value(text).encode() == encoded


@pytest.mark.parametrize("text", ["", "007", "03/04/2020", "2020-02-30", "1,20", "3rd", "3 May", "$5M", "9" * 5000])
def test_what_is_ambiguous_or_impossible_is_no_value(text):
    assert parse_value(text) is None
