// The documents of a collection by state, with the reason for each failure.

import { openDocument } from "../card/reader.js";
import { call, get } from "../lib/api.js";
import { form } from "../lib/dialogs.js";
import { button, fill, h, iconButton, latest } from "../lib/dom.js";
import { dateTime, language, number, t } from "../lib/i18n.js";
import { app, on } from "../lib/state.js";
import { more, note, panel, row, segments, table } from "../lib/widgets.js";
import { stateName } from "../lib/words.js";
import { refreshStatus } from "../status.js";
import { starter } from "./progress.js";

// The server's reason is in English, and starts with its cause.
const CAUSES = {
  "no text": t("It holds no text: it is empty or scanned."),
  "encrypted": t("It has a password. Save a copy without one."),
  "DRM-wrapped": t("It is protected by DRM. Have it decrypted first."),
  "corrupt": t("It is damaged or cut short."),
  "unsupported": t("This format cannot be read."),
  "too ": t("It is beyond a limit. Split the file."),
};

function explained(problem) {
  const cause = language !== "en" && Object.entries(CAUSES).find(([start]) => problem.startsWith(start));
  return cause ? [cause[1], h("p.note", problem)] : problem;
}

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
      [
        h("p", h("strong", id)),
        note(
          state === "live"
            ? t("What it added to the graph goes with it.")
            : t("Any earlier version that was built goes with it."),
        ),
      ],
      t("Remove"),
      async () => {
        await call("DELETE", "documents", { query: { id } });
        refreshStatus();
      },
      ".danger",
    );
  return row(
    state === "live" ? button(id, () => openDocument({ document: id, title }), ".link") : id,
    [title, problem && h(state === "failed" ? ".problem" : ".caution", explained(problem))],
    state === "live" && number(chunks),
    h("time", dateTime(updated)),
    app.writes && iconButton("close", t("Remove {name}", { name: id }), remove),
  );
}
