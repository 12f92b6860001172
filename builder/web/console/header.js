// The bar at the top: collection, pages, activity, language and sign-out.

import { button, fill, h, iconButton } from "./lib/dom.js";
import { language, switchLanguage, t } from "./lib/i18n.js";
import { app, link, on, route } from "./lib/state.js";
import { badge, select } from "./lib/widgets.js";
import { workName } from "./lib/words.js";
import { openJobs } from "./status.js";
import { newCollection } from "./welcome.js";

const PAGES = { explore: t("Explore"), ask: t("Ask"), curate: t("Curate"), operate: t("Operate") };

export const brand = () => h(".brand", h("img", { src: "console/icon.svg", alt: "" }), h("span", "ontology-builder"));
export const languageButton = () => button(language === "ko" ? "English" : "한국어", switchLanguage, ".quiet");

export function header(signal) {
  const { collections } = app.session;
  const onchange = (event) => (location.hash = new URLSearchParams({ collection: event.target.value }));
  const names = (app.name ? collections : ["", ...collections]).map((name) => [name, name]);
  return h(
    "header.bar",
    brand(),
    collections.length > 0 && select(names, app.name, { onchange, ariaLabel: t("Collection") }),
    app.writes && iconButton("plus", t("New collection"), newCollection),
    app.name && pages(signal),
    h(".spacer"),
    app.name && activity(signal),
    !app.writes && badge(t("Read-only")),
    languageButton(),
    app.session.signed_in && button(t("Sign out {name}", app.session.token), signOut, ".quiet"),
  );
}

function signOut() {
  sessionStorage.removeItem("token");
  location.reload();
}

function pages(signal) {
  const nav = h("nav");
  const tab = ([page, label]) =>
    h("a", { href: link({ page, node: null }), ariaCurrent: route().page === page ? "page" : null }, label);
  on("route", () => fill(nav, Object.entries(PAGES).map(tab)), signal);
  return nav;
}

function activity(signal) {
  const element = h("a.activity");
  const draw = () => {
    const [tone, text] = condition();
    element.href = link({ page: "operate", node: null });
    fill(element, h(`span.light.${tone}`), text);
  };
  on("status", draw, signal);
  on("route", draw, signal);
  return element;
}

function condition() {
  const { connected, uploads, problems, jobs } = app.status;
  const job = openJobs().find((it) => it.kind === "build") ?? openJobs()[0];
  if (!connected) return ["bad", t("Reconnecting…")];
  if (problems.length || jobs.some((it) => it.state === "failed")) return ["bad", t("Needs attention")];
  if (job) return ["busy", workName(job.kind) + progress(job)];
  if (uploads.failed) return ["warn", t("{n} document failed|{n} documents failed", { n: uploads.failed })];
  const waiting = uploads.pending + uploads.cancelled;
  return waiting ? ["warn", t("{n} not built", { n: waiting })] : ["good", t("Up to date")];
}

function progress({ kind, stages }) {
  const { pending } = app.status.uploads;
  if (kind === "build" && pending) return ` · ${t("{n} left", { n: pending })}`;
  const { done, total } = Object.values(stages).at(-1) ?? {};
  return done < total ? ` · ${Math.floor((100 * done) / total)}%` : "…";
}
