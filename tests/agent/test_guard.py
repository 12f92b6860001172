import csv
import io
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Store

from builder import InputError
from builder.documents import clean
from builder.query.sparql import pool
from builder.query.sparql.results import QueryError, Term
from tests.llm_server import LlmServer

MANY = " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(6))


@pytest.fixture
def sparql(fixed_shop):
    return fixed_shop.agent.sparql


class Listener(LlmServer):
    """Counts connections, whatever they ask."""

    connections = 0

    def verify_request(self, *_):
        self.connections += 1
        return False


@pytest.fixture(scope="module")
def listener():
    with Listener() as server:
        yield server


def test_money_stays_exact(sparql):
    assert sparql("SELECT (SUM(?p) AS ?s) { ?o :p:price ?p FILTER(?p < 1) }").values() == [(Decimal("0.3"),)]
    assert sparql("SELECT (SUM(?p * ?q) AS ?s) { ?o :p:price ?p; :p:quantity ?q }").values() == [(Decimal("60.27"),)]


@pytest.mark.parametrize("expression", ["0.0000000001 * 0.0000000001", '"a" + 1', "9223372036854775807 + 1"])
def test_what_cannot_be_computed_exactly_is_reported(sparql, expression):
    table = sparql(f"SELECT ({expression} AS ?x) {{}}")
    assert table.rows == [[None]]
    assert "?x could not be computed" in table.warnings[0]


@pytest.mark.parametrize(
    ("pattern", "warning"),
    [
        ("?c a :customer FILTER NOT EXISTS { [] :p:buyer ?c }", "The graph has no :p:buyer:"),
        ("?c a :Customer; schema:name []", "The graph has no :Customer, schema:name:"),
        ("?c a :customer OPTIONAL { ?c rdfs:comment|skos:altLabel|owl:sameAs|ops:requires [] }", ""),
        ('[] :p:placed ?d FILTER(?d >= "2024-02-01")', ":p:placed holds xsd:date, and is compared with xsd:string"),
        ('[] :p:placed ?d FILTER(?d != "2024-02-01T00:00:00"^^xsd:dateTime)', ":p:placed holds xsd:date, and is"),
        ("[] :p:placed ?d FILTER(?d < 2025)", ":p:placed holds xsd:date, and is compared with xsd:integer"),
        ('[] :p:placed ?d FILTER(?d >= "2024-02-01"^^xsd:date && YEAR(?d) = 2024 && STR(?d) > "2")', ""),
        ('[] :p:placed ?d; :p:price ?p FILTER(?p > 1 && IF(BOUND(?d), "a", "b") = "a")', ""),
    ],
)
def test_a_count_that_would_be_silently_wrong_has_a_warning(sparql, pattern, warning):
    warnings = sparql(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}").warnings
    assert [it[: len(warning)] for it in warnings] == [warning] * bool(warning)


def test_quantities_are_shown_in_a_slice_and_not_compared_unawares(builder):
    plant = builder.collection("plant")
    plant.add_text("a", "| Pump | Weight |\n|-|-|\n| Aquila | 12 kg |\n| Borea | 2 t |")
    assert "property :p:weight unit:kg unit:t" in plant.agent.search_ontology("weight").text
    for ending, warned in (
        ("FILTER(?w > 10) }", True),
        ("} ORDER BY DESC(?w)", True),
        ("FILTER(DATATYPE(?w) = unit:kg && xsd:decimal(STR(?w)) > 10) }", False),
        ("}", False),
    ):
        warnings = plant.agent.sparql(f"SELECT ?w {{ [] :p:weight ?w {ending}").warnings
        assert [it.partition(". ")[0] for it in warnings] == [":p:weight holds unit:kg, unit:t"] * warned


def test_the_registry_is_in_the_default_graph_and_under_its_name(sparql):
    pattern = "ops:total_spend ops:requires ?class"
    for query in (f"SELECT * {{ {pattern} }}", f"SELECT * {{ GRAPH <urn:shop:registry> {{ {pattern} }} }}"):
        assert sparql(query).values() == [("urn:ontobuild:shop:order",)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { sErViCe SILENT <URL> { ?s ?p ?o } }",
        "ASK { FILTER NOT EXISTS { { SELECT * { OPTIONAL { SERVICE<URL>{ ?s ?p ?o } } } } } }",
        "ASK { VALUES ?u { <URL> } SERVICE?u{ ?s ?p ?o } }",
        "PREFIX : <URL> ASK { SERVICE:x { ?s ?p ?o } }",
        "PREFIX : <URL> PREFIX SERVIAE: <urn:x> ASK { SERVICE:x { ?s ?p ?o } }",
        "ASK { OPTIONAL { ?s ?p 1SERVICE <URL> { ?s ?p ?o } } }",
        "ASK { FILTER(1<2)SERVICE#>\n<URL> { ?s ?p ?o } }",
        "ASK { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "ASK { SERVI\\u0043E <URL> { ?s ?p ?o } }",
        "ASK { SERV\0ICE <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
        "SELECT * {} ; LOAD <URL>",
    ],
)
def test_no_query_reaches_another_server(sparql, listener, query):
    with pytest.raises(QueryError):
        sparql(query.replace("URL", listener.url))
    assert listener.connections == 0


def test_the_engine_alone_would_reach_it():
    with Listener() as server, pytest.raises((OSError, RuntimeError)):
        Store().query(f"ASK {{ SERVICE <{server.url}> {{ ?s ?p ?o }} }}")
    assert server.connections


def test_from_fetches_nothing(sparql, listener):
    assert sparql(f"SELECT * FROM <{listener.url}> {{ ?s ?p ?o }}").rows == []
    assert listener.connections == 0


def test_the_word_service_is_fine_as_a_name_or_text(sparql):
    bound = 'BIND(CONCAT("SERVICE <x> {}", STR(service:load)) AS ?service)'
    query = f"PREFIX service: <urn:service:> SELECT ?service {{ {bound} }} # service"
    assert sparql(query).values() == [("SERVICE <x> {}urn:service:load",)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("INSERT DATA { :a :b :c }", "INSERT is not allowed"),
        ("PREFIX x: <urn:x> # note\n delete where { ?s ?p ?o }", "DELETE is not allowed"),
        ("DROP ALL", "read-only"),
        ("ASK { SERVICE <urn:x> {} }", "SERVICE is not allowed"),
        ("SELECT ?x {\n ?x a }", "malformed at line 2"),
        ("ASK { ?x rdfs:label “Zoe” }", "U.201C LEFT DOUBLE QUOTATION MARK"),
        ("SELECT\xa0?x {}", "U.00A0 NO-BREAK SPACE"),
        ("ASK { ?x a foo:bar }", "Prefix not found$"),
        ("SELECT (<urn:f>(1) AS ?x) {}", "urn:f"),
        (" ", "1 to 100,000 characters"),
        ("#" * 100_001, "1 to 100,000 characters"),
        ("ASK " + "{" * 40_000 + "}" * 40_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(sparql, query, message):
    with pytest.raises(QueryError, match=message):
        sparql(query)
    assert sparql("ASK { [] a :customer }").values() == [(True,)]


@pytest.mark.parametrize(("limit", "truncated"), [(6, True), (7, False)])
def test_the_row_cap_is_reported_only_when_it_cuts(sparql, limit, truncated):
    table = sparql("SELECT ?c { ?c a :customer }", limit=limit)
    assert (len(table.rows), table.truncated, bool(table.warnings)) == (limit, truncated, truncated)


@pytest.mark.parametrize("option", ["limit", "timeout"])
@pytest.mark.parametrize("value", [0, -1, 10**400, float("nan"), "10", None], ids=lambda value: str(value)[:5])
def test_an_absurd_limit_is_named(sparql, option, value):
    with pytest.raises(InputError, match=f"^{option} is .*from"):
        sparql("ASK {}", **{option: value})


def test_a_running_query_holds_no_connection_to_the_database(fixed_shop, monkeypatch):
    busy, real = [], pool.Engine.run
    connections = fixed_shop.database.engine.pool
    monkeypatch.setattr(pool.Engine, "run", lambda *given: busy.append(connections.checkedout()) or real(*given))
    fixed_shop.agent.sparql("ASK {}")
    assert busy == [0]


def test_the_time_limit_ends_the_process_that_does_the_work(sparql):
    with pool.engine() as engine:
        process = engine.process
    with pytest.raises(QueryError, match=r"time limit of 0\.2 s"):
        sparql(f"SELECT (COUNT(*) AS ?n) {{ {MANY} }}", timeout=0.2)
    assert process.poll() is not None
    assert sparql("ASK {}").values() == [(True,)]


def test_memory_is_bounded(sparql, monkeypatch):
    pool.processes.close()
    monkeypatch.setattr(pool, "MEMORY", 300 << 20)
    doubled = " ".join(f"BIND(CONCAT(?x{n}, ?x{n}) AS ?x{n + 1})" for n in range(34))
    with pytest.raises(QueryError, match="memory limit of 300 MB"):
        sparql(f'SELECT (STRLEN(?x34) AS ?n) {{ BIND("x" AS ?x0) {doubled} }}', timeout=60)


@given(st.text(alphabet=st.sampled_from(list("\"'\\\n\r{}#<>?$u0^@ a가😀\0\ud800")) | st.characters()))
def test_any_text_enters_as_one_term(fixed_shop, text):
    assert fixed_shop.agent.sparql("SELECT ?x { BIND(?text AS ?x) }", {"text": text}).values() == [(clean(text),)]


@pytest.mark.parametrize(
    ("query", "value", "rows"),
    [
        ("SELECT ?v ?city { [] rdfs:label ?v; :p:city ?city }", "Ada Byrne", [("Ada Byrne", "Cork")]),
        ("SELECT ?q { [] :p:price $v; :p:quantity ?q }", Decimal("19.990"), [(3,)]),
        ("SELECT ?q { [] :p:placed ?d; :p:quantity ?q FILTER(?d>?v) }", date(2024, 3, 1), [(3,)]),
        ("SELECT ?q { [] :p:quantity ?q FILTER(?q<?v&&?q>1&&?v>0) }", 5, [(3,)]),
        ("SELECT (COUNT(*) AS ?n) { [] a ?v } GROUP BY (?v)", Term("uri", "urn:ontobuild:shop:order"), [(3,)]),
        ('SELECT ("?v" AS ?x) (?v AS ?y) {} # ?v', True, [("?v", True)]),
    ],
)
def test_parameters(sparql, query, value, rows):
    assert sparql(query, {"v": value}).values() == rows


@pytest.mark.parametrize(
    "parameters",
    [{"w": 1}, {"v": Term("uri", "urn:a> } #")}, {"v": Term("bnode", "b")}, {"v": float("nan")}, {"v": None}],
)
def test_a_bad_parameter_is_refused(sparql, parameters):
    with pytest.raises(QueryError):
        sparql("ASK { ?s ?p ?v }", parameters)


def test_csv_holds_no_formula(sparql):
    table = sparql('SELECT ?city (-5 AS ?n) { [] rdfs:label "Zoe"; :p:city ?city }')
    assert list(csv.reader(io.StringIO(table.serialise("text/csv").decode()))) == [["city", "n"], ["'=1+1", "-5"]]
