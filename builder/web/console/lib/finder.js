// A box that lists matching nodes while one types.

import { get } from "./api.js";
import { fill, h, icon, latest } from "./dom.js";
import { number, t } from "./i18n.js";
import { glyph, mergedMark, note } from "./widgets.js";

/** Calls `pick(node, input)` with the one chosen. `kinds` and `offers(node)` narrow what is listed. */
export function nodeFinder(placeholder, pick, { kinds, offers = () => true } = {}) {
  const results = h(".matches", { role: "listbox" });
  let [matches, active, searching] = [null, 0, null];

  function show(found) {
    [matches, active] = [document.activeElement === input ? found?.filter(offers) : null, 0];
    draw();
  }
  function draw() {
    fill(results, matches && (matches.length ? matches.map(option) : note(t("Nothing matches."))));
    results.children[active]?.scrollIntoView({ block: "nearest" });
  }
  function choose(node) {
    show(null);
    pick(node, input);
  }
  function option(node, place) {
    const onmousedown = (event) => {
      event.preventDefault(); // the box keeps the focus
      choose(node);
    };
    return h(".match", { role: "option", ariaSelected: place === active, onmousedown }, described(node));
  }
  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    // While Hangul is being composed, these keys belong to the input method.
    if (step === undefined || event.isComposing || !(matches?.length || searching)) return;
    event.preventDefault();
    await searching; // or a quick Enter would choose from the matches of fewer letters
    if (!matches?.length) return;
    if (!step) return choose(matches[active]);
    active = (active + step + matches.length) % matches.length;
    draw();
  }

  const search = latest(() => (input.value.trim() ? get("nodes", { q: input.value, kind: kinds }) : null), show);
  const oninput = () => (searching = search().finally(() => (searching = null)));
  const input = h("input", { type: "search", placeholder, ariaLabel: placeholder, oninput, onkeydown });
  input.onblur = () => show(null);
  return Object.assign(h(".search", icon("search"), input, results), { input });
}

const described = (node) => [
  glyph(node.kind),
  h("span", node.label),
  mergedMark(node),
  node.table && h("small", node.table),
  node.mentions > 0 && h("small", { title: t("Passages that name it") }, number(node.mentions)),
];
