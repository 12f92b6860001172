"""What the cases read beside the corpus: a source database, a contract, a glossary, and a document a round."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.llm_server import Answer, prompt

COUNT = "SELECT (COUNT(?it) AS ?n) { ?it a :customer }"
CASES = [{"question": "How many customers are there?", "gold": COUNT, "sparql": COUNT}]

_CONTRACT = """[metrics.spend]
label = "Total spend"
definition = "Price times quantity, over all orders."
requires = "Order"
sum = "price * quantity"
"""
_SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, price NUMERIC(10, 2), quantity INTEGER
);
"""
_DEPOT = "CREATE TABLE shelves (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO shelves VALUES (1, 'North');"


def write_first(folder: Path, passages: int) -> None:
    """The shop grows with the corpus: two orders a passage, and a customer for every ten passages."""
    (folder / "contract.toml").write_text(_CONTRACT)
    (folder / "golden.json").write_text(json.dumps(CASES))
    (folder / "terms.txt").write_text("company\nperson\nfilm\nalbum\ncity\nrecord company\n")
    (folder / "inbox").mkdir()
    with closing(sqlite3.connect(folder / "depot.db")) as depot:
        depot.executescript(_DEPOT)
    with closing(sqlite3.connect(folder / "shop.db")) as shop, shop:
        shop.executescript(_SHOP)
        customers = [(f"Buyer {number}", f"Town {number % 20}") for number in range(1 + passages // 10)]
        shop.executemany("INSERT INTO customers (name, city) VALUES (?, ?)", customers)
    _add_orders(folder, 2 * passages)


def write_round(folder: Path, name: str) -> None:
    """New things to add, all called after `name`, and 200 new orders."""
    (folder / "inbox" / "note.md").write_text(
        f"# {name} Robotics\n\n{name} Robotics is a company. {name} Robotics acquired {name} Energy. "
        f"{name} Energy supplies {name} Traders. Maria {name} founded {name} Traders.\n"
    )
    (folder / "more.csv").write_text(f"term,parent,synonyms\n{name} pump,machine,{name} mover\n")
    _add_orders(folder, 200)


def _add_orders(folder: Path, count: int) -> None:
    chance = random.Random(count)
    with closing(sqlite3.connect(folder / "shop.db")) as shop, shop:
        [(customers,)] = shop.execute("SELECT count(*) FROM customers")
        rows = [
            (chance.randint(1, customers), chance.randint(1, 9999) / 100, chance.randint(1, 9)) for _ in range(count)
        ]
        shop.executemany("INSERT INTO orders (customer_id, price, quantity) VALUES (?, ?, ?)", rows)


def reply(request: dict) -> Answer:
    """The mock language model. Each call costs 2,000 tokens, so a budget sets the number of calls."""
    asked = json.dumps(request)
    if request.get("stream"):
        text = "The first passage says so [S1]."
    elif "type_filter" in asked:
        text = json.dumps({"entities": [], "hops": 1, "type_filter": False, "metric": "", "filters": []})
    else:
        text = COUNT if CASES[0]["question"] in prompt(request) else '{"relations": []}'
    return Answer(text, usage=(1900, 100))
