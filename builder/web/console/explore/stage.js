// The middle of Explore and Ask: the graph or the overview, under the collection's figures.

import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app, link, on } from "../lib/state.js";
import { note, segments } from "../lib/widgets.js";
import { Network } from "./network.js";
import { overview } from "./overview.js";

export function stage(signal) {
  const [graph, clusters, empty] = [new Network(signal), overview(signal), h(".empty")];
  const show = (mode) => {
    modes.choose(mode);
    graph.element.hidden = graph.controls.hidden = mode !== "graph";
    clusters.hidden = mode === "graph";
  };
  const choices = [
    ["graph", t("Graph")],
    ["overview", t("Overview")],
  ];
  const modes = segments(choices, "graph", (mode) => {
    show(mode);
    graph.follow();
  });
  const check = () => {
    empty.hidden = app.status.counts.classes + app.status.counts.entities > 0;
    const start = h("a", { href: link({ page: "operate" }) }, t("Add documents"));
    fill(
      empty,
      h("h1", t("The graph is empty")),
      note(t("It appears here as documents and databases are built.")),
      app.writes && start,
    );
  };
  show("graph");
  check();
  on("status", check, signal);
  for (const name of ["evidence", "expand"]) on(name, () => show("graph"), signal);
  queueMicrotask(() => graph.follow());
  return h("section.stage", h(".toolbar", modes, h(".spacer"), graph.controls), graph.element, clusters, empty);
}
