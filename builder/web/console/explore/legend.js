// What the graph's colours, shapes and lines mean.

import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

const key = (mark, label) => h("span", h(`i.${mark}`), label);
const colour = (name, label) => h("span", h("i", { style: { background: `var(--${name})` } }), label);

export function legendOf({ nodes, groups }) {
  const drawn = [...nodes.values()];
  const colours = groups.map((group, place) => colour(`c${place}`, group));
  return [
    h("div", colours, drawn.some((it) => it.colour === "c") && colour("c", t("Other"))),
    h(
      "div",
      key("square", t("Class")),
      key("round", t("Entity")),
      key("ring", t("Merged names")),
      key("dashed", t("Is a")),
      key("solid", t("Relation")),
      drawn.some((it) => it.evidence) && key("halo", t("Evidence")),
    ),
  ];
}
