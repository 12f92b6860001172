// The optional LLM pass: its model, its budget, and whether it extends to new documents by itself.

import { call, get } from "../lib/api.js";
import { field, form } from "../lib/dialogs.js";
import { button, fill, h, latest } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app } from "../lib/state.js";
import { figure, hint, panel, select } from "../lib/widgets.js";
import { watch } from "../status.js";
import { starter } from "./progress.js";

export function relationsPanel(signal, countTokens) {
  const [actions, body] = [h(".actions"), h(".stack")];
  const build = starter(t("Build relations"), "relations/build");
  const off = hint(t("Off. The graph is built with no LLM. For more relations, an operator sets"), "ONTOBUILD_LLM_URL");
  const load = latest(() => get("relations"), draw);
  const save = (settings) => call("PATCH", "relations", { body: settings }).finally(load);

  function draw(status) {
    const { available, model, automatic, budget, done, remaining, failed, paused, error } = status;
    const used = status.prompt_tokens + status.completion_tokens;
    countTokens(used);
    if (!available) return fill(body, off);
    const onchange = ({ target }) => save({ automatic: target.checked });
    fill(actions, app.writes && [button(t("Model and budget"), () => configure(status, save)), build]);
    fill(
      body,
      h(
        "p",
        model || t("No model is chosen"),
        h("small", " · ", budget ? t("{used} of {n} tokens used", { used, n: budget }) : t("no token limit")),
      ),
      h(".figures", figure(t("Chunks done"), done), figure(t("Remaining"), remaining), figure(t("Failed"), failed)),
      h(
        "label.check",
        h("input", { type: "checkbox", checked: automatic, disabled: !app.writes, onchange }),
        t("Extend to new documents automatically"),
      ),
      paused &&
        h("p.caution", paused === "budget" ? t("Paused: the token budget is spent.") : t("Paused: it was cancelled.")),
      error && h("p.problem", error),
    );
  }

  watch(({ jobs }) => jobs.map((job) => (job.kind === "relations" ? job : job.finished)), load, signal);
  return panel(t("LLM relations"), actions, body);
}

async function configure(status, save) {
  const offered = new Set([status.model, ...(await get("relations/models").catch(() => []))].filter(Boolean));
  // Not every endpoint lists its models, so the name can always be typed.
  const model = h("input", { value: status.model, required: true });
  const list =
    offered.size > 1 &&
    select([["", t("Choose from the endpoint's list")], ...[...offered].map((it) => [it, it])], "", {
      onchange: ({ target }) => (model.value = target.value),
    });
  model.value ||= offered.size === 1 ? [...offered][0] : "";
  const budget = h("input", { type: "number", min: 0, value: status.budget ?? "" });
  const content = [field(t("Model"), model), list, field(t("Token budget"), budget, t("Leave it empty for no limit."))];
  form(t("Model and budget"), content, t("Save"), () => save({ model: model.value, budget: Number(budget.value) }));
}
