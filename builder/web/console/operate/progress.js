// The pipeline: live stages, and the buttons that start and stop it.

import { post } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { dateTime, duration, number, t } from "../lib/i18n.js";
import { app, on } from "../lib/state.js";
import { badge, note, panel } from "../lib/widgets.js";
import { stateName, workName } from "../lib/words.js";
import { openJobs, refreshStatus } from "../status.js";

export const starter = (label, path, query, classes) =>
  button(label, () => post(path, null, query).then(refreshStatus), classes);
export const stateBadge = (state) => badge(stateName(state), state);

export function pipelinePanel(signal) {
  const body = h(".pipeline");
  const cancel = starter(t("Cancel"), "cancel", {}, ".danger");
  const draw = () => {
    const { jobs, folders, lastSweep } = app.status;
    const open = openJobs();
    const last = jobs.findLast((job) => ["build", "rebuild", "ingest", "relations"].includes(job.kind));
    const shown = jobs.filter((job) => job.state === "failed" || (open.length ? open.includes(job) : job === last));
    cancel.hidden = !open.length;
    fill(
      body,
      shown.length ? shown.map(stages) : note(t("Nothing has been built yet.")),
      backlog(),
      folders.map(({ path, error }) => note(t("Watching {path}", { path }), " ", error && h("span.problem", error))),
      note(lastSweep ? t("Last sweep: {when}", { when: dateTime(lastSweep) }) : t("No sweep has run yet.")),
    );
  };
  draw();
  on("status", draw, signal);
  const actions = app.writes && [cancel, starter(t("Build"), "build"), starter(t("Rebuild"), "rebuild")];
  return panel(t("Pipeline"), actions, body);
}

function stages(job) {
  const stage = ([name, { done, total, seconds, errors }]) => [
    h("span", workName(name)),
    h("progress", { max: total || 1, value: total ? done : Number(job.state === "done"), ariaLabel: workName(name) }),
    h("small", `${number(done)} / ${number(total)}`, errors > 0 && badge(t("{n} failed", { n: errors }), "failed")),
    h("small", duration(seconds)),
  ];
  return [
    h(
      ".chips",
      h("strong", workName(job.kind)),
      stateBadge(job.state),
      job.finished && h("small", dateTime(job.finished)),
    ),
    job.error && h("p.problem", job.error),
    h(
      `.stages.${job.state}`,
      Object.entries(job.stages)
        .filter(([, it]) => it.total || !job.finished)
        .map(stage),
    ),
  ];
}

function backlog() {
  const { uploads, remaining_chunks: chunks, seconds_left: left } = app.status;
  const remaining = t(
    "Remaining: {n} document, about {chunks} chunks|Remaining: {n} documents, about {chunks} chunks",
    { n: uploads.pending, chunks },
  );
  return [
    uploads.pending > 0 && h("p", remaining, left !== null && ` · ${duration(left)}`),
    uploads.cancelled > 0 &&
      h(
        "p.caution",
        t("{n} document was cancelled. Build resumes it.|{n} documents were cancelled. Build resumes them.", {
          n: uploads.cancelled,
        }),
      ),
  ];
}
