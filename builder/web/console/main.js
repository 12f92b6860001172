// Starts the console: signs in, and opens the collection that the address names.

import { header } from "./header.js";
import { Refusal, get } from "./lib/api.js";
import { toast } from "./lib/dialogs.js";
import { fill } from "./lib/dom.js";
import { language } from "./lib/i18n.js";
import { app, emit, link, on, route } from "./lib/state.js";
import { followStatus, setStatus } from "./status.js";
import { noCollection, signIn } from "./welcome.js";
import { workspace } from "./workspace.js";

const root = document.getElementById("app");
let opened = new AbortController();

function close() {
  opened.abort();
  opened = new AbortController();
  Object.assign(app, { name: "", status: null });
  return opened.signal;
}

async function open() {
  const signal = close();
  const [session, listed] = await Promise.all([get("/session"), get("/collections", { limit: 1000 })]);
  if (signal.aborted) return;
  app.session = session;
  const named = (name) => listed.items.find((it) => it.name === name);
  const wanted = route().collection;
  const chosen = wanted ? named(wanted) : (named(localStorage.collection) ?? listed.items[0]);
  if (!chosen) return fill(root, header(listed.items, signal), noCollection(wanted));
  app.name = localStorage.collection = chosen.name;
  document.title = `${chosen.domain} · ontology-builder`;
  const page = route().page ?? (chosen.counts.triples ? "explore" : "operate");
  history.replaceState(null, "", link({ collection: app.name, page }));
  setStatus(await get(""));
  if (signal.aborted) return;
  fill(root, header(listed.items, signal), workspace(signal));
  emit("route");
  followStatus(signal);
}

on("locked", () => {
  close();
  document.querySelectorAll("dialog").forEach((it) => it.close());
  fill(root, signIn(open));
});

addEventListener("hashchange", () => (app.name && route().collection === app.name ? emit("route") : open()));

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
