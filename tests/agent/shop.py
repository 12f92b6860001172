"""A small shop's database and contract."""

import sqlite3
from contextlib import closing

MODEL = "ibm-granite/granite-embedding-107m-multilingual"

SCHEMA = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE supplier (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, supplier_id INTEGER REFERENCES supplier);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, product_id INTEGER REFERENCES product,
    price DECIMAL(10, 2), quantity INTEGER, placed DATE
);
INSERT INTO customer VALUES
    (1, 'Ada Byrne', 'Cork'), (2, 'Sam Reed', 'Leeds'), (3, 'Sam Reed', 'York'), (4, 'Zoë', 'Gent'), (5, 'Zoe', '=1+1'),
    (6, '김민준', '서울'), (7, 'Björn', 'Umeå');
INSERT INTO supplier VALUES (1, 'Norvik', 'Norway'), (2, 'Halden', 'Denmark');
INSERT INTO product VALUES (1, 'Kettle', 1), (2, 'Lamp', 2);
INSERT INTO orders VALUES
    (1, 1, 1, 0.10, 1, '2024-01-05'), (2, 1, 2, 0.20, 1, '2024-02-05'), (3, 3, 1, 19.99, 3, '2024-03-05');
"""

CONTRACT = """
[metrics.total_spend]
label = "Total spend"
definition = "Price times quantity, over every channel."
requires = "Order"
sum = "price * quantity"
"""
MISSING_SOURCE = CONTRACT + '[sources.kiosk]\nprovides = "Order"\n'

ORDERS_OF = "SELECT (COUNT(?o) AS ?n) {{ ?o :p:customer :r:shop:customer:{} }}"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def open_shop(builder, folder, name="shop"):
    execute(folder / f"{name}.db", SCHEMA)
    collection = builder.collection(name)
    collection.sources.add("shop", f"sqlite:///{folder}/{name}.db")
    collection.sources.ingest()
    return collection


def declare(collection, folder, contract=CONTRACT):
    (folder / "contract.toml").write_text(contract)
    collection.registry.load(folder / "contract.toml")


def confirm(collection, folder, terms):
    (folder / "terms.txt").write_text("\n".join(terms))
    collection.decisions.glossary(folder / "terms.txt")


def names(found):
    return [term.name for term in found.terms]
