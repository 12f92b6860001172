// The quality report, as badges and as a panel.

import { get } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { link, onGraph } from "../lib/state.js";
import { badge, nodeLink, note, panel } from "../lib/widgets.js";

const DELAY_MS = 1000;

const percent = (part, whole) => (whole ? Math.floor((100 * part) / whole) : 100);

function badges({ entities, classes, untyped, isolated, duplicates, edges }) {
  const share = (text, n, title) => badge(text, n >= 80 ? "good" : "warn", title);
  const [typed, linked] = [
    percent(entities - untyped.count, entities),
    percent(entities + classes - isolated.count, entities + classes),
  ];
  return [
    entities > 0 && share(t("{n}% typed", { n: typed }), typed, t("Entities from text that have a class")),
    share(t("{n}% linked", { n: linked }), linked, t("Nodes from text that have an edge")),
    edges.total > 0 &&
      badge(
        t("{n}% quoted", { n: percent(edges.covered, edges.total) }),
        "plain",
        t("Edges that can quote a sentence"),
      ),
    badge(t("{n} likely duplicate|{n} likely duplicates", { n: duplicates }), duplicates ? "warn" : "good"),
  ];
}

/** The report reads the whole graph, so it lets whatever else the page needs go first. */
function live(element, signal, limit, show) {
  const load = latest(() => get("quality", { limit }), show);
  let timer;
  const soon = () => (clearTimeout(timer), (timer = setTimeout(() => signal.aborted || load(), DELAY_MS)));
  onGraph(element, soon, signal);
  soon();
}

export function qualityBadges(signal) {
  const element = h("a.chips", { href: link({ page: "curate", node: null }) });
  live(element, signal, 1, (report) => fill(element, report.entities + report.classes > 0 && badges(report)));
  return element;
}

export function qualityPanel(signal) {
  const body = h(".stack", note(t("Loading…")));
  const finding = (title, { count, examples }) =>
    count > 0 && [h("h3", title, " ", h("small", number(count))), h(".chips.nodes", examples.map(nodeLink))];
  live(body, signal, 12, (report) =>
    fill(
      body,
      h(".chips", badges(report)),
      finding(t("Entities with no class"), report.untyped),
      finding(t("Nodes with no edge"), report.isolated),
    ),
  );
  return panel(t("Quality"), null, body);
}
