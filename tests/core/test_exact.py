"""The one rule: whatever the history, the export is that of a fresh build."""

import itertools

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from builder import Builder
from builder.documents import from_text
from builder.pipeline import build, intake, rebuild
from builder.pipeline.steps import run_step
from builder.store import jobs
from tests.graphs import add, edges, export, fresh, nodes
from tests.texts import SENTENCES, TITLES, paragraph

NAMES = st.sampled_from(["a", "b", "c", "d", "e"])
TEXTS = st.builds(
    lambda title, body: "\n\n".join([f"# {title}"] * bool(title) + body),
    st.sampled_from(TITLES),
    st.lists(st.sampled_from([*SENTENCES, paragraph(1, 30)]), min_size=1, max_size=5),
)


def test_any_history_gives_the_fresh_export(builder, monkeypatch, tmp_path):
    numbers = itertools.count()
    monkeypatch.setattr(rebuild, "BATCH_CHUNKS", 1)

    class Histories(RuleBasedStateMachine):
        """Uploads, build steps and rebuild steps interleave freely. The fresh build is always on SQLite."""

        def __init__(self):
            super().__init__()
            self.collection, self.live = builder.collection(f"grown{next(numbers)}"), {}

        def submit(self, uploads):
            intake.submit(builder.database, self.collection.id, uploads, intake.Receipt())

        @rule(texts=st.dictionaries(NAMES, TEXTS, min_size=1))
        def add_or_replace(self, texts):
            self.submit([from_text(name, text) for name, text in texts.items()])
            self.live |= texts

        @precondition(lambda self: self.live)
        @rule(data=st.data(), sentence=st.sampled_from(SENTENCES))
        def edit(self, data, sentence):
            name = data.draw(st.sampled_from(sorted(self.live)))
            parts = self.live[name].split("\n\n")
            parts[data.draw(st.integers(0, len(parts) - 1))] = sentence
            self.add_or_replace({name: "\n\n".join(parts)})

        @rule(name=NAMES)
        def remove(self, name):
            self.submit([intake.removal(name)])
            self.live.pop(name, None)

        @rule(size=st.integers(1, 4), kind=st.sampled_from(["build", "build", "rebuild"]))
        def take_a_step(self, size, kind):
            monkeypatch.setattr(build, "BATCH_DOCUMENTS", (size, 1))
            with builder.database.write() as connection:
                job = jobs.request(connection, self.collection.id, kind)
            run_step(builder.database, builder.settings, job, lambda: None)

        @rule()
        def start_a_rebuild(self):
            with builder.database.write() as connection:
                rebuild.start(connection, self.collection.id)

        @rule()
        def compare(self):
            self.collection.build()
            expected = fresh(other, self.live)
            assert export(self.collection) == export(expected)
            assert all(job.state == "done" for job in builder.sweep())  # finishes any rebuild
            assert export(self.collection) == export(expected)
            ours, theirs = self.collection.status(), expected.status()
            assert (ours.documents, ours.chunks, ours.counts) == (theirs.documents, theirs.chunks, theirs.counts)

        teardown = compare

    monkeypatch.setattr("builder.pipeline.crew.MAX_PROCESSES", 1)
    with Builder(database_url=f"sqlite:///{tmp_path}/fresh.db") as other:
        run_state_machine_as_test(Histories, settings=settings(max_examples=15, stateful_step_count=20))


def test_old_names_move_under_new_ones_and_back(collection):
    moves = {
        "상호저축은행": "저축은행",
        "태양광발전설비": "발전설비",
        "산업용냉각펌프": "냉각펌프",
        "소형냉각펌프": "냉각펌프",
        "신용협동조합": "협동조합",
        "소비자협동조합": "협동조합",
        "geothermal heat pump": "heat pump",
        "industrial heat pump": "heat pump",
        "marine gas turbine": "gas turbine",
        "industrial gas turbine": "gas turbine",
    }

    def naming(names):
        return "\n\n".join(f"They inspect {name}s." if name.isascii() else f"{name}도 점검한다." for name in names)

    add(collection, {"old": naming(moves)})
    before = export(collection)
    assert nodes(collection).keys() >= moves.keys()
    assert edges(collection) == set()
    add(collection, {"new": naming(sorted(set(moves.values())))})
    assert len(set(moves.values())) == 6
    assert edges(collection) == set(moves.items())
    collection.remove("new")
    assert export(collection) == before


@pytest.mark.parametrize("place", [0, 1, 17, 38, 39])
def test_unchanged_chunks_are_neither_analysed_nor_embedded(calls, builder, place):
    collection, parts = builder.collection("edited"), [paragraph(number, 8) for number in range(40)]
    add(collection, {"long": "\n\n".join(parts), "other": SENTENCES[9]})
    known = set(calls["analyse"])
    assert len(known) > 10
    for seen in calls.values():
        seen.clear()

    parts.insert(place, "A new sentence about fuel cells.")
    add(collection, {"long": "\n\n".join(parts), "other": SENTENCES[9]})
    assert calls["analyse"] == calls["embed"]
    assert 1 <= len(calls["analyse"]) <= 3
    assert not known.intersection(calls["analyse"])

    spent = len(calls["analyse"])
    collection.remove("other")
    collection.rebuild()
    assert len(calls["analyse"]) == len(calls["embed"]) == spent
    assert export(collection) == export(fresh(builder, {"long": "\n\n".join(parts)}))


def test_a_newer_analyser_makes_the_sweep_rebuild(calls, builder, monkeypatch):
    collection = builder.collection("aged")
    add(collection, {"a": SENTENCES[9]})
    before = export(collection)
    monkeypatch.setattr("builder.language.VERSION", 999)
    assert [job.kind for job in builder.sweep()] == ["rebuild"]
    assert (len(calls["analyse"]), len(calls["embed"])) == (2, 1)
    assert export(collection) == before
    assert builder.sweep() == []


def test_build_resumes_an_upgrade_that_was_cancelled(calls, builder, collection, monkeypatch):
    add(collection, {"a": SENTENCES[9]})
    monkeypatch.setattr("builder.language.VERSION", 999)
    builder.runner.leave_to_others()
    collection.rebuild(wait=False)
    collection.cancel()
    builder.sweep()
    assert calls["analyse"] == [SENTENCES[9]]
    assert collection.build().kind == "rebuild"
    assert calls["analyse"] == [SENTENCES[9]] * 2
    assert collection.build().kind == "build"
