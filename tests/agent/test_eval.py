import json

import pytest

from builder import Builder, InputError
from builder.query.golden.cases import Case, read_cases
from builder.query.golden.scoring import Score
from builder.query.sparql.guard import Sparql
from tests.agent.shop import MISSING_SOURCE, declare, execute
from tests.llm_server import LlmServer

SUM = "SELECT (SUM(?p) AS ?s) { [] :p:price ?p }"
SUPPLIERS = "SELECT ?s { ?s a :supplier }"
COUNTRIES = "SELECT ?s ?c { ?s :p:country ?c }"
PRICES = "SELECT ?p ?q { [] :p:price ?p; :p:quantity ?q }"
CITY = "SELECT ?c { :r:shop:customer:1 :p:city ?c }"


def run(collection, direct=True, **fields):
    return collection.agent.eval([{"question": "Well?"} | fields], direct=direct).outcomes[0]


@pytest.mark.parametrize(
    ("sparql", "fields", "passed"),
    [
        (SUM, {"number": 20.29}, True),
        (SUM, {"number": 20.3}, False),
        (SUM, {"number": 20.3, "tolerance": 0.01}, True),
        (SUM, {"number": -20.29}, False),
        (SUM, {"number": -20.29, "ignore_sign": True}, True),
        ("SELECT ('12.0'^^unit:kg AS ?w) {}", {"number": 12}, True),
        ("SELECT ('012' AS ?code) {}", {"number": 12}, False),
        (SUM, {"rows": ["20.29"]}, True),
        (PRICES, {"number": 19.99}, False),
        ("SELECT (COUNT(*) AS ?n) { [] :p:city 'Rome' }", {"number": 0}, True),
        ("SELECT (COUNT(*) AS ?n) { [] :p:typo 'Rome' }", {"number": 0}, False),
        (CITY, {"text": "cork"}, True),
        (CITY, {"text": "Cor"}, False),
        (SUM, {"text": "20"}, False),
        (SUPPLIERS, {"text": "Norvik"}, False),
        (SUPPLIERS, {"rows": ["Halden", ":r:shop:supplier:1"]}, True),
        (SUPPLIERS, {"rows": []}, False),
        (SUPPLIERS, {"gold": "SELECT ?n { [] a :supplier; rdfs:label ?n }"}, True),
        (SUPPLIERS, {"gold": COUNTRIES}, False),
        (SUPPLIERS, {"gold": "SELECT"}, False),
        ("SELECT ?c { ?c :p:city 'York' }", {"gold": "SELECT ?c { ?c :p:city 'Leeds' }"}, False),
        (COUNTRIES, {"rows": [["Norway", "Norvik"], ["Denmark", "Halden"]]}, True),
        (COUNTRIES, {"rows": [["Norway", "Halden"], ["Denmark", "Norvik"]]}, False),
        (COUNTRIES, {"gold": SUPPLIERS}, True),
        (PRICES, {"rows": [1, 3]}, False),
        (PRICES.replace("?q {", "?q (1 AS ?x) {"), {"gold": PRICES}, False),
        (PRICES, {"rows": [[0.11, 1], [0.19, 1], [20, 3]], "tolerance": 0.01}, True),
        ("SELECT ?d { [] :p:placed ?d } ORDER BY ?d LIMIT 1", {"rows": ["2024-01-05"]}, True),
        ("ASK { [] a :order }", {"rows": [True]}, True),
        ("", {"gold": SUPPLIERS}, False),
    ],
)
def test_what_passes(fixed_shop, sparql, fields, passed):
    outcome = run(fixed_shop, sparql=sparql, **fields)
    assert (outcome.passed, not outcome.problem) == (passed, passed), outcome.problem


def test_cases_made_in_python_are_checked_and_numbered(fixed_shop):
    case = Case(question="Well?", sparql=SUM, number=20.3, tolerance=0.01)
    assert [(it.id, it.passed) for it in fixed_shop.agent.eval([case], direct=True).outcomes] == [("case 1", True)]
    for fields in ({"evidence": -1}, {"tolerance": -1}, {"tolerance": "1e999999999"}):
        with pytest.raises(InputError, match=f"case 1: .*{next(iter(fields))}"):
            run(fixed_shop, number=1, **fields)


def test_precision_recall_and_f1(fixed_shop):
    assert run(fixed_shop, sparql=SUPPLIERS, rows=["Norvik", "A", "B", "C"]).score == Score(0.5, 0.25, 1 / 3)


def test_an_incomplete_contract_fails_though_the_number_matches(shop, tmp_path):
    case = {"metric": "total_spend", "filters": {"customer": 1}, "number": "0.30"}
    declare(shop, tmp_path)
    assert run(shop, **case).passed
    declare(shop, tmp_path, MISSING_SOURCE)
    problem = run(shop, **case).problem
    assert problem.startswith("the contract is incomplete: Partial") and "expected 0.30" not in problem


def test_documents_and_examples_need_no_model(shop):
    shop.add_text("kettles.txt", "Kettles boil water.")
    shop.add_text("lamps.txt", "Lamps give light.")
    assert run(shop, direct=False, question="What boils?", documents=["kettles.txt"], evidence=1).passed
    assert "lamps.txt" in run(shop, question="What boils?", documents=["lamps.txt"], evidence=1).problem
    shop.agent.save_example("Well?", CITY)
    assert run(shop, text="Cork").passed
    with pytest.raises(InputError, match="--direct"):
        run(shop, direct=False, text="Cork")


def test_a_gold_query_runs_once_for_each_version(shop, tmp_path, monkeypatch):
    ran, real, gold = [], Sparql.run, SUPPLIERS + " # gold"
    monkeypatch.setattr(Sparql, "run", lambda self, query, **options: ran.append(query) or real(self, query, **options))
    with Builder() as other:
        assert all(run(it, sparql=SUPPLIERS, gold=gold).passed for it in (shop, other.collection("shop")))
    assert ran.count(gold) == 1
    execute(tmp_path / "shop.db", "INSERT INTO supplier VALUES (3, 'Arden', 'Wales')")
    shop.sources.ingest()
    assert run(shop, sparql=SUPPLIERS, gold=gold).passed and ran.count(gold) == 2
    assert len(list(shop.cache.glob("sparql/*/results/*"))) == 1


def test_the_command_asks_the_model_and_reports_by_kind(shop, tmp_path, cli, monkeypatch):
    cases = [{"question": "Where?", "text": "Cork", "kind": "place"}, {"question": "How many?", "number": 7}]
    (file := tmp_path / "golden.jsonl").write_text("\n".join(map(json.dumps, cases)))
    with LlmServer(lambda request: "{}" if "response_format" in request else CITY) as llm:
        monkeypatch.setenv("ONTOBUILD_LLM_URL", llm.url)
        monkeypatch.setenv("ONTOBUILD_LLM_MODEL", "scripted")
        report = json.loads(cli("eval", file, "--json", status=1).stdout)
        assert "FAILED line 2: How many?\n    expected 7, got Cork" in cli("eval", "shop", file, status=1).stdout
        file.write_text(json.dumps(cases[:1]))
        assert "1/1" in cli("eval", file).stdout
    assert [(it["kind"], it["passed"], it["tokens"]) for it in report["kinds"]] == [
        ("number", 0, 240),
        ("place", 1, 240),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", '[[case]]\r\nquestion = "매출은 얼마인가?"\r\nnumber = 12345678901234567.89\r\n'),
        ("a.jsonl", '\r\n{"question": "매출은 얼마인가?", "number": 12345678901234567.89}\r\n\r\n'),
        ("a.json", '[\n {"question": "매출은 얼마인가?", "number": "12345678901234567.89"}\n]'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_files_keep_every_digit(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    (case,) = read_cases(tmp_path / name)
    assert (case.question, str(case.number)) == ("매출은 얼마인가?", "12345678901234567.89")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"", "holds no case"),
        ("a.jsonl", b'{"question": "Q", "number": 1}\n{"question"', "line 2 is not"),
        ("a.jsonl", b'{"question": "Q"}', "line 1: a case needs exactly one"),
        ("a.jsonl", b'{"question": "Q", "number": 1, "tolerence": 1}', "tolerence"),
        ("a.jsonl", b'{"question": "Q", "number": "1,234"}', "number"),
        ("a.jsonl", b'{"question": "Q", "number": NaN}', "not a usable number"),
        ("a.jsonl", b'{"question": "Q", "rows": [[1, 2], [3]]}', "same number of values"),
        ("a.jsonl", b'{"question": "Q", "text": " "}', "text"),
        ("a.json", b"[" * 100_000, "recursion"),
        ("a.toml", b'[[cases]]\nquestion = "Q"', r"only \[\[case\]\]"),
        ("a.toml", b'[[case]]\nquestion\xc2\xa0= "Q"', "invisible character U.00A0"),
        ("a.toml", bytes(range(256)) * 3, "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_cases(tmp_path / name)
