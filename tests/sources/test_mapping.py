"""From tables to classes, entities and edges."""

import json

import pytest

from builder import InputError
from builder.sources import naming, privacy
from builder.store.cells import literal
from builder.store.plans import Column
from tests import graphs
from tests.sources.databases import SHOP, SHOP_ROWS, assert_counts_are_exact, relations, rows


def test_every_engine_gives_the_same_graph_with_no_mapping(source, shop, local):
    source.run(SHOP, SHOP_ROWS).into(local)
    assert rows(local) == {
        "customers:1": {"": "Sam Lee", "id": "1", "name": "Sam Lee", "updatedat": "2024-01-01T09:00:00"},
        "customers:2": {"": "Sam Lee", "id": "2", "name": "Sam Lee", "updatedat": "2024-01-02T09:00:00"},
        "orders:1": {"": "Order 1", "id": "1", "price": "10.1", "updatedat": "2024-02-01T09:30:00"},
        "orders:2": {"": "Order 2", "id": "2"},
        "tags:a%2Fb": {"": "Gift", "code": "a/b", "name": "Gift"},
    }
    assert relations(local) == {
        ("customers:2", "p:referrer", "customers:1"),
        ("orders:1", "p:customer", "customers:1"),
        ("orders:2", "p:customer", "customers:2"),
        ("orders:1", "p:ordertags", "tags:a%2Fb"),
    }
    assert {("Order", "Customer"), ("Order", "Tag"), ("Order", "xsd:decimal")} <= graphs.edges(local, "declaration")
    assert graphs.export(local) == shop.fresh(local.builder)
    assert_counts_are_exact(local)


def test_composite_keys_and_awkward_identifiers(source, local, large):
    source.run(
        'CREATE TABLE "Order" ("a b" VARCHAR(9), "select" VARCHAR(9), "50% (x)" INTEGER, '
        'PRIMARY KEY ("a b", "select"))',
        'CREATE TABLE "배송" ("번호" INTEGER PRIMARY KEY, "배송명" VARCHAR(20), s VARCHAR(9), a VARCHAR(9), '
        'FOREIGN KEY (a, s) REFERENCES "Order" ("a b", "select"))',
        """INSERT INTO "Order" VALUES ('x:y', 'z', 1), ('x', 'y:z', 2), ('x', 'z', 3)""",
        """INSERT INTO "배송" VALUES (1, '새벽 배송', 'y:z', 'x')""",
    ).into(local)
    found = rows(local)
    assert found.keys() == {"Order:x%3Ay:z", "Order:x:y%3Az", "Order:x:z", "배송:1"}
    assert (found["배송:1"][""], found["Order:x:z"]["50x"]) == ("새벽 배송", "3")
    assert relations(local) == {("배송:1", "p:order", "Order:x:y%3Az")}


def test_a_foreign_key_to_a_unique_column_finds_its_parent_and_keeps_no_private_value(source, local):
    source.run(
        "CREATE TABLE people (id INTEGER PRIMARY KEY, email VARCHAR(40) UNIQUE)",
        "CREATE TABLE posts (id INTEGER PRIMARY KEY, author VARCHAR(40), "
        "FOREIGN KEY (author) REFERENCES people (email))",
        "INSERT INTO people VALUES (7, 'a@example.com'); INSERT INTO posts VALUES (1, 'a@example.com'), (2, NULL)",
    ).into(local)
    assert relations(local) == {("posts:1", "p:author", "people:7")}
    with local.view() as view:
        assert [row.cells for row in view.rows.stored.fetch(["r:shop:posts:1"])] == [[1, 7]]


def test_a_view_or_a_table_without_a_key_is_reported_or_given_one(source, local):
    source.run(SHOP, SHOP_ROWS, "CREATE VIEW buyers AS SELECT id, name FROM customers", "CREATE TABLE log (line TEXT)")
    skipped = source.into(local).skipped
    assert skipped.keys() == {"buyers", "log"}
    assert "no primary key" in skipped["log"]
    source.into(local, '[tables.buyers]\nkey = "id"')
    assert rows(local)["buyers:2"][""] == "Sam Lee"


def test_other_schemas_partitions_and_postgresql_types(new_source, local):
    new_source("postgres").run(
        "CREATE SCHEMA sales",
        "CREATE TABLE people (id UUID PRIMARY KEY, code CHAR(5), vip BOOLEAN, tags TEXT[], about JSONB)",
        "CREATE TABLE sales.deals (id INT PRIMARY KEY, person_id UUID REFERENCES people, amount NUMERIC, ratio FLOAT8,"
        " signed TIMESTAMPTZ, ends DATE, fee MONEY) PARTITION BY RANGE (id)",
        "CREATE TABLE sales.deals_1 PARTITION OF sales.deals DEFAULT",
        """INSERT INTO people VALUES ('00000000-0000-0000-0000-00000000000a', 'ab', true, '{x,y}', '{"k": 1}')""",
        "INSERT INTO sales.deals SELECT 1, id, 12345678901234567890.123456789, 0.1, '2024-01-01 09:00:00.50+09',"
        " 'infinity', 1234.5 FROM people",
    ).into(local)
    person = "00000000-0000-0000-0000-00000000000a"
    assert rows(local) == {
        f"people:{person}": {
            "": f"People {person}",
            "id": person,
            "code": "ab",
            "vip": "true",
            "tags": "{x,y}",
            "about": '{"k": 1}',
        },
        "sales.deals:1": {
            "": "Deal 1",
            "id": "1",
            "amount": "12345678901234567890.123456789",
            "ratio": "0.1",
            "signed": "2024-01-01T00:00:00.5Z",
            "ends": "infinity",
            "fee": "1234.5",
        },
    }
    assert relations(local) == {("sales.deals:1", "p:person", f"people:{person}")}


def test_another_mariadb_schema_is_read_when_named(new_source, local):
    home, other = new_source("mariadb"), new_source("mariadb")
    schema = other.run(
        "CREATE TABLE keyed (id BINARY(2) PRIMARY KEY); INSERT INTO keyed VALUES (x'00ff')"
    ).engine.url.database
    home.into(local, f'schemas = ["{schema}"]')
    assert rows(local) == {f"{schema}.keyed:00ff": {"": "Keyed 00ff"}}


def test_the_mapping_overrides_what_is_chosen(shop, local):
    mapping = """
        skip = ["tags", "order_tags"]
        [tables.customers]
        class = "Client"
        template = "https://example.com/client/{id}"
        label = ["name", "id"]
        exclude = "updated_at"
        properties = { referrer_id = "introduced by", name = "full name" }
    """
    shop.into(local, mapping)
    assert rows(local)["r:https://example.com/client/1"] == {"": "Sam Lee 1", "id": "1", "fullname": "Sam Lee"}
    triple = b"<https://example.com/client/2> <urn:ontobuild:test:p:introducedby> <https://example.com/client/1> .\n"
    assert triple in graphs.export(local, "ntriples")
    assert ("Order", "Client") in graphs.edges(local, "declaration")


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("[tables.custmers]", "no table 'custmers'"),
        ('skip = "custmers"', "no table 'custmers'"),
        ('[tables.customers]\nexclude = ["nmae"]', "no column 'nmae'"),
        ('[tables.customers]\nexlude = ["name"]', "unknown field `exlude`"),
        ('[tables.customers]\nexclude = "id"', "its key id is left out"),
        ('[tables.customers]\ntemplate = "{id}"', "fixed text and then columns"),
        ('[tables.customers]\ntemplate = "a b:{id}"', "letters, digits"),
        ('[tables.customers]\ntemplate = "c:{id}{name}"', "between its columns"),
        ('[tables.customers]\ntemplate = "c:{name}"\nkey = "id"', "must use the key"),
        ('[tables.customers]\ntemplate = "x:{id}"\n[tables.orders]\ntemplate = "x:1{id}"', "could give the same id"),
        ('[tables.orders]\nlinks.buyer = { class = "Nobody", columns = "customer_id" }', "no table gives Nobody"),
        ('schemas = "nowhere"', "no schema"),
        ("only = [", "bad mapping"),
        ('only\xa0= "tags"', "invisible character U.00A0"),
        (" \n", "is empty"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda it: it[-30:],
)
def test_a_wrong_mapping_is_refused_and_nothing_is_stored(shop, local, mapping, message):
    with pytest.raises(InputError, match=message):
        shop.into(local, mapping)
    assert (local.sources.all(), graphs.export(local)) == ([], b"")


def test_private_and_binary_columns_are_left_out_and_listed(new_source, local, tmp_path):
    source = new_source().run(
        "CREATE TABLE users (id INTEGER PRIMARY KEY, password_hash TEXT, 주민등록번호 TEXT, contact TEXT, "
        "photo BLOB, phone TEXT)",
        "INSERT INTO users VALUES (1, 'hunter2hash', '9001011234567', 'kim@example.com', x'00', '555')",
        "CREATE TABLE logins (email TEXT PRIMARY KEY)",
    )
    chosen = source.into(local, '[tables.users]\ninclude = "phone"')
    assert list(chosen.tables[0].left_out) == ["password_hash", "주민등록번호", "contact", "photo"]
    assert "its key email is left out" in chosen.skipped["logins"]
    assert rows(local) == {"users:1": {"": "User 1", "id": "1", "phone": "555"}}
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("ontobuild.db*") if path.is_file())
    assert not any(secret in stored for secret in (b"hunter2hash", b"9001011234567", b"kim@example.com"))


@pytest.mark.parametrize(
    ("names", "private"),
    [
        ("Password passwd user_pw apiKey access_token SSN BirthDate date_of_birth dob MobilePhone tel_no EMAIL", True),
        ("e_mail email_address card_number 비밀번호 주민번호 생년월일 휴대폰번호 이메일", True),
        ("hp_no MBL_TELNO brdt user_pswd EML_ADDR emails api_token_value rrno", True),
        (
            "hp name hotel token_count birth_place shipping secretary mailing_list phone_model passenger 주문번호",
            False,
        ),
    ],
)
def test_which_names_are_private(names, private):
    assert [name for name in names.split() if bool(privacy.by_name(Column(name, "string"))) != private] == []


@pytest.mark.parametrize(
    ("cell", "datatype", "expected"),
    [
        (0.1, "decimal", "decimal||0.1"),
        ("1E+3", "decimal", "decimal||1000"),
        ("-0.00", "decimal", "decimal||0"),
        ("1e999999", "decimal", "string||1e999999"),
        ("NaN", "decimal", "string||NaN"),
        ("n/a", "integer", "string||n/a"),
        (1.5, "integer", "decimal||1.5"),
        ("2024-01-02 00:00:00", "date", "date||2024-01-02"),
        ("0000-00-00", "date", "string||0000-00-00"),
        ("2024-01-02 03:04:00", "dateTime", "dateTime||2024-01-02T03:04:00"),
        ("10:20:30.500", "time", "time||10:20:30.5"),
        (0, "boolean", "boolean||false"),
    ],
)
def test_literals_are_canonical_and_never_ill_typed(cell, datatype, expected):
    assert literal(cell, datatype).encode() == expected


def test_nul_broken_text_and_endless_keys_are_the_same_on_both_databases(new_source, collection):
    source = new_source().run("CREATE TABLE notes (code TEXT PRIMARY KEY, name TEXT)")
    source.insert(
        "notes", [("a\0b", "x\0y"), ("ab", "\u1112\u1161\u11ab"), ("가" * 3000, "나" * 3000), ("가" * 3001, "")]
    )
    source.run("INSERT INTO notes VALUES ('bad', CAST(x'61eda080' AS TEXT))").into(collection)
    found = rows(collection)
    assert (found["notes:a%00b"][""], found["notes:ab"]["name"], found["notes:bad"]["name"][0]) == ("xy", "한", "a")
    assert len(found) == 5
    assert max(map(len, found)) < 100


def test_a_dry_run_prints_the_choices_and_stores_nothing(shop, cli):
    printed = cli("source", "add", "c", "shop", shop.url, "--dry-run").stdout
    assert "customers: class Customer" in printed
    assert "key: id; label: name; watermark: updated_at" in printed
    assert json.loads(cli("status", "--json").stdout)["collections"] == []


def test_mariadb_enum_keys_bits_and_references_inside_another_schema(new_source, local, large):
    home, other = new_source("mariadb"), new_source("mariadb")
    other.run(
        "CREATE TABLE grants (role ENUM('c', 'b', 'a') PRIMARY KEY, mask BIT(8))",
        "CREATE TABLE uses (id INT PRIMARY KEY, role ENUM('c', 'b', 'a'), FOREIGN KEY (role) REFERENCES grants (role))",
        "INSERT INTO grants VALUES ('a', 200), ('b', 1), ('c', 0); INSERT INTO uses VALUES (1, 'a')",
    )
    home.into(local, f'schemas = "{(schema := other.engine.url.database)}"')
    assert [it.get("mask") for it in rows(local).values()] == ["200", "1", "0", None]
    assert relations(local) == {(f"{schema}.uses:1", "p:role", f"{schema}.grants:a")}


def test_a_broken_view_or_reference_spoils_nothing_else(shop, local):
    shop.run("CREATE VIEW stale AS SELECT * FROM gone; CREATE TABLE odd (id INT PRIMARY KEY, x REFERENCES tags (gone))")
    assert list(shop.into(local).skipped) == ["stale"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("price_changed_at created_at LastModifiedDate", "LastModifiedDate"),
        ("created_at 수정일시", "수정일시"),
        ("shipped_at created_at", "created_at"),
        ("shipped_at", None),
    ],
)
def test_which_column_is_the_watermark(columns, expected):
    assert naming.watermark_column({it: Column(it, "dateTime") for it in columns.split()}, ()) == expected
