// Starts the console: signs in, and opens the collection that the address names.

import { header } from "./header.js";
import { Refusal, get } from "./lib/api.js";
import { dismissAll, toast } from "./lib/dialogs.js";
import { fill } from "./lib/dom.js";
import { language } from "./lib/i18n.js";
import { app, emit, link, on, route } from "./lib/state.js";
import { followStatus, setStatus, watch } from "./status.js";
import { noCollection, signIn } from "./welcome.js";
import { workspace } from "./workspace.js";

const root = document.getElementById("app");
let opened = new AbortController();

function close() {
  dismissAll();
  opened.abort();
  opened = new AbortController();
  Object.assign(app, { name: "", status: null });
  return opened.signal;
}

async function open() {
  const signal = close();
  const session = await get("/session");
  if (signal.aborted) return;
  app.session = session;
  const wanted = route().collection;
  const choices = wanted ? [wanted] : [localStorage.collection, session.collections[0]];
  const chosen = choices.find((name) => session.collections.includes(name));
  if (!chosen) return fill(root, header(signal), noCollection(wanted));
  app.name = localStorage.collection = chosen;
  const status = await get("");
  if (signal.aborted) return;
  setStatus(status);
  const page = route().page ?? (app.status.counts.triples ? "explore" : "operate");
  history.replaceState(null, "", link({ collection: app.name, page }));
  watch(
    ({ domain }) => domain,
    () => (document.title = `${app.status.domain} · ontology-builder`),
    signal,
  );
  fill(root, header(signal), workspace(signal));
  emit("route");
  followStatus(signal);
}

on("locked", () => {
  close();
  fill(root, signIn(open));
});

addEventListener("hashchange", () => (app.status && route().collection === app.name ? emit("route") : open()));

// A refusal that no page has handled is shown as it came. Anything else is a fault, and stays in the log.
addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof Refusal && reason.status !== 401) toast(reason.message, { error: true });
  if (reason instanceof Refusal || reason.name === "AbortError") event.preventDefault();
});

// A file dropped beside the drop zone must not replace the console.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

document.documentElement.lang = language;
open();
