"""Databases as people really keep them: dates in text, soft deletes, loose collations, secrets in odd places."""

from decimal import Decimal

import pytest

from builder import UnavailableError
from builder.registry.comparing import UnansweredError, condition
from builder.sources import privacy
from tests import graphs
from tests.sources.databases import assert_counts_are_exact, relations, rows


@pytest.mark.parametrize(
    ("table", "sample", "private"),
    [
        ("t", {"a": ["02-555-1234"], "b": ["(415) 555-0101"], "c": ["+821012345678"], "d": ["123-45-67890"]}, "abc"),
        ("t", {"a": ["8001021234567"], "b": ["8001021234563"], "c": ["1704067200000"]}, "b"),
        ("t", {"a": ["4111111111111111"], "b": ["4111111111111112"]}, "a"),
        ("t", {"a": ["Kim <kim@example.com>", "010-1234-5678", "ask", "none"], "b": ["a@example.com", "x", "y"]}, "a"),
        ("t", {"a": ["{}", "{}", '{"x": {"password": "p"}}'], "b": ['{"email": true, "phone": null}']}, "a"),
        ("t", {"a": ["{kim@example.com}"], "b": ["{red,green}"], "c": ["postgres://u:p@host/db"]}, "ac"),
        ("wp_options", {"option_name": ["site", "smtp_password"], "option_value": ["x"]}, ["option_value"]),
        ("options", {"name": ["site"], "value": ["x"]}, ""),
        ("sessions", {"a": ["9f8e7d6c5b4a39281706f5e4d3c2b1a0"], "b": ["7"]}, "a"),
        ("sessions", {"a": ["00000000-0000-0000-0000-00000000000a"], "b": ["Opening keynote, 2024"]}, ""),
    ],
)
def test_which_values_are_private(table, sample, private):
    assert list(privacy.by_values(table, sample)) == list(private)


def test_private_values_are_found_in_numbers_and_past_the_first_rows(source, local):
    source.run("CREATE TABLE people (id INTEGER PRIMARY KEY, reach VARCHAR(40), code BIGINT, note VARCHAR(9))")
    source.insert("people", [(n, "a@example.com" if n > 140 else None, 8001021234563, None) for n in range(150)])
    assert list(source.into(local).tables[0].left_out) == ["reach", "code"]


@pytest.mark.parametrize(
    ("datatype", "sign", "value", "passing", "failing"),
    [
        ("string", "<=", "2025-01-31", ["2025-01-31 10:00:00", "20250131", "2025/01/31"], ["20250201000000", "", None]),
        ("string", "=", "2025-01-31", ["2025-01-31T10:00", "2025-02-01T08:00+09:00"], ["2025-01-30", "soon"]),
        ("char", ">=", "20250131", ["20250131093000"], ["20250130235959"]),
        ("string", ">", "2025-01-31 09:00", ["2025-01-31 10:00:00"], ["2025-01-31T08:00:00"]),
        ("string", ">", "100", ["1000"], ["90", "100.0"]),
        ("string", "=", "007", ["007"], ["7"]),
        ("string", "!=", "Paid", ["open", ""], ["PAID ", None]),
        ("integer", "=", "True", [1, b"\x01"], [0]),
        ("boolean", "=", "true", [1, "t"], ["false", None]),
        ("date", ">", "2025-01-31", ["infinity"], ["0000-00-00", "2025-01-31"]),
        ("dateTime", "=", "null", [None, "", "0000-00-00 00:00:00"], ["2025-01-31"]),
        ("integer", "!=", "NULL", [0], [None]),
    ],
)
def test_what_a_filter_passes(datatype, sign, value, passing, failing):
    assert list(filter(condition("x", sign, value, datatype), passing + failing)) == passing


@pytest.mark.parametrize(
    ("datatype", "value", "cell"),
    [("dateTime", "2025-01-31", 1738281600), ("string", "2025-01-31", "01/02/2025"), ("decimal", "5", "1,200")],
)
def test_a_cell_that_cannot_be_compared_is_not_passed_over(datatype, value, cell):
    with pytest.raises(UnansweredError, match="cannot be compared"):
        condition("x", ">=", value, datatype)(cell)


def test_soft_deletes_are_pointed_out_and_can_be_left_out(source, local):
    source.run(
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, price FLOAT, paid BOOLEAN, deleted_at TIMESTAMP NULL)",
        "INSERT INTO orders VALUES (1, 12345.67, true, NULL), (2, 0.1, true, '2025-01-01'), (3, 5, false, NULL)",
    ).into(local)
    local.registry.load(source.file('[metrics.m]\nrequires = "Order"\nsum = "price"\nwhere = { paid = true }'))
    everything, live = local.registry.metric("m", {}), local.registry.metric("m", {"deleted_at": "null"})
    assert everything.value == Decimal("12345.77")
    assert "deleted_at marks them as deleted: 1" in everything.warnings[0]
    assert (live.value, live.complete, live.warnings) == (Decimal("12345.67"), True, [])


def test_a_mariadb_reference_in_another_case_finds_its_parent(new_source, local, large):
    source = new_source("mariadb").run(
        "CREATE TABLE tags (code VARCHAR(9) PRIMARY KEY)",
        "CREATE TABLE posts (id INT PRIMARY KEY, tag VARCHAR(9) REFERENCES tags (code))",
        "CREATE TABLE also (tag VARCHAR(9) REFERENCES tags (code), post INT REFERENCES posts (id),"
        " PRIMARY KEY (tag, post))",
        "INSERT INTO tags VALUES ('A1'); INSERT INTO posts VALUES (1, 'a1'), (2, 'A1 '), (3, NULL)",
        "INSERT INTO also VALUES ('a1', 1), ('A1', 2), ('a1', 3)",
    )
    source.into(local)
    assert relations(local) == {
        *((f"posts:{n}", "p:tag", "tags:A1") for n in (1, 2)),
        *(("tags:A1", "p:also", f"posts:{n}") for n in (1, 2, 3)),
    }
    source.run("DELETE FROM also WHERE post = 2")
    local.sources.ingest()
    assert graphs.export(local) == source.fresh(local.builder)


@pytest.mark.parametrize("kept", [0, 20])
@pytest.mark.parametrize("mapping", ["# as it was", '[tables.notes]\ntemplate = "note:{id}"'])
def test_accepting_an_altered_table_is_no_way_to_a_mass_deletion(new_source, local, kept, mapping):
    source = new_source().run("CREATE TABLE notes (id INTEGER PRIMARY KEY)")
    source.insert("notes", [(n,) for n in range(200)]).into(local)
    source.run(f"DELETE FROM notes WHERE id >= {kept}", "ALTER TABLE notes ADD COLUMN title TEXT")
    local.sources.change("shop", mapping=source.file(mapping))
    with pytest.raises(UnavailableError, match=f"emptied: it shows {kept} of its 200 rows"):
        local.sources.ingest()
    assert len(rows(local)) >= 200
    local.sources.ingest(allow_deletes=True)
    assert len(rows(local)) == kept
    assert_counts_are_exact(local)


def test_an_update_that_leaves_the_watermark_makes_the_answer_partial(new_source, local, large):
    source = new_source().run(
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, price INTEGER, updated_at TIMESTAMP)",
        "INSERT INTO orders VALUES (1, 1, '2024-01-01 00:00:00'), (2, 1, '2025-01-01 00:00:00')",
    )
    source.into(local)
    local.registry.load(source.file('[metrics.m]\nrequires = "Order"\nsum = "price"'))
    source.run("UPDATE orders SET price = 5 WHERE id = 1")
    assert [it.reason for it in local.registry.metric("m", {}).missing] == ["behind the source"]
    local.sources.ingest(reset_watermark=True)
    assert local.registry.metric("m", {}).value == 6
