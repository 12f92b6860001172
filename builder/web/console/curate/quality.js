// The quality report, as badges and as a panel.

import { get } from "../lib/api.js";
import { button, fill, h, latest } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { link, on } from "../lib/state.js";
import { badge, nodeLink, note, panel } from "../lib/widgets.js";

const percent = (part, whole) => (whole ? Math.floor((100 * part) / whole) : 100);

function badges({ entities, classes, untyped, isolated, duplicates }) {
  const share = (text, n, title) => badge(text, n >= 80 ? "good" : "warn", title);
  const typed = percent(entities - untyped.count, entities);
  const linked = percent(entities + classes - isolated.count, entities + classes);
  return [
    entities > 0 && share(t("{n}% typed", { n: typed }), typed, t("Entities from text that have a class")),
    share(t("{n}% linked", { n: linked }), linked, t("Nodes from text that have an edge")),
    badge(t("{n} likely duplicate|{n} likely duplicates", { n: duplicates }), duplicates ? "warn" : "good"),
  ];
}

/** Returns the element, and the function that loads it. */
export function qualityBadges() {
  const element = h("a.chips", { href: link({ page: "curate", node: null }) });
  const draw = (report) => fill(element, report.entities + report.classes > 0 && badges(report));
  return [element, latest(() => get("quality", { limit: 1 }), draw)];
}

export function qualityPanel(signal) {
  const [body, coverage] = [h(".stack", note(t("Loading…"))), h("div")];
  const finding = (title, { count, examples }) =>
    count > 0 && [h("h3", title, " ", h("small", number(count))), h(".chips.nodes", examples.map(nodeLink))];
  const draw = (report) =>
    fill(
      body,
      h(".chips", badges(report)),
      finding(t("Entities with no class"), report.untyped),
      finding(t("Nodes with no edge"), report.isolated),
      coverage,
    );
  const load = latest(() => get("quality", { limit: 12 }), draw);
  // Coverage reads the whole graph each time, so it waits to be asked for.
  async function measure() {
    const { edges, chunks } = await get("coverage");
    const share = ({ covered, total }) => ({ covered, total, n: percent(covered, total) });
    fill(
      coverage,
      note(t("Edges that can quote a sentence: {covered} of {total} ({n}%)", share(edges))),
      note(t("Chunks that name a node: {covered} of {total} ({n}%)", share(chunks))),
    );
  }
  function refresh() {
    fill(coverage, button(t("Measure evidence coverage"), measure, ".link"));
    load();
  }
  on("graph", refresh, signal);
  refresh();
  return panel(t("Quality"), null, body);
}
