// How far the mirror is behind.

import { fill, h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { app } from "../lib/state.js";
import { badge, hint, panel } from "../lib/widgets.js";
import { watch } from "../status.js";

export function mirrorPanel(signal) {
  const body = h(".stack");
  const off = hint(t("Off. To keep a SPARQL server current, an operator sets"), "ONTOBUILD_MIRROR_URL");
  const draw = () => fill(body, app.status.health.mirror ? lag(app.status.health.mirror) : off);
  watch(({ health }) => health.mirror, draw, signal);
  return panel(t("Mirror"), null, body);
}

function lag({ behind, synced, error }) {
  const state = behind
    ? badge(t("{n} version behind|{n} versions behind", { n: behind }), "warn")
    : synced && badge(t("Up to date"), "good");
  const when = synced ? t("Last synced {when}", { when: dateTime(synced) }) : t("Never synced");
  return [h(".chips", state, h("small", when)), error && h("p.problem", error)];
}
