// The Curate page: likely duplicates, the change history, glossaries and the quality report.

import { addNode } from "../card/edit.js";
import { download, get, post } from "../lib/api.js";
import { dialog, toast } from "../lib/dialogs.js";
import { button, h, iconButton } from "../lib/dom.js";
import { dateTime, number, t } from "../lib/i18n.js";
import { pagedList } from "../lib/lists.js";
import { app, on } from "../lib/state.js";
import { badge, nameList, nodeLink, panel } from "../lib/widgets.js";
import { showDecided } from "../status.js";
import { decide, summary, undo } from "./decide.js";
import { qualityPanel } from "./quality.js";

const REASONS = {
  "the same name but for accents or a plural": t("The same but for accents or a plural"),
  "the same words in another order": t("The same words in another order"),
  "the same name but for a middle name": t("The same but for a middle name"),
  "one letter apart": t("One letter apart"),
  "one may be short for the other": t("One may be short for the other"),
};

export function curate(signal) {
  const writing = [
    button(t("Add a node"), addNode),
    sender(t("Upload a glossary"), "glossary", confirmed),
    sender(t("Import decisions"), "decisions/import", imported),
  ];
  const duplicates = listed("duplicates", pair, t("No likely duplicates."), signal);
  const history = listed("decisions", decision, t("No decisions yet. Open a node and choose Edit."), signal);
  return [
    h(
      ".title",
      h("h1", t("Curate")),
      h(".spacer"),
      h(
        ".actions",
        app.writes && writing,
        button(t("Export decisions"), () => download("decisions/export")),
      ),
    ),
    h(
      ".pair.uneven",
      panel(t("Likely duplicates"), null, duplicates),
      h(".stack", panel(t("Change history"), null, history), qualityPanel(signal)),
    ),
  ];
}

function listed(path, render, empty, signal) {
  const body = h(`.${path}`);
  const load = pagedList(body, { request: (query) => get(path, query), render, first: 12, empty: () => empty });
  on("graph", load, signal);
  load();
  return body;
}

function pair({ node, into, reason }) {
  const settle = (action) => decide(action).then(() => (element.hidden = true));
  const swap = () => element.replaceWith(pair({ node: into, into: node, reason }));
  const side = (it) =>
    h("span.named", nodeLink(it), h("small", { title: t("Passages that name it") }, number(it.mentions)));
  const element = h(
    ".entry",
    h("div", h("span", side(node), h("small.arrow", "→"), side(into)), h("small", REASONS[reason] ?? reason)),
    app.writes && [
      iconButton("swap", t("Keep the other name"), swap),
      button(t("Merge"), () => settle({ action: "merge", node: node.id, into: into.id })),
      button(t("Not the same"), () => settle({ action: "distinguish", node: node.id, other: into.id })),
    ],
  );
  return element;
}

const decision = (it) =>
  h(
    it.undone ? ".entry.undone" : ".entry",
    h("div", h("span", summary(it)), h("small", `${it.author} · ${dateTime(it.time)}`)),
    it.lifted > 0 && badge(t("Replaced")),
    it.undone ? badge(t("Undone by {name}", { name: it.undone_by })) : app.writes && button(t("Undo"), () => undo(it)),
  );

function sender(label, path, report) {
  const onchange = async () => {
    const body = new FormData();
    body.append("files", input.files[0]);
    input.value = "";
    report(await post(path, body));
    await showDecided();
  };
  const input = h("input", { type: "file", hidden: true, onchange });
  return [input, button(label, () => input.click())];
}

function confirmed({ decision: made, notes }) {
  if (notes.length) dialog(summary(made), nameList(notes));
  else toast(summary(made));
}

const imported = (added) => toast(t("{n} decision imported|{n} decisions imported", { n: added.length }));
