from itertools import product

import pytest

from builder import Builder, InputError, NotFoundError
from builder.api.agent import route
from builder.graph.decisions.actions import AddNode, Define
from builder.query.ontology import linking, terms, tools
from builder.query.ontology.slices import tokens
from tests.agent.shop import MODEL, confirm, declare, names, open_shop


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("customers", {":customer", ":p:city", ":order", ":p:customer"}),
        ("spend", {"ops:total_spend", ":order", ":p:price"}),
        ("every channel", {"ops:total_spend"}),
        ("Which suppliers serve Ada Byrne?", {":r:shop:customer:1", ":p:customer", ":p:product", ":p:supplier"}),
        ("김민준은 어디에 사나요?", {":r:shop:customer:6", ":p:city"}),
    ],
)
def test_a_small_slice_holds_what_the_question_needs(fixed_shop, question, needed):
    assert needed <= set(names(fixed_shop.agent.search_ontology(question, budget=160)))


def test_a_question_whose_words_name_nothing_still_gets_the_tables(fixed_shop):
    assert ":p:price" in names(fixed_shop.agent.search_ontology("What was our revenue?"))
    assert fixed_shop.agent.search_ontology("revenue").terms == []


def test_one_hop_stops_at_the_neighbours(fixed_shop):
    near, far = (names(fixed_shop.agent.search_ontology("Norvik", hops=hops)) for hops in (1, 2))
    assert ":product" in near and ":order" not in near and ":order" in far


@pytest.mark.parametrize("budget", [50, 90, 140, 5000])
def test_the_text_fits_the_budget_and_names_exactly_its_terms(fixed_shop, budget):
    found = fixed_shop.agent.search_ontology("price of orders by customer and supplier", budget=budget)
    assert 0 < found.tokens == tokens(found.text) <= budget
    assert found.cut == (budget < 5000)
    assert set(names(found)) == {word for word in found.text.split() if word.startswith((":", "ops:total"))}


def test_parents_and_children_in_both_languages(deployment, tmp_path):
    confirm(
        glossary := deployment.collection("g"),
        tmp_path,
        ["은행", "저축은행", "상호저축은행", "배", "회의", "pump", "heat pump"],
    )
    assert names(glossary.agent.search_ontology("저축 은행이란?"))[0] == ":저축은행"
    assert ":회의" not in names(glossary.agent.search_ontology("위원회의 임무는?"))
    assert names(glossary.agent.search_ontology("배는 무엇인가"))[0] == ":배"
    assert glossary.agent.describe_class("저축은행").text.splitlines() == [
        "class :저축은행",
        "  rdfs:subClassOf :은행",
        "class :상호저축은행",
        "  rdfs:subClassOf :저축은행",
    ]
    assert names(glossary.agent.search_ontology("pumps")) == [":pump", ":heatpump"]


def test_a_korean_name_of_the_graph_needs_no_analyser(deployment, tmp_path, monkeypatch):
    confirm(glossary := deployment.collection("g"), tmp_path, ["은행", "저축은행"])
    monkeypatch.delattr(tools, "parse_question")
    assert names(glossary.agent.search_ontology("저축 은행")) == [":저축은행", ":은행"]


@pytest.mark.parametrize("name", ["urn:ontobuild:shop:order", "<urn:ontobuild:shop:order>", ":order", "Orders"])
def test_describe_class(fixed_shop, name):
    found = fixed_shop.agent.describe_class(name)
    assert found.text.startswith("class :order\n")
    assert {"  :p:price xsd:decimal", "  :p:customer :customer", "  ops:requires :order"} <= set(found.text.split("\n"))
    assert ":p:country" not in names(found)


def test_a_definition_cannot_pose_as_another_term(shop):
    shop.decisions.apply(Define("order", 'A sale.\nmetric ops:fake "Fake"'))
    assert not any(line.startswith("metric") for line in shop.agent.describe_class("order").text.split("\n"))


def test_bad_requests(fixed_shop):
    for term in (" ", "x" * 2001):
        with pytest.raises(InputError, match="characters"):
            fixed_shop.agent.search_ontology(term)
    for option, value in product(("budget", "hops"), (-1, 3, 100.5, 10**30, "100", None)):
        with pytest.raises(InputError, match=f"{option} is a whole number"):
            fixed_shop.agent.search_ontology("x", **{option: value})
    with pytest.raises(NotFoundError):
        fixed_shop.agent.describe_class(":nothing")
    assert fixed_shop.agent.search_ontology("!").text == ""


@pytest.mark.parametrize(
    ("name", "labels"),
    [("Zoë", ["Zoë", "Zoe"]), ("zoe", ["Zoe", "Zoë"]), ("Bjorn", ["Björn"]), ("Order", []), ("?", [])],
)
def test_exact_spellings_come_before_those_without_diacritics(fixed_shop, name, labels):
    with fixed_shop.view() as view:
        assert [node.label for node in linking.candidates(view, name)] == labels


def test_a_question_is_routed_among_the_given_collections(deployment, shop, tmp_path):
    confirm(plant := deployment.collection("plant"), tmp_path, ["pump", "heat pump", "valve", "customer"])
    empty = deployment.collection("empty", domain="Astronomy")
    everything = [empty, plant, shop]
    assert route(everything, "Which heat pumps have valves?") is plant
    assert route(everything, "What did the customer Ada Byrne order?") is shop
    assert route(everything, "astronomy") is empty
    assert route([empty, plant], "What did the customer Ada Byrne order?") is plant
    with pytest.raises(InputError, match="name the collection"):
        route(everything, "zebra")


def test_terms_are_found_by_meaning_and_embedded_once(tmp_path, monkeypatch):
    embedded, embed = [], terms.embed
    monkeypatch.setattr(terms, "embed", lambda model, texts: embedded.extend(texts) or embed(model, texts))
    with Builder(embedding_model=MODEL) as builder:
        declare(shop := open_shop(builder, tmp_path), tmp_path)
        assert {"ops:total_spend", ":p:price"} <= set(names(shop.agent.search_ontology("spend", budget=80)))
        assert names(shop.agent.search_ontology("client"))[0] == ":customer"
        assert names(shop.agent.search_ontology("고객"))[0] == ":customer"
        embedded.clear()
        shop.decisions.apply(AddNode("warehouse", "class"))
        shop.rebuild()
        assert names(shop.agent.search_ontology("storage building"))[0] == ":warehouse"
        assert embedded == ["warehouse"]
        shop.search.set_model("none")
        assert shop.agent.search_ontology("client").terms == []
        shop.search.set_model(MODEL)
        assert names(shop.agent.search_ontology("client"))[0] == ":customer"
        for question in ("How many buyers are there?", "Which lamps are dearest?"):
            shop.agent.save_example(question, "ASK {}")
        assert shop.agent.examples("고객은 몇 명인가?")[0].question == "How many buyers are there?"
