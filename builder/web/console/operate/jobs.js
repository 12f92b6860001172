// The job history.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, duration, number, t } from "../lib/i18n.js";
import { pagedList } from "../lib/lists.js";
import { panel, row } from "../lib/widgets.js";
import { workName } from "../lib/words.js";
import { watch } from "../status.js";
import { stateBadge } from "./progress.js";

export function jobsPanel(signal) {
  const body = h(".jobs");
  const load = pagedList(body, {
    request: (query) => get("jobs", query),
    render: entry,
    first: 6,
    empty: () => t("No jobs yet."),
    headings: () => [t("Job"), t("State"), t("Stages"), t("Triples"), t("Took"), t("Requested")],
  });
  watch(({ jobs }) => jobs.map((job) => [job.id, job.state]), load, signal);
  return panel(t("Job history"), null, body);
}

function entry({ id, kind, state, stages, error, counts, created, started, finished }) {
  // An open job's figures move, and the pipeline shows them live.
  const done = finished ? Object.entries(stages).map(([name, it]) => `${workName(name)} ${number(it.done)}`) : [];
  return row(
    h("time", `${workName(kind)} `, h("small", `#${id}`)),
    stateBadge(state),
    error ? h(".problem", error) : done.join(" · "),
    counts && number(counts.triples),
    started && finished && h("time", duration(finished - started)),
    h("time", dateTime(created)),
  );
}
