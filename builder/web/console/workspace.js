// One collection's pages. Explore and Ask share the stage; the node card can open beside any page.

import { nodeCard } from "./card/card.js";
import { curate } from "./curate/page.js";
import { askPanel } from "./explore/ask.js";
import { stage } from "./explore/stage.js";
import { treePanel } from "./explore/tree.js";
import { fill, h } from "./lib/dom.js";
import { on, route } from "./lib/state.js";
import { operate } from "./operate/page.js";

const PANELS = { explore: treePanel, ask: askPanel };
const SHEETS = { curate, operate };

export function workspace(signal) {
  const sheet = h(".sheet");
  const element = h("main", sheet, nodeCard(signal));
  // Panels and the stage are kept, so that they are as one left them. A sheet is made anew each time.
  const kept = new Map();
  let [shown, leaving] = ["", new AbortController()];
  const show = () => {
    const { page } = route();
    if (page === shown) return;
    shown = page;
    leaving.abort();
    leaving = new AbortController();
    const makers = SHEETS[page] ? [] : [stage, PANELS[page] ?? treePanel];
    for (const make of makers.filter((it) => !kept.has(it))) {
      kept.set(make, make(signal));
      element.prepend(kept.get(make));
    }
    kept.forEach((part, make) => (part.hidden = !makers.includes(make)));
    sheet.hidden = !SHEETS[page];
    fill(sheet, SHEETS[page]?.(AbortSignal.any([signal, leaving.signal])));
    sheet.scrollTop = 0;
  };
  on("route", show, signal);
  return element;
}
