"""Any mix of documents, decisions, undo, model replies and rebuilds gives the graph of a fresh build."""

import io
import json
import re
import uuid
from contextlib import suppress

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from builder import Builder, InputError
from builder.graph.decisions import actions
from builder.pipeline import rebuild
from tests.graphs import add, export, lines
from tests.llm_server import MODELS, LlmServer, prompt
from tests.texts import SENTENCES

documents = st.sampled_from("abcd")
texts = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3).map("\n\n".join)
new_names = st.sampled_from(["pump", "Bristol", "heaters", "금융 회사", "Aurora"])


def read_by_a_model(request):
    """Relates the words of the passage in an order that depends on the model alone."""
    passage = prompt(request).partition("Passage:\n")[2]
    words = re.findall(r"[A-Z]\w+(?: [A-Z]\w+)*|[\w]{4,}", passage)[:: 1 if request["model"] == MODELS[0] else -1]
    quote = passage.partition("\n")[0]
    claims = [{"subject": words[0], "predicate": "makes", "object": word, "quote": quote} for word in words[1:]]
    return json.dumps({"relations": claims})


def possible_actions(graph):
    nodes = [line for line in graph if "node" in line]
    things = [it for it in nodes if it["kind"] != "property"]
    name = st.sampled_from([name for it in things for name in (it["node"], *it["aliases"])] or ["none"])
    kinds = st.sampled_from([it["node"] for it in things if it["kind"] == "class"] or ["none"]) | new_names
    verb = st.sampled_from([it["node"] for it in nodes if it["kind"] == "property"] or ["makes"])
    kind, some = st.sampled_from(["class", "entity"]), st.lists(kinds, max_size=2).map(tuple)
    named = [actions.Split(it["node"], "other", (source,)) for it in things for source in it["sources"]]
    edges = [
        make(*ends)
        for it in graph
        if it.get("edge") in ("type", "subclass", "relation")
        for ends in [[end for end in (it["from"], it["predicate"], it["to"]) if end]]
        for make in ([actions.Unrelate, actions.Relate] if it["predicate"] else [actions.RemoveParent])
    ]
    return st.one_of(
        st.builds(actions.Merge, name, name),
        *(st.sampled_from(listed) for listed in (named, edges) if listed),
        st.builds(actions.SetParents, name, some),
        st.builds(actions.Rename, name | verb, new_names),
        st.builds(actions.Merge, verb, verb),
        st.builds(actions.Separate, name),
        st.builds(actions.Hide, name | verb),
        st.builds(actions.AddNode, new_names, kind),
        st.builds(actions.SetKind, name, kind),
        st.builds(actions.Relate, name, verb, name),
        st.builds(actions.Define, name, new_names),
        st.builds(actions.Constrain, verb, some, some),
    )


class Curation(RuleBasedStateMachine):
    def __init__(self, builder, llm, seen):
        super().__init__()
        self.builder, self.llm, self.seen, self.texts = builder, llm, seen, {}
        self.grown, self.model, self.standing = self.new_collection(), None, []

    def new_collection(self):
        return self.builder.collection(uuid.uuid4().hex)

    @initialize(first=st.dictionaries(documents, texts, min_size=3))
    def begin(self, first):
        self.texts |= first
        add(self.grown, first)

    @rule(name=documents, text=texts | st.none(), twin=st.none() | documents)
    def change_a_document(self, name, text, twin):
        if text := self.texts.get(twin, text):
            self.texts[name] = text
            self.grown.add_text(name, text)
        elif self.texts.pop(name, None):
            self.grown.remove(name)

    @rule(data=st.data(), changes_mind=st.booleans())
    def decide(self, data, changes_mind):
        for action in data.draw(st.lists(possible_actions(lines(self.grown)), min_size=2, max_size=4)):
            before = export(self.grown)
            with suppress(InputError):
                self.standing.append(self.grown.decisions.apply(action))
                self.seen.add(self.standing[-1].action)
        if changes_mind and self.standing and export(self.grown) != before:
            self.grown.decisions.undo(self.standing.pop().id)
            assert export(self.grown) == before

    @rule(rows=st.lists(st.tuples(new_names, new_names | st.just(""), new_names), min_size=1, max_size=2))
    def confirm_a_glossary(self, rows):
        table = "\n".join(map(",".join, [("term", "parent", "synonyms"), *rows]))
        with suppress(InputError):
            if not (confirmed := self.grown.decisions.glossary("terms.csv", table.encode())).unchanged:
                self.standing.append(confirmed.decision)
                self.seen.add("glossary")

    @precondition(lambda self: self.standing)
    @rule(data=st.data())
    def undo(self, data):
        place = data.draw(st.integers(0, len(self.standing) - 1))
        with suppress(InputError):  # it would close a cycle
            self.grown.decisions.undo(self.standing[place].id)
            self.standing.pop(place)
            self.seen.add("undo")

    @rule(model=st.sampled_from(MODELS), automatic=st.booleans(), stops_early=st.booleans())
    def ask_a_model(self, model, automatic, stops_early):
        self.model, spent = model, self.grown.relations.status().calls * 120
        self.grown.relations.configure(model=model, automatic=automatic, budget=spent + 3800 if stops_early else 0)
        self.grown.relations.build()

    @rule()
    def rebuild(self):
        before, calls = export(self.grown), len(self.llm.requests)
        if self.model:
            self.grown.relations.configure(automatic=False)
        self.grown.rebuild()
        assert (export(self.grown), len(self.llm.requests)) == (before, calls)
        self.seen.add("rebuild")

    @rule()
    def begin_a_rebuild(self):
        """Whatever follows must reach both graphs."""
        with self.grown.database.write() as connection:
            rebuild.start(connection, self.grown.id)

    def teardown(self):
        fresh = self.new_collection()
        self.grown.decisions.export(file := io.BytesIO())
        fresh.decisions.load(file.getvalue())
        add(fresh, self.texts)
        for collection in (self.grown, fresh) if self.model else ():
            before = export(collection)
            collection.relations.configure(model=self.model, budget=0)
            collection.relations.build()
            self.seen.update(["reply"] if export(collection) != before else [])
        assert export(self.grown) == export(fresh)
        self.builder.sweep()
        assert export(self.grown) == export(fresh)
        for collection in (self.grown, fresh):
            self.builder.delete_collection(collection.name)


def test_any_history_gives_the_fresh_graph(database_url):
    seen = set()
    with LlmServer(read_by_a_model) as llm, Builder(llm_url=llm.url) as builder:
        quick = settings(max_examples=8, stateful_step_count=14, phases=[Phase.generate])
        run_state_machine_as_test(lambda: Curation(builder, llm, seen), settings=quick)
    assert len(seen) >= 10, "too many decisions were refused for the histories to prove much"
