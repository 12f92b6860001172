import pytest

from builder.language import analyse, analyse_terms, name_key, parse_question
from tests.language.said import Said


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("She left the Bank of Korea for the University of Oslo.", {"Bank of Korea", "University of Oslo"}),
        ("We asked Ann Lee of Acme Corp. and Tom Reed.", {"Ann Lee", "Acme Corp.", "Tom Reed"}),
        ("Yesterday French President Charles de Gaulle spoke.", {"French", "Charles de Gaulle"}),
        ("We met J. R. Hartley in the U.S. It rained.", {"J. R. Hartley", "U.S."}),
        ("He served Frederick VII, Margrave of Baden- Durlach.", {"Frederick VII, Margrave of Baden-Durlach"}),
        ("It needs the Food and Drug Administration.", {"Food and Drug Administration"}),
        ("They flew to Oslo and Bergen.", {"Oslo", "Bergen"}),
        ('We saw "My Wife Is a Gangster" and Gone with the Wind.', {"My Wife Is a Gangster", "Gone with the Wind"}),
        ('She made the film "La dolce vita".', {"La dolce vita"}),
        ("She ran at the 1972 Summer Olympics on Monday 4 September 1972.", {"1972 Summer Olympics"}),
        ("We use C++, C# and Apollo 11's code.", {"C++", "C#", "Apollo 11"}),
        ("Water boils. However, see Section 4, Table 2 and https://example.org/Guide.", set()),
        ("THE COMPANY SHALL NOT BE LIABLE FOR ANY DAMAGES.", set()),
        ("Seoul (서울) is the capital of South Korea.", {"Seoul", "South Korea"}),
    ],
)
def test_whole_names(text, entities):
    assert Said(text).spelled("entity") == entities


@pytest.mark.parametrize(
    ("text", "name", "heads"),
    [
        ("We met Mary Okafor.", "Mary Okafor", ("person",)),
        ("Zenon Quill (3 May 1901 – 4 June 1980) was tall.", "Zenon Quill", ("person",)),
        ("We toured Yale University.", "Yale University", ("university", "organization")),
        ("We pay Nurion Ltd. on time.", "Nurion Ltd.", ("organization",)),
        ("We crossed the Hudson River.", "Hudson River", ("river", "place")),
        ("Ann Lee was born in Trondheim.", "Trondheim", ("place",)),
        ("Hudson River is a 1961 song.", "Hudson River", ()),
        ("Numbra is a software library.", "Numbra", ()),
    ],
)
def test_types(text, name, heads):
    said = Said(text)
    assert said.names[name_key(name, True)].heads == heads
    assert set(heads[-1:]) <= set(said.names)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("Nurion makes heat pumps.", {"heat pump"}),
        ("The heat pump works.", {"heat pump"}),
        ("A Heat Pump is efficient.", {"heat pump"}),
        ("We sell a pump.", {"pump"}),
        ("They inspect new geothermal heat pumps.", {"geothermal heat pump"}),
        ("Heat pumps use refrigerants.", {"heat pump", "refrigerant"}),
        ("The following year was, for example, the same kind of thing.", set()),
    ],
)
def test_classes(text, classes):
    assert Said(text).spelled("class") == classes


@pytest.mark.parametrize(
    ("term", "heads"),
    [
        ("industrial heat pumps", ("heatpump", "pump")),
        ("bill of lading", ("bill",)),
        ("biochemistry", ("chemistry",)),
        ("film actor", ("actor", "person")),
        ("carpet", ()),
        ("sea lion", ()),
        ("toy gun", ()),
        ("", ()),
    ],
)
def test_heads_are_nearest_first(term, heads):
    assert analyse_terms([term], "class")[0].heads == heads


def test_terms_of_other_kinds():
    assert analyse_terms(["Williams"], "entity")[0].name == "williams"
    assert analyse_terms(["born in"], "property")[0].name == "p:bornin"


def test_a_question_and_a_passage_agree_on_terms_and_keys():
    text = "who directed the heat pumps of São Paulo's Acme Inc.?"
    question = parse_question(text)
    assert set(analyse(["Sao Paulo directs a heat pump."])[0].terms.split()) <= set(question.terms.split())
    assert {"heatpump", "saopaulo", "acme"} <= {span.key for span in question.spans}
    assert "São Paulo" in {text[span.start : span.end] for span in question.spans}
    assert "the" not in {*question.terms.split(), *(span.key for span in question.spans)}


def test_limited_is_a_company_form():
    assert name_key("Nurion Limited", True) == name_key("Nurion Ltd.", True)
