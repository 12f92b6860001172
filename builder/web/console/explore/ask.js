// The panel of Ask: a question, its evidence, and a streamed answer when an LLM is set.

import { events } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app, emit, go, on, route } from "../lib/state.js";
import { note } from "../lib/widgets.js";
import { checked, findings, namesIn } from "./findings.js";

export function askPanel(signal) {
  const label = t("Ask a question");
  const question = h("textarea", { required: true, rows: 1, placeholder: label, ariaLabel: label, onkeydown });
  const synthesis = h("input", { type: "checkbox", checked: app.session.llm });
  const intro = note(t("Evidence comes from the graph, words and meaning together. It needs no LLM."));
  const results = h(".findings", intro);
  let [asked, asking] = ["", new AbortController()];

  function ask() {
    asking.abort();
    asking = new AbortController();
    question.value = asked = route().q;
    const body = { question: asked, length: 400, synthesis: synthesis.checked };
    search(results, body, AbortSignal.any([signal, asking.signal]));
  }
  function onkeydown(event) {
    // While Hangul is being composed, Enter belongs to the input method.
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    question.form.requestSubmit();
  }
  function onsubmit(event) {
    event.preventDefault();
    if (question.value === asked) ask();
    go({ q: question.value, node: null });
  }
  const follow = () => route().page === "ask" && route().q && route().q !== asked && ask();
  on("route", follow, signal);
  queueMicrotask(() => {
    question.focus();
    follow();
  });
  return h(
    "aside.side.ask",
    h("form", { onsubmit }, question, h("button.primary", t("Search"))),
    app.session.llm && h("label.check", synthesis, t("Write an answer with the LLM")),
    results,
  );
}

/** Fills `results` with the evidence, and then with the answer as it is written. */
async function search(results, body, signal) {
  const slow = h("p.note.belated", t("A collection's first search also builds its index."));
  const [answer, evidence] = [h(".answer", { hidden: true }), h("div", note(t("Searching…")), slow)];
  const mark = (names) => emit("evidence", names);
  let [result, text] = [null, ""];
  fill(results, answer, evidence);
  try {
    for await (const [name, data] of events("POST", "answer", { body, signal })) {
      if (name === "evidence") {
        result = data;
        fill(evidence, findings(result));
        fill(answer, note(t("Writing the answer…")));
        answer.hidden = !body.synthesis;
        mark(namesIn(result));
      } else if (name === "text") {
        text += data;
        fill(answer, h("p", text));
      } else {
        fill(answer, checked(data, result));
        if (data.nodes.length) mark(data.nodes.map((node) => node.id));
      }
    }
  } catch (error) {
    if (!signal.aborted) fill(result ? answer : evidence, h("p.problem", error.message));
  }
}
