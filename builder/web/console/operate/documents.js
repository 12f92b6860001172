// The documents of a collection by state, with the reason for each failure.

import { openDocument } from "../card/reader.js";
import { call, get } from "../lib/api.js";
import { form } from "../lib/dialogs.js";
import { button, fill, h, iconButton, latest } from "../lib/dom.js";
import { dateTime, number, t } from "../lib/i18n.js";
import { app, on } from "../lib/state.js";
import { more, note, panel, row, segments, table } from "../lib/widgets.js";
import { stateName } from "../lib/words.js";
import { refreshStatus } from "../status.js";
import { starter } from "./progress.js";

export function documentsPanel(signal) {
  const [tabs, body] = [h(".actions"), h(".documents")];
  const retry = starter(t("Retry all"), "build", { retry: true });
  let [chosen, state, seen] = ["", "live", ""];

  const request = (after) => get("documents", { state, after, limit: after ? 100 : 8 });
  const load = latest(request, ({ items, next }) => {
    const rows = h("tbody", items.map(entry));
    const headings = [t("Document"), state === "failed" ? t("Reason") : t("Title"), t("Chunks"), t("Updated"), ""];
    fill(body, items.length ? [table(headings, rows), more(rows, next, request, entry)] : note(t("No documents yet.")));
  });
  const draw = () => {
    const { documents, uploads, version } = app.status;
    const counts = { live: documents, pending: uploads.pending, failed: uploads.failed, cancelled: uploads.cancelled };
    // Failures come to the front by themselves, unless a person has picked another list.
    state = counts[chosen] || chosen === "live" ? chosen : counts.failed ? "failed" : "live";
    const now = JSON.stringify([state, counts, version]);
    if (now === seen) return;
    seen = now;
    const listed = Object.entries(counts).filter(([it, count]) => count || it === "live");
    const options = listed.map(([it, count]) => [it, `${stateName(it)} ${number(count)}`]);
    fill(
      tabs,
      app.writes && state === "failed" && retry,
      options.length > 1 && segments(options, state, (it) => ((chosen = it), draw())),
    );
    load();
  };
  draw();
  on("status", draw, signal);
  return panel(t("Documents"), tabs, body);
}

function entry({ id, state, title, chunks, updated, problem }) {
  const remove = () =>
    form(
      t("Remove this document?"),
      [h("p", h("strong", id)), note(t("What it added to the graph goes with it."))],
      t("Remove"),
      async () => {
        await call("DELETE", "documents", { query: { id } });
        refreshStatus();
      },
      ".danger",
    );
  return row(
    state === "live" ? button(id, () => openDocument({ document: id, title }), ".link") : id,
    [title, problem && h(state === "failed" ? ".problem" : ".caution", problem)],
    state === "live" && number(chunks),
    h("time", dateTime(updated)),
    app.writes && iconButton("close", t("Remove {name}", { name: id }), remove),
  );
}
