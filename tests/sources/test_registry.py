"""The story in fixtures/customer360: a customer master and two order sources."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from builder import InputError, NotFoundError
from builder.registry.formula import Formula

STORY = Path(__file__).parents[2] / "fixtures" / "customer360"
CONTRACT = (STORY / "contract.toml").read_text()


def make_sources(new_source, engines=("sqlite",) * 3):
    names = ("crm", "web", "store")
    return {
        it: new_source(engine).run((STORY / f"{it}.sql").read_text()) for it, engine in zip(names, engines, strict=True)
    }


@pytest.fixture
def story(local, new_source):
    """The sources, ingested into `local`, with nothing wrong."""
    sources = make_sources(new_source)
    for name, source in sources.items():
        local.sources.add(name, source.url, mapping=STORY / f"{name}.toml")
    local.registry.load(STORY / "contract.toml")
    local.sources.ingest()
    return sources


def spend(collection, **filters):
    return collection.registry.metric("total_spend", filters)


def reasons(answer):
    assert answer.summary.startswith("Partial") != answer.complete
    return {it.source: it.reason for it in answer.missing}


def said(collection):
    """The registry's triples, each part cut down to its last word."""
    parts = [(it.subject, it.predicate, it.object) for it in collection.registry.triples()]
    return {
        tuple(it.value if "{" in it.value else it.value.replace("#", ":").split(":")[-1] for it in its) for its in parts
    }


def test_a_typo_in_a_key_makes_the_answer_partial_until_it_is_fixed(new_source, cli, database_url):
    sources = make_sources(new_source, ("sqlite", "postgres", "mariadb"))
    for name, mapping in [("crm", "crm"), ("web", "web"), ("store", "store-typo")]:
        cli("source", "add", "c", name, sources[name].url, "--mapping", STORY / f"{mapping}.toml")
    cli("registry", "load", "c", STORY / "contract.toml")
    cli("ingest", "c")
    web = sources["web"].scalar("SELECT sum(price * quantity) FROM orders WHERE cid = 1")
    store = sources["store"].scalar("SELECT sum(unit_price * qty) FROM sales WHERE cid = 1")

    answer = json.loads(cli("metric", "c", "total_spend", "customer=Ada Whitlock").stdout)
    assert (answer["value"], answer["complete"], answer["expected"], answer["included"]) == (
        str(web),
        False,
        ["store", "web"],
        ["web"],
    )
    assert [(it["source"], it["reason"]) for it in answer["missing"]] == [("store", "key mismatch")]
    assert answer["summary"].startswith("Partial")
    assert "(0%) are known to crm; one is cust:1, where customer:{cid} is expected" in answer["summary"]
    assert "key mismatch" in cli("registry", "probe", "c", status=1).stdout
    exported = cli("registry", "export", "c", "--format", "nquads").stdout
    assert '<urn:c:source:store> <tag:c360:ops:keyTemplate> "customer:{cid}" <urn:c:registry> .' in exported
    assert "cust:" not in exported

    cli("source", "change", "c", "store", "--mapping", STORY / "store.toml")
    cli("ingest", "c")
    answer = json.loads(cli("metric", "c", "total_spend", "--customer", "Ada Whitlock").stdout)
    assert (answer["value"], answer["complete"], answer["missing"]) == (str(web + store), True, [])
    assert [(it["source"], it["value"]) for it in answer["subtotals"]] == [("store", str(store)), ("web", str(web))]
    assert all(it["as_of"].endswith("Z") for it in answer["subtotals"])
    assert (
        answer["summary"] == "Total spend for customer = Ada Whitlock (customer:1) is 93.17, "
        "from 2 of 2 expected sources (store, web)."
    )
    cli("registry", "probe", "c")


def test_filters(story, local):
    for filters, value, count in [
        ({}, "1745.27", 8),
        ({"customer": "2"}, "429.90", 2),
        ({"customer": "customer:3"}, "14.70", 1),
        ({"Customer": "김 민지"}, "1207.50", 2),
        ({"customer": "Noor Haddad"}, "0", 0),
        ({"state": "ca"}, "523.07", 5),
        ({"customer.state!=": "CA"}, "1222.20", 3),
        ({"state": "CA", "price>": "50"}, "429.90", 2),
        ({"updated_at<=": "2024-04-01"}, "92.87", 2),
        ({"customer.updated_at>=": "2024-03-02 14:00"}, "1222.20", 3),
    ]:
        answer = local.registry.metric("total_spend", filters)
        assert (str(answer.value), answer.complete) == (value, True), filters
        assert local.registry.metric("orders", filters).value == count
    assert spend(local, state="ZZ").warnings == ["no row of crm.customers has state = ZZ"]
    for filters, message in [
        ({"colour": "red"}, "no filter 'colour'"),
        ({"price": "ten"}, "type decimal"),
        ({"customer>": "1"}, "only ="),
    ]:
        with pytest.raises(InputError, match=message):
            spend(local, **filters)
    with pytest.raises(NotFoundError, match="total_spend, orders"):
        local.registry.metric("profit")


@pytest.mark.parametrize(
    ("name", "note"), [("Sam Lee", "Sam Lee (customer:2), Sam Lee (customer:3)"), ("Zed", "No customer")]
)
def test_a_name_that_matches_several_customers_or_none_is_reported(story, local, name, note):
    answer = spend(local, customer=name)
    assert (answer.value, answer.complete, answer.subtotals, reasons(answer)) == (None, False, [], {})
    assert note in answer.summary


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        (lambda store, it: Path(store.engine.url.database).unlink(), "unreachable"),
        (lambda store, it: store.run("DELETE FROM sales"), "no data"),
        (lambda store, it: store.run("DROP TABLE sales"), "altered"),
        (lambda store, it: store.run("INSERT INTO sales VALUES (9, 1, 1, 1, NULL)"), "behind the source"),
        (lambda store, it: store.run("UPDATE sales SET qty = 2"), "behind the source"),
        (lambda store, it: it.sources.pause("store"), "behind the source"),
        (lambda store, it: it.sources.remove("store"), "not connected"),
        (lambda store, it: it.sources.change("store", mapping=STORY / "store-typo.toml"), "never ingested"),
        (lambda store, it: store.into(it, '[tables.sales]\nclass = "Refund"', "store"), "wrong class"),
        (lambda store, it: store.into(it, '[tables.sales]\nclass = "Order"', "store"), "wrong class"),
        (lambda store, it: (store.run("UPDATE sales SET cid = 99 WHERE id = 2"), it.sources.ingest()), "key mismatch"),
        (lambda store, it: (store.run("UPDATE sales SET qty = 'two'"), it.sources.ingest()), "bad data"),
    ],
)
def test_probes_tell_failures_apart(story, local, harm, reason):
    harm(story["store"], local)
    answer = spend(local, customer="1")
    assert (reasons(answer), answer.value, answer.complete) == ({"store": reason}, Decimal("60.27"), False)
    assert (answer.expected, answer.included) == (["store", "web"], ["web"])


def test_no_permission_and_a_large_table_that_is_behind(new_source, local, large):
    web = new_source("postgres").run((STORY / "web.sql").read_text())
    role = web.engine.url.database
    web.run(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON orders TO {role}")
    local.sources.add("web", web.url.replace("postgres@", f"{role}@"))
    local.registry.load(STORY / "contract.toml")
    local.sources.ingest()
    assert spend(local).complete
    web.run("UPDATE orders SET quantity = 9, updated_at = '2024-05-01' WHERE id = 1")
    assert reasons(spend(local)) == {"web": "behind the source"}
    web.run(f"REVOKE SELECT ON orders FROM {role}")
    assert (reasons(spend(local)), spend(local).value) == ({"web": "no permission"}, None)


def test_an_update_that_no_watermark_shows_is_found_or_owned_up_to(new_source, local, large, monkeypatch):
    web = new_source().run((STORY / "web.sql").read_text())
    web.into(local, '[tables.orders]\nwatermark = "id"', "web")
    local.registry.load(STORY / "contract.toml")
    assert (spend(local).complete, spend(local).warnings) == (True, [])
    web.run("UPDATE orders SET quantity = 9 WHERE id = 5")
    assert "--reset-watermark" in spend(local).missing[0].detail
    monkeypatch.setattr("builder.registry.probes.COMPARED_ROWS", 4)
    assert "cannot be seen" in spend(local).warnings[0]


def test_a_filter_relies_on_the_master(story, local):
    story["crm"].run("UPDATE customers SET state = 'CA'")
    assert spend(local).complete
    assert reasons(spend(local, state="CA")) == {"crm": "behind the source"}
    local.sources.remove("crm")
    assert (reasons(spend(local)), spend(local).value) == ({"crm": "not connected"}, Decimal("1745.27"))
    for filters in ({"state": "CA"}, {"customer": "1"}):
        assert reasons(spend(local, **filters))["crm"] == "not connected"
    assert ("web", "keyTemplate", "customer:{cid}") in said(local)


def test_the_contract_may_allow_some_lag_and_some_unknown_keys(story, local):
    local.registry.load(story["web"].file(CONTRACT.replace("sum =", 'max_age = "1h"\nmin_overlap = 0.6\nsum =')))
    story["store"].run("UPDATE sales SET cid = 99 WHERE id = 2; UPDATE sales SET qty = NULL WHERE id = 3")
    local.sources.ingest()
    story["web"].run("DELETE FROM orders WHERE id = 1")
    answer = spend(local)
    assert (answer.complete, answer.value) == (True, Decimal("1738.27"))
    assert [any(word in it for it in answer.warnings) for word in ("web is behind", "66%", "NULL")] == [True] * 3


def test_a_source_stays_expected_until_it_is_retired(story, local):
    local.registry.load(story["web"].file(CONTRACT + '[sources.market]\nprovides = "Orders"'))
    local.sources.remove("store")
    assert reasons(spend(local)) == {"market": "not connected", "store": "not connected"}
    for name, advice in [("market", "contract file"), ("web", "remove the source")]:
        with pytest.raises(InputError, match=advice):
            local.registry.retire(name)
    local.registry.load(STORY / "contract.toml")
    assert local.registry.retire("store") == ["Order"]
    assert reasons(spend(local)) == {"market": "not connected"}
    local.registry.retire("market")
    assert (spend(local).complete, spend(local).expected) == (True, ["web"])


def test_no_registry_or_no_expected_source_is_never_complete(local):
    assert (spend(local).complete, reasons(spend(local))) == (False, {})
    local.registry.load(STORY / "contract.toml")
    assert spend(local).summary == "Partial: Total spend has no value. No source is expected to give Order."


def test_the_triples_are_rewritten_only_on_change(story, local):
    before, job = said(local), str(next(it.id for it in local.jobs() if it.kind == "ingest"))
    assert before >= {
        ("crm", "masterFor", "customer"),
        ("crm", "keyProperty", "cid"),
        ("web", "provides", "order"),
        ("web", "keyProperty", "customer"),
        ("total_spend", "requires", "order"),
        ("total_spend", "label", "Total spend"),
        ("sales", "wasGeneratedBy", job),
        ("sales", "wasDerivedFrom", "store"),
    }
    assert not any(it[1:] == ("masterFor", "order") for it in before)
    local.add_text("a.txt", "A pump is a machine.")
    sync = local.jobs()[0]
    assert (sync.kind, sync.stages["registry"].done, said(local)) == ("registry", 0, before)
    story["web"].run("INSERT INTO orders VALUES (9, 1, 1, 1, '2024-06-01 00:00:00')")
    local.sources.ingest()
    assert '"2024-06-01T00:00:00"' in {str(it.object) for it in local.registry.triples()}
    assert {it[1] for it in before - said(local)} == {"wasGeneratedBy", "used"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "either `sum"),
        ('sum = "a"\ncount = true', "either `sum"),
        ('sum = "a / b"', "may hold properties"),
        ('sum = "print(1)"', "may hold properties"),
        ('sum = "unit price"', "Quote a name"),
        (f'sum = "{"-" * 999}1"', "characters long"),
        ('count = true\nmax_age = "soon"', "not a time"),
        ("count = true\nmin_overlap = 95", "<= 1"),
        ('count = true\nwhere.customer.state = "CA"', "quote a name"),
    ],
    ids=lambda it: it[:20],
)
def test_a_wrong_contract_is_refused(local, new_source, body, message):
    with pytest.raises(InputError, match=message):
        local.registry.load(new_source().file(f'[metrics.m]\nrequires = "Order"\n{body}'))


def test_a_formula_is_exact():
    columns = {"단가": [Decimal("0.10")], "net weight": [Decimal(3)]}
    assert list(Formula("(단가 - -0.2) × 'net weight'").evaluate(columns, 1)) == [Decimal("0.90")]
