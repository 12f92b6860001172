// Source databases, with their watermarks and probes.

import { call, get } from "../lib/api.js";
import { button, fill, h, latest } from "../lib/dom.js";
import { dateTime, number, t } from "../lib/i18n.js";
import { app } from "../lib/state.js";
import { badge, hint, panel, row, table } from "../lib/widgets.js";
import { watch } from "../status.js";
import { starter } from "./progress.js";

export function sourcesPanel(signal) {
  const [actions, body] = [h(".actions"), h("div")];
  const unfolded = new Set();
  let probes = [];
  const probe = button(t("Run probes"), async () => {
    probes = await get("probes");
    await load();
  });
  const ingest = starter(t("Ingest now"), "ingest");
  const load = latest(() => get("sources"), draw);

  function draw(sources) {
    const none = hint(t("None. An operator declares one with"), `ontobuild source add ${app.name} NAME URL`);
    const unconnected = probes.filter((it) => !sources.some(({ name }) => name === it.source));
    const missing = unconnected.map((it) => h("p.problem", `${it.source}: ${finding(it)}`));
    fill(actions, sources.length > 0 && [probe, app.writes && ingest]);
    fill(body, sources.length ? sources.map(source) : none, missing);
  }

  function source({ name, paused, tables, errors }) {
    const pause = () => call("PATCH", `sources/${encodeURIComponent(name)}`, { body: { paused: !paused } }).then(load);
    const [probed, read] = [probes.filter((it) => it.source === name), Math.min(...tables.map((it) => it.as_of))];
    const faults = probed.filter((it) => it.reason);
    const sizes = t("{n} table, {rows} rows|{n} tables, {rows} rows", {
      n: tables.length,
      rows: tables.reduce((sum, it) => sum + it.rows, 0),
    });
    const ontoggle = ({ target }) => (target.open ? unfolded.add(name) : unfolded.delete(name));
    return h(
      ".source",
      h(
        ".chips",
        [
          h("strong", name),
          paused && badge(t("Paused"), "warn"),
          probed.length > 0 && !faults.length && badge(t("Probes passed"), "good"),
        ],
        h("small", read > 0 && tables.length ? t("As of {when}", { when: dateTime(read) }) : t("Not read yet")),
        [h(".spacer"), app.writes && button(paused ? t("Resume") : t("Pause"), pause, ".link")],
      ),
      [...errors, ...faults.map(finding)].map((text) => h("p.problem", text)),
      h("details", { open: unfolded.has(name), ontoggle }, h("summary", sizes), tableList(tables)),
    );
  }

  watch(({ jobs }) => jobs.find((it) => it.kind === "ingest") ?? null, load, signal);
  return panel(t("Source databases"), actions, body);
}

const finding = ({ concept, reason, detail }) => [concept, reason, detail].filter(Boolean).join(": ");

function tableList(tables) {
  const entry = ({ name, becomes, rows, watermark_column: column, watermark, as_of: asOf }) =>
    row(
      name,
      becomes,
      number(rows),
      column ? [h("code", column), " ", watermark] : h("small", t("None: it is compared in full")),
      asOf && h("time", dateTime(asOf)),
    );
  return table([t("Table"), t("Becomes"), t("Rows"), t("Watermark"), t("Last read")], h("tbody", tables.map(entry)));
}
