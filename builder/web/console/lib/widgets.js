// Small parts that several pages use.

import { h } from "./dom.js";
import { number, t } from "./i18n.js";
import { link } from "./state.js";
import { kindName } from "./words.js";

export const badge = (text, tone = "plain", title) => h(`span.badge.${tone}`, { title }, text);
export const note = (...text) => h("p.note", text);
/** A note that ends with a command or a setting. */
export const hint = (text, code) => note(text, " ", h("code", code));
export const glyph = (kind) => h(`span.glyph.${kind}`, { title: kindName(kind) });
export const figure = (label, value) => h(".figure", h("strong", number(value)), h("span", label));

export const mergedMark = ({ merged }) =>
  merged > 0 && badge(`+${merged}`, "merged", t("{n} other name merged in|{n} other names merged in", { n: merged }));

export const nodeLink = (node) =>
  h("a.node", { href: link({ node: node.id }) }, glyph(node.kind), h("span", node.label), mergedMark(node));

export const nameList = (names) => h("ul.names", ...names.map((name) => h("li", name)));

export const panel = (title, actions, ...content) =>
  h("section.panel", h("header", h("h2", title), h(".actions", actions)), content);

export function table(headings, body) {
  const cells = headings.map((it) => h("th", it));
  return h(".scroll", h("table", h("thead", h("tr", cells)), body));
}

export const row = (...cells) => h("tr", ...cells.map((cell) => h("td", cell)));

/** `choices` are [value, label]. */
export function select(choices, value, properties = {}) {
  const options = choices.map(([it, label]) => h("option", { value: it, selected: it === value }, label));
  return h("select", properties, options);
}

/** One of a few choices. `choose` on the result changes it without telling `onchange`. */
export function segments(choices, value, onchange) {
  const choose = (chosen) => buttons.forEach((it, place) => (it.ariaPressed = choices[place][0] === chosen));
  const buttons = choices.map(([it, label]) => {
    const onclick = () => {
      choose(it);
      onchange(it);
    };
    return h("button", { onclick }, label);
  });
  choose(value);
  return Object.assign(h(".segments", buttons), { choose });
}
