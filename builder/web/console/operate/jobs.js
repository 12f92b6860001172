// The job history.

import { get } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { dateTime, duration, number, t } from "../lib/i18n.js";
import { app, on } from "../lib/state.js";
import { more, note, panel, row, table } from "../lib/widgets.js";
import { workName } from "../lib/words.js";
import { stateBadge } from "./progress.js";

export function jobsPanel(signal) {
  const body = h(".jobs");
  const request = (after) => get("jobs", { after, limit: after ? 50 : 6 });
  const load = latest(request, ({ items, next }) => {
    const rows = h("tbody", items.map(entry));
    const headings = [t("Job"), t("State"), t("Stages"), t("Triples"), t("Took"), t("Requested")];
    fill(body, items.length ? [table(headings, rows), more(rows, next, request, entry)] : note(t("No jobs yet.")));
  });
  let seen = "";
  const check = () => {
    const now = app.status.jobs.map((job) => job.id + job.state).join();
    if (now !== seen || !body.firstChild) load();
    seen = now;
  };
  check();
  on("status", check, signal);
  return panel(t("Job history"), null, body);
}

const entry = ({ id, kind, state, stages, error, counts, created, started, finished }) =>
  row(
    h("time", `${workName(kind)} `, h("small", `#${id}`)),
    stateBadge(state),
    error
      ? h(".problem", error)
      : Object.entries(stages)
          .map(([name, it]) => `${workName(name)} ${number(it.done)}`)
          .join(" · "),
    counts && number(counts.triples),
    started && finished && h("time", duration(finished - started)),
    h("time", dateTime(created)),
  );
