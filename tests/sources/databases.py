"""Source databases for the tests to fill and change."""

import uuid

from sqlalchemy import NullPool, create_engine, text

from builder.sources.address import parse
from tests import graphs

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(60), referrer_id INTEGER, updated_at TIMESTAMP NULL,
    FOREIGN KEY (referrer_id) REFERENCES customers (id));
CREATE TABLE tags (code VARCHAR(20) PRIMARY KEY, name VARCHAR(60));
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, price NUMERIC(20, 2), updated_at TIMESTAMP NULL,
    FOREIGN KEY (customer_id) REFERENCES customers (id));
CREATE TABLE order_tags (order_id INTEGER, tag_code VARCHAR(20), PRIMARY KEY (order_id, tag_code),
    FOREIGN KEY (order_id) REFERENCES orders (id), FOREIGN KEY (tag_code) REFERENCES tags (code))
"""
SHOP_ROWS = """
INSERT INTO customers VALUES (1, 'Sam Lee', NULL, '2024-01-01 09:00:00'), (2, 'Sam Lee', 1, '2024-01-02 09:00:00');
INSERT INTO tags VALUES ('a/b', 'Gift');
INSERT INTO orders VALUES (1, 1, 10.10, '2024-02-01 09:30:00'), (2, 2, NULL, NULL);
INSERT INTO order_tags VALUES (1, 'a/b')
"""
# Foreign keys are not enforced, so that a child can come before its parent.
_SETUP = {
    "sqlite": ["PRAGMA synchronous = OFF"],
    "postgresql": ["SET session_replication_role = replica"],
    "mysql": ["SET foreign_key_checks = 0, sql_mode = 'ANSI_QUOTES', time_zone = '+00:00'"],
}


class Source:
    def __init__(self, url, folder):
        self.url, self._folder = url, folder
        self.engine = create_engine(parse(url).resolve(), poolclass=NullPool)

    def run(self, *scripts):
        with self.engine.begin() as connection:
            statements = [it for script in scripts for it in script.split(";") if it.strip()]
            for statement in (*_SETUP[self.engine.name], *statements):
                connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        return self

    def insert(self, table, rows):
        with self.engine.begin() as connection:
            slots = ", ".join(f":c{place}" for place in range(len(rows[0])))
            values = [{f"c{place}": cell for place, cell in enumerate(row)} for row in rows]
            connection.execute(text(f"INSERT INTO {table} VALUES ({slots})"), values)
        return self

    def scalar(self, query):
        with self.engine.connect() as connection:
            return connection.exec_driver_sql(query).scalar()

    def file(self, content):
        path = self._folder / f"{uuid.uuid4().hex}.toml"
        path.write_text(content, encoding="utf-8")
        return path

    def into(self, collection, mapping="", name="shop"):
        """Adds and ingests it, and returns what was chosen."""
        chosen = collection.sources.add(name, self.url, mapping=self.file(mapping) if mapping else None)
        collection.sources.ingest()
        return chosen

    def fresh(self, builder, mapping=""):
        collection = builder.collection(f"fresh{uuid.uuid4().hex[:8]}")
        self.into(collection, mapping)
        return graphs.export(collection)


def rows(collection):
    """For each row's id, without `r:shop:`, its label and its values by property."""
    return {
        it["node"].removeprefix("r:shop:"): {"": it["label"]}
        | {v["predicate"][2:]: v["lexical"] for v in it.get("values", ())}
        for it in graphs.lines(collection)
        if it.get("table")
    }


def relations(collection):
    found = (it for it in graphs.lines(collection) if it.get("edge") == "relation")
    return {tuple(it[part].removeprefix("r:shop:") for part in ("from", "predicate", "to")) for it in found}


def assert_counts_are_exact(collection):
    lines, counts = graphs.lines(collection), collection.status().counts
    assert counts.triples == graphs.export(collection, "ntriples").count(b"\n")
    assert counts.entities == sum(it.get("kind") == "entity" for it in lines)
    assert counts.relations == sum(it.get("edge") == "relation" for it in lines)


def change_at_random(source, generator, steps):
    """Inserts, updates and deletes in the shop, with watermarks that move, stay, go back or are NULL."""
    statements = []
    for _ in range(steps):
        key, other = generator.randint(3, 12), generator.randint(1, 12)
        when = generator.choice(["NULL", f"'2024-03-{generator.randint(1, 28):02} 10:00:00'"])
        table, where, values = generator.choice(
            [
                ("customers", f"id = {key}", f"{key}, 'Name {other}', {generator.choice([other, 'NULL'])}, {when}"),
                ("orders", f"id = {key}", f"{key}, {other}, {generator.randint(0, 999) / 10}, {when}"),
                ("tags", f"code = 't{key % 3}'", f"'t{key % 3}', 'Tag {other}'"),
                ("order_tags", f"order_id = {key} AND tag_code = 't{other % 3}'", f"{key}, 't{other % 3}'"),
            ]
        )
        statements.append(f"DELETE FROM {table} WHERE {where}")
        if generator.random() < 0.7:
            statements.append(f"INSERT INTO {table} VALUES ({values})")
    source.run(*statements)
