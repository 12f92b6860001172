"""The one rule at the level of evidence, where cycles, alias chains and decisions can be made to collide often."""

import random
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from builder.graph.writer import writing
from builder.language.evidence import Evidence, Mention, Statement
from builder.store import changes
from builder.store.graph import Unit
from tests.graphs import edges, export, lines

NAMES, VERBS = list("abcdefgh"), ["p:x", "p:y"]


def mention(name, kind="class", heads=(), spelling=None):
    return Mention(name, spelling or name, kind, tuple(heads))


def said(*mentions, statements=(), source="doc"):
    return Unit("document", source, Evidence(list(mentions), list(statements)))


def decided(kind, subject, target="", rank=1, predicate=""):
    return Unit("decision", "", Evidence([], [Statement(kind, subject, predicate, target, rank=rank)]))


def apply(collection, units):
    with writing(collection.database, collection.id) as writer:
        writer.apply(units)


def random_text(dice, source):
    names, verb = dice.sample(NAMES, 3), dice.choice(VERBS)
    kinds = ["class", "class", "class", "entity"]
    mentions = [
        mention(n, dice.choice(kinds), dice.sample(NAMES, dice.randint(0, 2)), dice.choice([n, n.upper()]))
        for n in names
    ]
    statements = []
    for kind in dice.choices(
        ["is_a", "is_a", "alias", "relation", "relation", "declaration", "value", "definition"], k=3
    ):
        subject, target = dice.sample(names, 2)
        target = {"value": f"integer||{dice.randint(1, 2)}", "definition": f"about {target}"}.get(kind, target)
        statements.append(
            Statement(kind, subject, verb if kind in ("relation", "declaration", "value") else "", target)
        )
    return said(*mentions, mention(verb, "property"), statements=dict.fromkeys(statements), source=source)


def random_decision(dice, rank):
    (subject, target), verb = dice.sample(NAMES, 2), dice.choice(VERBS)
    return dice.choice(
        [
            *(
                decided(kind, subject, target, rank)
                for kind in ("merge", "merge", "apart", "parent", "unparent", "label")
            ),
            *(decided(kind, subject, target, rank, verb) for kind in ("relation", "unrelate")),
            decided("hide", dice.choice([subject, verb]), rank=rank),
            decided("kind", subject, dice.choice(["class", "entity"]), rank),
            decided(dice.choice(["domain", "range"]), verb, target, rank),
            decided("merge", verb, next(other for other in VERBS if other != verb), rank),
        ]
    )


def described(collection):
    with collection.view() as view:
        return view.collection, {
            it.node.id: (it.node.kind, it.node.label, it.node.aliases, it.node.comment, it.edges)
            for page in view.pages()
            for it in view.describe(page)
        }


@pytest.mark.parametrize("seed", range(6))
def test_any_history_gives_the_fresh_graph_its_counts_and_a_complete_feed(builder, seed):
    dice, grown, live = random.Random(seed), builder.collection("grown"), {}
    for turn in range(40):
        batch = {}
        for unit in dice.sample(range(1, 13), dice.randint(1, 3)):
            make = random_text(dice, f"d{unit}") if unit < 9 else random_decision(dice, turn * 20 + unit)
            batch[unit] = None if dice.random() < 0.35 else make
        record, before = described(grown)
        apply(grown, batch)
        live = {unit: it for unit, it in (live | batch).items() if it}

        now, after = described(grown)
        with builder.database.read() as connection:
            told = changes.since(connection, now, record.version).nodes
        assert {key for key in before | after if before.get(key) != after.get(key)} <= told
        fresh = builder.collection(f"fresh{turn}")
        apply(fresh, live)
        assert export(grown) == export(fresh)
        counts, kinds = grown.status().counts, Counter(line.get("kind") or line["edge"] for line in lines(grown))
        assert (counts.classes, counts.entities, counts.relations) == (
            kinds["class"],
            kinds["entity"],
            kinds["relation"],
        )
        assert counts.triples == len(set(export(grown, "ntriples").splitlines()))
        parents = {key: [edge.object for edge in it[-1] if edge.kind == "subclass"] for key, it in after.items()}
        TopologicalSorter(parents).prepare()  # raises on a cycle

    apply(grown, dict.fromkeys(live))
    with builder.database.read() as connection:
        graph = described(grown)[0].graph
        for table in ("evidence", "names", "links", "claims", "wishes", "edges"):
            assert connection.exec_driver_sql(f"SELECT count(*) FROM {table} WHERE graph = {graph}").scalar() == 0, (
                table
            )


def test_a_new_class_takes_old_names_under_it_and_gives_them_back(collection):
    apply(collection, {1: said(mention("은행"), mention("상호저축은행", heads=["저축은행", "은행"]))})
    assert edges(collection) == {("상호저축은행", "은행")}
    apply(collection, {2: said(mention("저축은행", heads=["은행"]))})
    assert edges(collection) == {("상호저축은행", "저축은행"), ("저축은행", "은행")}
    apply(collection, {2: None})
    assert edges(collection) == {("상호저축은행", "은행")}


def test_a_cycle_gives_way_to_the_head_and_both_to_a_decision(collection):
    claim = Statement("is_a", "pump", "", "heatpump")
    apply(collection, {1: said(mention("pump"), mention("heatpump", heads=["pump"]), statements=[claim])})
    assert edges(collection) == {("heatpump", "pump")}
    apply(collection, {2: decided("parent", "pump", "heatpump")})
    assert edges(collection) == {("pump", "heatpump")}


def test_a_much_used_bare_noun_needs_a_second_statement_to_take_a_parent(collection):
    stated = said(mention("film"), mention("plastic"), statements=[Statement("is_a", "film", "", "plastic")])
    apply(collection, {0: stated})
    assert edges(collection) == {("film", "plastic")}
    apply(collection, dict.fromkeys(range(1, 25), said(mention("film"))))
    assert edges(collection) == set()
    apply(collection, {25: stated})
    assert edges(collection) == {("film", "plastic")}


def test_an_abbreviation_joins_its_full_name_only_while_it_has_one(collection):
    def abbreviates(full):
        return said(mention("abc", "entity"), mention(full, "entity"), statements=[Statement("alias", "abc", "", full)])

    apply(collection, {1: abbreviates("alpha")})
    assert [(line["node"], line["aliases"]) for line in lines(collection)] == [("alpha", ["abc"])]
    apply(collection, {2: abbreviates("beta")})
    assert [line["node"] for line in lines(collection)] == ["abc", "alpha", "beta"]


def test_what_is_said_of_an_entity_is_not_said_of_the_class_that_outvotes_it(collection):
    ship = said(
        mention("president", "entity"), mention("frigate"), statements=[Statement("is_a", "president", "", "frigate")]
    )
    apply(collection, {1: ship})
    assert edges(collection) == {("president", "frigate")}
    apply(collection, {2: said(mention("president"))})
    assert edges(collection) == set()
