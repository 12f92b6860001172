"""Every branch of the loop, against a scripted model."""

import json
from decimal import Decimal

import pytest

from builder import Builder, InputError, NotFoundError, UnavailableError
from builder.graph.decisions.actions import AddNode, Hide, Relate, SetParents
from builder.query.ask.counts import mend_counts
from builder.query.sparql.guard import Sparql
from tests.agent.shop import MISSING_SOURCE, ORDERS_OF, declare
from tests.llm_server import Answer, LlmServer, prompt

CITY = "SELECT ?city { :r:shop:customer:1 :p:city ?city }"


def plan(*entities, **fields):
    return json.dumps({"entities": entities, "hops": 1, "type_filter": False, "metric": "", "filters": []} | fields)


def spend(*filters):
    return plan(metric="total_spend", filters=[{"name": name, "value": value} for name, value in filters])


def ask(collection, question, *replies):
    """The answer and the prompts. The model must be asked once for each reply."""
    script, settings = list(replies), collection.settings
    with LlmServer(lambda request: script.pop(0)) as llm:
        places = {"database_url": settings.database_url, "cache": settings.cache}
        with Builder(**places, llm_url=llm.url, llm_model="scripted") as builder:
            answer = builder.collection(collection.name).agent.ask(question)
    assert len(llm.requests) == len(replies)
    return answer, [prompt(request) for request in llm.requests]


def steps(answer, *kinds):
    return [step.detail for step in answer.steps if step.name in kinds]


def test_a_good_result_passes(fixed_shop):
    reply = f"<think>ASK {{}}</think>Here it is:\n```sparql\n{CITY}\n```"
    answer, prompts = ask(fixed_shop, "Where does Ada live?", plan("Ada Byrne", type_filter=True), reply)
    assert (answer.status, answer.text, answer.query, answer.example) == ("answered", "Cork", CITY, None)
    assert [step.name for step in answer.steps] == ["plan", "link", "slice", "write", "run"]
    assert (answer.prompt_tokens, answer.completion_tokens) == (200, 40)
    for part in ("Ada Byrne: :r:shop:customer:1", ":p:city xsd:string", "Restrict the answer to its class"):
        assert part in prompts[1]


def test_probes_go_by_keyword_then_show_all_then_it_gives_up(fixed_shop):
    wrong = [CITY.replace(":p:city", verb) for verb in (":p:town", ":p:place", ":p:home")]
    answer, prompts = ask(fixed_shop, "In which city is Ada?", plan("Ada Byrne", "Norvik"), *wrong)
    assert (answer.status, answer.query) == ("failed", wrong[2])
    assert answer.text == "No answer: the query failed: the graph has no :p:home"
    assert ':r:shop:customer:1 (Ada Byrne)\n  it :p:city "Cork"\n\n' in prompts[2]
    assert ":r:shop:orders:1 :p:customer it" in prompts[3]
    assert ':r:shop:supplier:1 (Norvik)\n  it :p:country "Norway"' in prompts[3]
    assert steps(answer, "stop") == ["gave up after 2 retries"]


def test_a_retry_sees_a_classes_real_values(fixed_shop):
    query = "SELECT (COUNT(?s) AS ?n) {{ ?s a :supplier; :p:country {} }}"
    answer, prompts = ask(fixed_shop, "Danish ones?", plan(), query.format('"DK"'), query.format('"Denmark"'))
    assert 'members of :supplier\n  it :p:country "Denmark"' in prompts[2]
    assert answer.text == "1"


def test_an_update_is_refused_and_retried(fixed_shop):
    answer, prompts = ask(fixed_shop, "Where?", plan(), "DROP ALL", CITY)
    assert "read-only" in prompts[2] and answer.text == "Cork"


def test_a_zero_is_never_given_as_a_sure_number(fixed_shop):
    answer, _ = ask(fixed_shop, "How many has Zoë?", plan("Zoë"), ORDERS_OF.format(4), ORDERS_OF.format(4))
    assert answer.status == "empty" and answer.text.startswith("The query matched nothing")


@pytest.mark.parametrize("made_up", [":p:buyer", "<urn:other:buyer>", "schema:buyer", "ops:buyer", "<>"])
def test_a_made_up_term_fails_even_when_rows_come_back(fixed_shop, made_up):
    query = "SELECT (COUNT(?c) AS ?n) {{ ?c a :customer FILTER NOT EXISTS {{ [] {} ?c }} }}"
    answer, _ = ask(fixed_shop, "Who never came?", plan(), query.format(made_up), query.format(":p:customer"))
    assert answer.text == "5"


@pytest.mark.parametrize(
    "head",
    [
        "COUNT(?c)",
        "count(*) AS ?n",
        "(COUNT(DISTINCT ?c))",
        "(COUNT ?c AS ?n)",
        "(COUNT(?c) ?n)",
        "(COUNT(?c) AS ?c)",
        "COUNT DISTINCT ?c",
    ],
)
def test_a_malformed_count_is_mended(fixed_shop, head):
    assert fixed_shop.agent.sparql(mend_counts(f"SELECT {head} WHERE {{ ?c a :customer }}")).values() == [(7,)]


def test_mending_leaves_other_counts_alone():
    query = 'SELECT (COUNT(?a) * 2 AS ?n) (1 + COUNT(?a) AS ?m) { ?a ?b "COUNT(?a)" } HAVING (COUNT(?a) > 1)'
    assert mend_counts(query) == query


def test_cheap_repairs_cost_no_retry(fixed_shop):
    answer, _ = ask(fixed_shop, "How many?", plan(), "SELECT COUNT(?o) { ?o :Quantity ?q }")
    assert steps(answer, "repair") == ["rewrote a malformed COUNT", "used :p:quantity for :Quantity"]
    assert answer.text == "3" and ":p:quantity" in answer.query


def test_a_same_labelled_property_stands_in_for_one_that_matched_nothing(shop):
    shop.decisions.apply(AddNode("cities", "property"))
    answer, _ = ask(shop, "Where?", plan(), CITY.replace(":p:city", ":p:cities"))
    assert (answer.text, steps(answer, "repair")) == ("Cork", ["used :p:city for :p:cities"])


@pytest.mark.parametrize("wrong", ["SELECT ?o { ?o :customer ?c }", "SELECT ?o { ?o a :Customer }"])
def test_a_class_is_never_swapped(fixed_shop, wrong):
    answer, _ = ask(fixed_shop, "Where?", plan(), wrong, CITY)
    assert steps(answer, "repair") == []


def test_the_next_candidate_replaces_a_dead_entity_and_the_answer_says_so(fixed_shop):
    answer, _ = ask(fixed_shop, "How many has Sam?", plan("Sam Reed"), ORDERS_OF.format(2))
    assert steps(answer, "repair") == ["used :r:shop:customer:3 for :r:shop:customer:2"]
    assert answer.text.startswith("1\nSam Reed was taken to be :r:shop:customer:3")
    assert "also fits :r:shop:customer:2" in answer.text


def test_namesakes_that_a_query_lumps_together_are_reported(fixed_shop):
    query = 'SELECT (COUNT(?city) AS ?n) { [] rdfs:label "Sam Reed"; :p:city ?city }'
    answer, _ = ask(fixed_shop, "How many homes has Sam?", plan("Sam Reed"), query)
    assert answer.text.startswith("2\nSam Reed was matched as text, and may stand for several")


def test_the_registrys_own_terms_are_not_taken_for_made_up_ones(fixed_shop):
    query = "ASK { GRAPH <urn:shop:registry> { [] a prov:Activity . [] ops:provides :order } }"
    assert ask(fixed_shop, "Were orders read?", plan(), query)[0].text == "Yes."


def test_a_live_entity_is_not_swapped_for_one_that_gives_rows(fixed_shop):
    query = 'ASK { :r:shop:customer:2 :p:city "York" }'
    answer, _ = ask(fixed_shop, "Is Sam in York?", plan("Sam Reed"), query, query)
    assert (answer.status, steps(answer, "repair")) == ("empty", [])


def test_it_gives_up_at_once_when_the_store_is_down(fixed_shop, monkeypatch):
    def down(*_):
        raise UnavailableError("the store is down")

    monkeypatch.setattr(Sparql, "run", down)
    answer, _ = ask(fixed_shop, "Where?", plan(), CITY)
    assert (answer.status, answer.text, answer.query) == ("failed", "No answer: the store is down", CITY)


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        (["no", '{"entities": 3}', plan(metric="profit")], "no usable plan: no metric is named 'profit'"),
        ([plan(), Answer(CITY, finish_reason="length")], "cut off"),
        ([Answer("bad key", status=401)], "401"),
    ],
)
def test_a_model_that_fails(fixed_shop, replies, cause):
    answer, _ = ask(fixed_shop, "Where?", *replies)
    assert answer.status == "failed" and cause in answer.text


def test_it_needs_a_model(fixed_shop):
    with pytest.raises(InputError, match="ONTOBUILD_LLM_URL"):
        fixed_shop.agent.ask("Where?")


def test_a_metric_goes_through_the_contract_and_bad_filters_are_planned_again(fixed_shop):
    bad = [spend(("colour", "red")), spend(("customer", "1"), ("customer", "3"))]
    answer, prompts = ask(fixed_shop, "What has Ada spent?", *bad, spend(("customer", "Ada Byrne")))
    contract = fixed_shop.registry.metric("total_spend", {"customer": "Ada Byrne"})
    assert "total_spend: Total spend. Price times" in prompts[0] and "colour" in prompts[1]
    assert answer.text.startswith(contract.summary) and answer.contract.value == Decimal("0.30") and answer.complete


def test_a_partial_contract_comes_first_and_a_query_is_no_way_round_it(shop, tmp_path):
    declare(shop, tmp_path, MISSING_SOURCE)
    answer, _ = ask(shop, "Total spend?", spend())
    assert answer.text.startswith(shop.registry.metric("total_spend").summary) and not answer.complete
    answer, _ = ask(shop, "Total spend?", plan(), "SELECT (SUM(?p) AS ?s) { [] :p:price ?p }")
    assert answer.text.startswith("Partial") and "kiosk (not connected)" in answer.text and not answer.complete
    assert ask(shop, "Where?", plan(), CITY)[0].complete


def test_text_relations_are_shown_for_a_linked_name(shop):
    for name in ("Osprey", "Tern"):
        shop.decisions.apply(AddNode(name, "entity"))
    shop.decisions.apply(Relate("Osprey", "owns", "Tern"))
    answer, prompts = ask(shop, "Whose is it?", plan("Tern"), "SELECT ?x { ?x :p:owns :tern }")
    assert "object of :p:owns" in prompts[1] and answer.text == "Osprey"


def test_a_class_of_rows_and_names_is_flagged_in_the_slice_and_the_answer(shop):
    shop.decisions.apply(AddNode("Osprey", "entity"))
    shop.decisions.apply(SetParents("Osprey", ("supplier",)))
    answer, prompts = ask(shop, "How many suppliers?", plan(), "SELECT (COUNT(*) AS ?n) { [] a :supplier }")
    assert "class :supplier (rows and names from text" in prompts[1] and "class :product\n" in prompts[1]
    assert answer.text == "3\nThe class Supplier holds names found in text as well as database rows."
    assert shop.agent.sparql("ASK { [] a :supplier }").warnings == answer.text.split("\n")[1:]
    assert shop.agent.sparql("ASK { [] a :product }").warnings == []


def test_a_class_is_mixed_through_its_subclasses_only_for_a_query_that_descends(shop):
    for action in (
        AddNode("party", "class"),
        AddNode("bird", "class"),
        AddNode("Osprey", "entity"),
        SetParents("supplier", ("party",)),
        SetParents("bird", ("supplier",)),
    ):
        shop.decisions.apply(action)

    def warned():
        patterns = (
            "a :supplier",
            "a/rdfs:subClassOf* :supplier",
            "a/rdfs:subClassOf* :party",
            "a/rdfs:subClassOf* :bird",
        )
        return [bool(shop.agent.sparql(f"ASK {{ [] {it} }}").warnings) for it in patterns]

    assert warned() == [False] * 4
    shop.decisions.apply(SetParents("Osprey", ("bird",)))
    assert warned() == [False, True, True, False]
    assert "class :party (rows and names from text" in shop.agent.describe_class("party").text


def test_a_name_and_the_row_that_it_is_are_one_thing(shop):
    shop.add_text("a", "Norvik is a supplier. Norvik is based in Bergen.")
    query = "SELECT ?country { :norvik owl:sameAs/:p:country ?country }"
    answer, prompts = ask(shop, "Which country is Norvik in?", plan("Norvik"), query)
    assert "  owl:sameAs :r:shop:supplier:1\n" in prompts[1] and answer.text == "Norway"
    assert shop.agent.sparql("SELECT (COUNT(*) AS ?n) { ?s a :supplier MINUS { ?s owl:sameAs [] } }").values() == [(2,)]


def test_a_superclass_is_no_way_round_the_contract(shop, tmp_path):
    declare(shop, tmp_path, MISSING_SOURCE)
    shop.decisions.apply(AddNode("sale", "class"))
    shop.decisions.apply(SetParents("order", ("sale",)))
    answer, _ = ask(shop, "How many sales?", plan(), "SELECT (COUNT(*) AS ?n) { [] a/rdfs:subClassOf* :sale }")
    assert answer.text.startswith("Partial") and answer.text.endswith("\n3") and not answer.complete


def test_comparisons_without_spaces_are_not_taken_for_a_made_up_term(fixed_shop):
    answer, _ = ask(fixed_shop, "How many?", plan(), "SELECT ?q { [] :p:quantity ?q FILTER(?q<5&&?q>1) }")
    assert answer.text == "3"


def test_a_verified_question_needs_no_model_and_a_near_one_is_shown_it(shop):
    example = shop.agent.save_example("Where does Ada Byrne live?", CITY)
    shop.agent.save_example("How many suppliers are there?", "SELECT (COUNT(*) AS ?n) { [] a :supplier }")
    answer, _ = ask(shop, "where does ada  byrne live")
    assert answer.example == example and answer.text.startswith(f"Cork\nFrom the verified example {example.id}")
    answer, prompts = ask(shop, "In which town does Ada live?", plan(), CITY.replace(" {", "\n{"))
    assert CITY in prompts[1] and "suppliers" not in prompts[1] and answer.example == example
    answer, _ = ask(shop, "Where does Björn live?", plan(), CITY.replace(":1", ":7"))
    assert (answer.text, answer.example) == ("Umeå", None)


def test_an_example_that_the_graph_has_outgrown_is_not_used(shop):
    shop.agent.save_example("Where?", CITY)
    shop.decisions.apply(Hide("p:city"))
    answer, prompts = ask(shop, "Where?", plan(), "ASK {}")
    assert "no longer works" in steps(answer, "example")[0] and CITY not in prompts[1] and answer.example is None


def test_examples_are_saved_replaced_and_removed(builder):
    agent, other = builder.collection("a").agent, builder.collection("b").agent
    first, second = agent.save_example("Over 10?", "ASK {}"), agent.save_example("over 10", "ASK { }", author="kim")
    assert first.id == second.id and agent.examples() == [second] and other.examples() == []
    for query in ("ASK {", "DROP ALL", "ASK { ?s :p:typo ?o }"):
        with pytest.raises(InputError, match="not saved"):
            agent.save_example("Bad?", query)
    with pytest.raises(NotFoundError):
        other.remove_example(first.id)
    agent.remove_example(first.id)
    assert agent.examples() == []
