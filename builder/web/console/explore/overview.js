// The clustered overview: a tile for each of the largest classes, holding a tile for each of its largest subclasses.

import { GROUP_COLOURS } from "../graph/painter.js";
import { treemap } from "../graph/treemap.js";
import { get } from "../lib/api.js";
import { button, fill, h, latest } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { go, onGraph } from "../lib/state.js";
import { note } from "../lib/widgets.js";
import { sizeText } from "./tree.js";

/** The most classes at one level, and the most subclasses inside each. */
const [CLUSTERS, TILES] = [24, 72];
const [HEADING, GAP, INSET] = [46, 6, 6];
const TILE = { width: 130, height: 29 };

// Less than proportional, so that the small classes beside a huge one can still be read.
const weight = (branch) => (1 + branch.members + branch.subclasses) ** 0.6;

const placed = ({ x, y, width, height }) => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width - GAP}px`,
  height: `${height - GAP}px`,
});

export function overview(signal) {
  const [crumbs, tiles, caption] = [h(".crumbs"), h(".tiles"), h(".caption")];
  let [trail, shown] = [[], null];

  /** A class on the trail may have left the graph: the view then falls back on the one above it. */
  async function request() {
    if (!shown) fill(tiles, note(t("Loading…")));
    try {
      return await get("tree", { root: trail.at(-1)?.id, depth: 2, limit: TILES });
    } catch (error) {
      if (!trail.pop()) throw error;
      return request();
    }
  }
  const load = latest(request, (tree) => {
    shown = { ...tree, children: tree.children.slice(0, CLUSTERS) };
    draw();
  });
  function walk(to) {
    trail = to;
    return load();
  }
  function enter(...path) {
    go({ node: path.at(-1).id });
    const steps = path.filter((branch) => branch.width);
    if (steps.length) walk([...trail, ...steps]);
  }

  function cluster(branch, box, place) {
    const columns = Math.max(1, Math.floor((box.width - GAP - 2 * INSET) / TILE.width));
    const rows = Math.max(0, Math.floor((box.height - GAP - HEADING) / TILE.height));
    const tile = (it) =>
      h(
        "button.tile",
        { title: `${it.label}: ${sizeText(it)}`, onclick: () => enter(branch, it) },
        h("span", it.label),
        it.members + it.subclasses > 0 && h("small", number(it.members + it.subclasses)),
      );
    return h(
      ".cluster",
      { style: { ...placed(box), "--tint": `var(--c${place % GROUP_COLOURS})` } },
      h(
        "button",
        { title: `${branch.label}: ${sizeText(branch)}`, onclick: () => enter(branch) },
        h("strong", branch.label),
        h("small", sizeText(branch)),
      ),
      h(".inner", { style: { "--columns": columns } }, branch.children.slice(0, rows * columns).map(tile)),
    );
  }

  function draw() {
    if (!shown || !tiles.clientWidth) return;
    const crumb = ({ label }, depth) => button(label, () => walk(trail.slice(0, depth)), ".link");
    fill(crumbs, [{ label: t("All classes") }, ...trail].map(crumb));
    const boxes = treemap(shown.children.map(weight), tiles.clientWidth + GAP, tiles.clientHeight + GAP);
    fill(
      tiles,
      boxes.map((box, place) => cluster(shown.children[place], box, place)),
      !boxes.length && note(t("No classes yet.")),
    );
    const counts = { shown: shown.children.length, n: shown.width };
    fill(
      caption,
      t(
        "The largest {shown} of {n} classes at this level. Beside each subclass are its entities and subclasses together.",
        counts,
      ),
    );
  }

  new ResizeObserver(() => (shown ? draw() : tiles.clientWidth && load())).observe(tiles);
  onGraph(tiles, () => shown && load(), signal);
  return h(".overview", crumbs, tiles, caption);
}
