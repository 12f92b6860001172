"""The tree, the picture and the quality report follow changes exactly, at the cost of what changed."""

import shutil
import uuid
from contextlib import suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from builder import Builder, InputError
from builder.api.explore import Explore
from builder.explore.connections import Connections
from builder.explore.outline import Outline
from builder.graph.decisions.actions import Distinguish, Merge
from tests.core.test_cost import metered
from tests.curation.test_one_rule import possible_actions
from tests.graphs import add, lines
from tests.texts import SENTENCES, corpus

LOOKALIKES = [
    "Ada B. Whitlock met Ada Whitlok.",
    "Thermal Northwind left México.",
    "Mexico buys from Northwind Therma1 and Northwind Thermel.",
]
texts = st.lists(st.sampled_from(SENTENCES) | st.sampled_from(LOOKALIKES), max_size=5).map("\n\n".join)


def seen(explore):
    return explore.tree(depth=9, limit=99), explore.graph(limit=999), explore.quality(limit=999)


def test_any_history_shows_as_a_fresh_reading_does(builder):
    most_pairs = []

    @settings(max_examples=12, phases=[Phase.generate])
    @given(st.data())
    def history(data):
        collection, made = builder.collection(uuid.uuid4().hex), []
        add(collection, {"a": "\n\n".join(SENTENCES[9:17]), "b": "\n\n".join(LOOKALIKES)})
        for _ in range(12):
            pairs = collection.explore.duplicates()
            settling = [settle(it.node.id, it.into.id) for it in pairs for settle in (Merge, Distinguish)]
            with suppress(InputError):
                match data.draw(st.sampled_from(["write", "decide", "decide", "settle", "undo"])):
                    case "decide":
                        made.append(collection.decisions.apply(data.draw(possible_actions(lines(collection)))))
                    case "settle" if settling:
                        made.append(collection.decisions.apply(data.draw(st.sampled_from(settling))))
                    case "undo" if made:
                        collection.decisions.undo(made.pop(data.draw(st.integers(0, len(made) - 1))).id)
                    case _:
                        collection.add_text(data.draw(st.sampled_from("abc")), data.draw(texts) or "So.")
            assert seen(collection.explore) == seen(Explore(collection))
            most_pairs.append(len(pairs))

    history()
    assert max(most_pairs) > 1


def test_a_change_costs_the_same_in_a_larger_collection(builder, database_url):
    def cost(size):
        collection = builder.collection(f"of{size}")
        add(collection, corpus(size))
        collection.explore.tree(), collection.explore.quality()
        collection.add_text("new", "Acme Robotics makes geothermal heat pumps. Acme Robotics is a company.")
        with metered(builder, database_url) as spent:
            assert collection.explore.tree("heat pump").subclasses == 1
            assert collection.explore.quality().entities > size
        return spent

    small, large = cost(50), cost(1000)
    assert large["queries"] == small["queries"]
    assert large["work"] <= 1.5 * small["work"] + 50


def test_the_tree_counts_no_connections_and_a_later_picture_misses_none(collection, monkeypatch):
    with monkeypatch.context() as patched:
        patched.delattr(Connections, "update")
        for name, text in corpus(3).items():
            collection.add_text(name, text)
            collection.explore.tree()
    assert collection.explore.graph().edges and seen(collection.explore) == seen(Explore(collection))


def test_a_failure_halfway_leaves_no_wrong_counts(collection, monkeypatch):
    collection.add_text("a", "They sell heat pumps. A pump broke.")
    collection.explore.tree()
    collection.add_text("b", "They sell sump pumps.")
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(Outline, "_put_in", lambda *_: 1 / 0)
        collection.explore.tree()
    assert collection.explore.tree("pump").subclasses == 2


def test_a_restored_database_is_read_afresh(tmp_path):
    with Builder() as builder:
        collection, file = builder.collection("c"), builder.database.engine.url.database
        builder.database.close()
        shutil.copy(file, tmp_path / "backup")
        collection.add_text("a", "They sell heat pumps. A pump broke.")
        collection.explore.tree()
        builder.database.close()
        shutil.copy(tmp_path / "backup", file)
        collection.add_text("a", "They sell check valves. A valve broke.")
        assert [it.label for it in collection.explore.tree().children] == ["valve"]
