// Small parts that several pages use.

import { get } from "./api.js";
import { button, fill, h, icon, latest } from "./dom.js";
import { number, t } from "./i18n.js";
import { link } from "./state.js";
import { kindName } from "./words.js";

export const badge = (text, tone = "plain", title) => h(`span.badge.${tone}`, { title }, text);
export const note = (...text) => h("p.note", text);
export const glyph = (kind) => h(`span.glyph.${kind}`, { title: kindName(kind) });
export const figure = (label, value) => h(".figure", h("strong", number(value)), h("span", label));

export const mergedMark = ({ merged }) =>
  merged > 0 && badge(`+${merged}`, "merged", t("{n} other name merged in|{n} other names merged in", { n: merged }));

export const nodeLink = (node) =>
  h("a.node", { href: link({ node: node.id }) }, glyph(node.kind), h("span", node.label), mergedMark(node));

export const panel = (title, actions, ...content) =>
  h("section.panel", h("header", h("h2", title), h(".actions", actions)), content);

export const table = (headings, body) =>
  h(
    ".scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((it) => h("th", it)),
        ),
      ),
      body,
    ),
  );

export const row = (...cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", cell)),
  );

export const select = (options, value, properties = {}) =>
  h(
    "select",
    properties,
    options.map(([it, label]) => h("option", { value: it, selected: it === value }, label)),
  );

/** One of a few choices. `choose` on the result changes it without telling `onchange`. */
export function segments(options, value, onchange) {
  const choose = (chosen) => buttons.forEach((it, place) => (it.ariaPressed = options[place][0] === chosen));
  const buttons = options.map(([it, label]) => h("button", { onclick: () => (choose(it), onchange(it)) }, label));
  choose(value);
  return Object.assign(h(".segments", buttons), { choose });
}

/** A button that appends the page after `cursor` to `list`, and goes when there are no more. */
export function more(list, cursor, request, render) {
  const load = async () => {
    const page = await request(cursor);
    list.append(...page.items.map(render));
    if ((cursor = page.next) === null) element.remove();
  };
  const element = button(t("Show more"), load, ".link.more");
  return cursor !== null && element;
}

/** A box that lists matching nodes while one types, and calls `pick` with the one chosen. */
export function nodeSearch(placeholder, pick, kinds) {
  const results = h(".matches", { role: "listbox" });
  let matches = [];
  let active = 0;
  const choose = (node) => (fill(results), (matches = []), pick(node, input));
  const option = (node, place) =>
    h(
      ".match",
      {
        role: "option",
        ariaSelected: place === active,
        onmousedown: (event) => (event.preventDefault(), choose(node)),
      },
      glyph(node.kind),
      h("span", node.label),
      mergedMark(node),
      node.table && h("small", node.table),
      node.mentions > 0 && h("small", { title: t("Passages that name it") }, number(node.mentions)),
    );
  const draw = () => {
    fill(results, matches.length ? matches.map(option) : input.value.trim() && note(t("Nothing matches.")));
    results.children[active]?.scrollIntoView({ block: "nearest" });
  };
  const search = latest(
    () => (input.value.trim() ? get("nodes", { q: input.value, kind: kinds }) : []),
    (found) => ((matches = found), (active = 0), document.activeElement === input && draw()),
  );
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    // While Hangul is being composed, these keys belong to the input method.
    if (step === undefined || event.isComposing || !matches.length) return;
    event.preventDefault();
    if (!step) return choose(matches[active]);
    active = (active + step + matches.length) % matches.length;
    draw();
  };
  const input = h("input", { type: "search", placeholder, ariaLabel: placeholder, oninput: search, onkeydown });
  input.onblur = () => fill(results);
  return Object.assign(h(".search", icon("search"), input, results), { input });
}
