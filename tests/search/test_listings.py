import sqlite3
from contextlib import closing

import pytest

from builder import Builder
from builder.search import members
from tests.graphs import add
from tests.search.conftest import LIBRARY
from tests.texts import company

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
    total REAL, weight REAL, placed DATE);
CREATE TABLE parcels (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, seconds INTEGER);
CREATE TABLE 계약 (번호 INTEGER PRIMARY KEY, 금액 INTEGER, 체결일 DATE, 지역 TEXT);
INSERT INTO customers VALUES (1, 'Ada Whitlock', 'Brazil'), (2, 'Bo Lindgren', 'Sweden'), (3, 'Over The Top', 'Brazil');
INSERT INTO parcels VALUES (1, 1, 30), (2, 1, 200), (3, 200, 90);
INSERT INTO 계약 VALUES (1, 30000, '2019-05-01', '서울'), (2, 5000000, '2020-03-05', '부산'),
    (3, 70000000, '2021-01-01', '서울');
"""


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def shop(request, tmp_path_factory):
    """Order n has a total of 10n and a weight of 201 - n; the first 50 are Ada's, and from 2019."""
    folder = tmp_path_factory.mktemp("shop")
    with closing(sqlite3.connect(folder / "shop.db")) as source, source:
        source.executescript(SHOP)
        orders = [
            (n, 1 if n <= 50 else 2, 10 * n, 201 - n, "2019-06-01" if n <= 50 else "2020-03-05") for n in range(1, 201)
        ]
        source.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", orders)
    url = (
        f"sqlite:///{folder}/graph.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres").new_database()
    )
    with Builder(database_url=url, embedding_model="none", cache=str(folder), broker_url="", mirror_url="") as builder:
        collection = builder.collection("shop")
        collection.sources.add("shop", f"sqlite:///{folder}/shop.db")
        collection.sources.ingest()
        yield collection


@pytest.mark.parametrize(
    ("question", "total", "first", "ignored"),
    [
        ("How many orders are there?", 200, "", []),
        ("orders over 500", 150, "510", []),
        ("orders of at least 1,990", 2, "1990", []),
        ("orders with a weight under 3", 2, "2", []),
        ("orders between 100 and 120", 3, "100", []),
        ("orders before 2020", 50, "2019-06-01", []),
        ("orders after 2020", 0, None, []),
        ("orders since March 2020", 150, "2020-03-05", []),
        ("orders over 400 in 2019", 10, "2019-06-01", []),
        ("the largest order", 200, "2000", []),
        ("the 3 orders with the lowest weight", 200, "1", []),
        ("the largest order of Ada Whitlock", 50, "500", []),
        ("How many orders does Bo Lindgren have?", 150, "", []),
        ("How many parcels has Ada Whitlock?", 2, "", []),
        ("parcels over 2 minutes", 1, "200", []),
        ("List all customers in Brazil", 2, "", []),
        ("How many customers like pizza?", 3, "", ["like", "pizza"]),
        ("How many customers before 2020?", 3, "", ["before 2020"]),
        ("계약은 모두 몇 건인가?", 3, "", []),
        ("금액이 500만 원 이상인 계약", 2, "5000000", []),
        ("500만을 초과하는 계약은?", 1, "70000000", []),
        ("2020년 이전에 체결한 계약", 1, "2019-05-01", []),
        ("금액이 가장 큰 계약은?", 3, "70000000", []),
        ("서울 지역의 계약을 모두 보여줘", 2, "", []),
    ],
)
def test_counts_filters_and_sorts_rows(shop, question, total, first, ignored):
    (listing,) = shop.search(question).listings
    assert (listing.total, listing.rows, listing.names, listing.ignored) == (total, total, 0, ignored)
    assert (listing.members[0].value.removesuffix(".0") if listing.members else None) == first
    assert len(listing.members) <= 150 and listing.cut == (len(listing.members) < total)


@pytest.mark.parametrize("question", ["Which country is Ada Whitlock from?", "Over The Top", "Why was my order late?"])
def test_other_questions_get_no_listing(shop, question):
    assert shop.search(question).listings == []


def test_a_row_is_linked_by_its_label(shop):
    fact = shop.search("Which country is Bo Lindgren from?").facts[0]
    assert (fact.object, fact.sources) == ("Sweden", ("r:shop:customers:2",))


def test_names_are_counted_exactly_through_subclasses(embedded):
    kinds = ["savings bank", "bank"]
    add(embedded, {f"d{n}": f"{company(n)} Trust is a {kinds[n % 2]}." for n in range(160)})
    (listing,) = embedded.search("How many banks are there?").listings
    assert str(listing) == "bank: 160 names found in text; the first 150 listed; 1 subclass"
    assert embedded.search("list all savings banks").listings[0].total == 80


def test_a_question_that_gets_no_listing_reads_no_members(library, monkeypatch):
    monkeypatch.setattr(members, "named_members", None)
    for question in ["What was the film?", "How many films did Karl Vogt make?", "the first film of Hugo Ferrand"]:
        assert library.search(question).listings == []


def test_names_are_narrowed_by_a_relation_or_a_text_value(collection):
    table = "| Pump | Colour |\n| --- | --- |\n| Borealis One | deep red |\n| Borealis Two | blue |"
    add(collection, {**LIBRARY, "table": table})
    for question, member in [("List all films by Pavel Dunstan", "Winter Orchard"), ("all BLUE pumps", "Borealis Two")]:
        (listing,) = collection.search(question).listings
        assert list(map(str, listing.members)) == [member]


def test_values_in_text_are_compared_in_one_unit_and_one_folder(embedded):
    table = "| Pump | Mass |\n| --- | --- |\n"
    add(
        embedded,
        {"a/t": table + "| Borealis One | 12 kg |\n| Borealis Two | 900 kg |", "b/t": table + "| Zephyr X | 700 kg |"},
    )

    def listed(question, **options):
        return [str(it) for listing in embedded.search(question, **options).listings for it in listing.members]

    assert listed("pumps over 0.5 tonnes") == ["Borealis Two: 900 kg", "Zephyr X: 700 kg"]
    assert listed("the heaviest pump", folder="b") == ["Zephyr X: 700 kg"]
    assert listed("pumps over 500 dollars") == []
