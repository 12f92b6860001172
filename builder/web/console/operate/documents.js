// The documents of a collection by state, with the reason for each failure.

import { openDocument } from "../card/reader.js";
import { call, get } from "../lib/api.js";
import { form } from "../lib/dialogs.js";
import { button, fill, h, icon, iconButton } from "../lib/dom.js";
import { dateTime, language, number, t } from "../lib/i18n.js";
import { pagedList } from "../lib/lists.js";
import { app } from "../lib/state.js";
import { note, panel, row, segments } from "../lib/widgets.js";
import { stateName } from "../lib/words.js";
import { refreshStatus, watch } from "../status.js";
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
  let [chosen, state] = ["", "live"];

  const load = pagedList(body, {
    request: (query) => get("documents", { state, q: filter.value.trim(), ...query }),
    render: entry,
    first: 8,
    empty: () => (filter.value ? t("Nothing matches.") : t("No documents yet.")),
    headings: () => [t("Document"), state === "failed" ? t("Reason") : t("Title"), t("Chunks"), t("Updated"), ""],
  });
  const label = t("Find a document");
  const filter = h("input", { type: "search", placeholder: label, ariaLabel: label, oninput: load });
  function choose(wanted) {
    chosen = wanted;
    draw();
  }
  function draw() {
    const { documents, uploads } = app.status;
    const counts = { live: documents, pending: uploads.pending, failed: uploads.failed, cancelled: uploads.cancelled };
    const listed = Object.keys(counts).filter((it) => counts[it] || it === "live");
    // Failures come to the front by themselves, unless a person has picked another list.
    state = [chosen, "failed", "live"].find((it) => listed.includes(it));
    const choices = listed.map((it) => [it, `${stateName(it)} ${number(counts[it])}`]);
    fill(tabs, app.writes && state === "failed" && retry, choices.length > 1 && segments(choices, state, choose));
    load();
  }
  watch(({ version, uploads }) => [version, uploads], draw, signal);
  return panel(t("Documents"), [tabs, h(".search", icon("search"), filter)], body);
}

function remove({ id, state }) {
  const loss =
    state === "live"
      ? t("What it added to the graph goes with it.")
      : t("Any earlier version that was built goes with it.");
  const submit = () => call("DELETE", "documents", { query: { id } }).then(refreshStatus);
  return form(t("Remove this document?"), [h("p", h("strong", id)), note(loss)], t("Remove"), submit, ".danger");
}

function entry({ id, state, title, chunks, updated, problem }) {
  return row(
    state === "live" ? button(id, () => openDocument({ document: id, title }), ".link") : id,
    [title, problem && h(state === "failed" ? ".problem" : ".caution", explained(problem))],
    state === "live" && number(chunks),
    h("time", dateTime(updated)),
    app.writes && iconButton("close", t("Remove {name}", { name: id }), () => remove({ id, state })),
  );
}
