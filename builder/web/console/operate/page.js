// The Operate page.

import { button, fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app, on } from "../lib/state.js";
import { figure } from "../lib/widgets.js";
import { documentsPanel } from "./documents.js";
import { jobsPanel } from "./jobs.js";
import { mirrorPanel } from "./mirror.js";
import { pipelinePanel } from "./progress.js";
import { relationsPanel } from "./relations.js";
import { changeDomain, deleteCollection, exports } from "./settings.js";
import { sourcesPanel } from "./sources.js";
import { dropZone } from "./upload.js";

export function operate(signal) {
  const [title, figures, problems] = [h("h1"), h(".figures.large"), h(".problems")];
  let tokens = 0;
  function draw() {
    const { domain, documents, chunks, counts } = app.status;
    fill(title, domain);
    fill(problems, ...app.status.problems.map((problem) => h("p.problem", problem)));
    fill(
      figures,
      figure(t("Documents"), documents),
      figure(t("Chunks"), chunks),
      figure(t("Classes"), counts.classes),
      figure(t("Entities"), counts.entities),
      figure(t("Relations"), counts.relations),
      figure(t("Triples"), counts.triples),
      figure(t("LLM tokens"), tokens),
    );
  }
  function countTokens(used) {
    tokens = used;
    draw();
  }
  draw();
  on("status", draw, signal);
  return [
    h(".title", title, app.writes && button(t("Change domain name"), changeDomain, ".link"), h(".spacer"), exports()),
    problems,
    figures,
    h(".pair", app.writes && dropZone(), pipelinePanel(signal)),
    documentsPanel(signal),
    sourcesPanel(signal),
    h(".pair", relationsPanel(signal, countTokens), mirrorPanel(signal)),
    jobsPanel(signal),
    app.writes && h("div", button(t("Delete collection"), deleteCollection, ".link.danger")),
  ];
}
