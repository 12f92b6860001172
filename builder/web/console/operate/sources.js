// Source databases with their watermarks and probes, and the mirror.

import { call, get } from "../lib/api.js";
import { button, fill, h, latest } from "../lib/dom.js";
import { dateTime, number, t } from "../lib/i18n.js";
import { app, on } from "../lib/state.js";
import { badge, note, panel, row, table } from "../lib/widgets.js";
import { starter } from "./progress.js";

/** Calls `load` now, and whenever the graph or a job of this kind has moved. */
function following(kind, load, signal) {
  let seen = "";
  const check = () => {
    const job = app.status.jobs.find((it) => it.kind === kind);
    const now = [app.status.version, job?.id, job?.state].join();
    if (now !== seen) load();
    seen = now;
  };
  check();
  on("status", check, signal);
}

export function sourcesPanel(signal) {
  const [actions, body] = [h(".actions"), h("div")];
  const unfolded = new Set();
  let probes = [];
  const probe = button(t("Run probes"), async () => ((probes = await get("probes")), load()));
  const ingest = starter(t("Ingest now"), "ingest");
  const load = latest(
    () => get("sources"),
    (sources) => {
      fill(actions, sources.length > 0 && [probe, app.writes && ingest]);
      const unconnected = probes.filter((it) => !sources.some(({ name }) => name === it.source));
      const none = note(
        t("None. An operator declares one with"),
        " ",
        h("code", `ontobuild source add ${app.name} NAME URL`),
      );
      fill(
        body,
        sources.length ? sources.map(source) : none,
        unconnected.map((it) => h("p.problem", `${it.source}: ${finding(it)}`)),
      );
    },
  );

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

  following("ingest", load, signal);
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

export function mirrorPanel(signal) {
  const body = h(".stack");
  const draw = (mirror) => {
    if (!mirror)
      return fill(
        body,
        note(t("Off. To keep a SPARQL server current, an operator sets"), " ", h("code", "ONTOBUILD_MIRROR_URL")),
      );
    const { behind, synced, error } = mirror;
    const lag = behind
      ? badge(t("{n} version behind|{n} versions behind", { n: behind }), "warn")
      : synced && badge(t("Up to date"), "good");
    const when = synced ? t("Last synced {when}", { when: dateTime(synced) }) : t("Never synced");
    fill(body, h(".chips", lag, h("small", when)), error && h("p.problem", error));
  };
  following(
    "mirror",
    latest(() => get("mirror"), draw),
    signal,
  );
  return panel(t("Mirror"), null, body);
}
