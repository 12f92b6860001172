// The graph view: which part of the graph it shows, and its controls.

import { Picture } from "../graph/picture.js";
import { get, post } from "../lib/api.js";
import { button, fill, h, iconButton, latest } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, on, onGraph, route } from "../lib/state.js";
import { segments, select } from "../lib/widgets.js";
import { legendOf } from "./legend.js";

const CAPS = [50, 150, 400, 1000];
const NEIGHBOURS = 40;
/** How many of its neighbours are drawn around the evidence. */
const CONTEXT = 20;
const DIMENSIONS = [
  [false, "2D"],
  [true, "3D"],
];

const exactly = (ids) => post("graph", { limit: 0, keep: [...new Set(ids)].slice(0, 2 * CAPS.at(-1)) });
const idsOf = ({ nodes }) => nodes.map((node) => node.id);

export class Network {
  #caption = h(".caption");
  #legend = h(".legend");
  #cap = CAPS[1];
  /** The nodes that a search found: ringed, and drawn whatever else is. */
  #evidence = [];
  /** How many neighbours have been asked for around each node. While it is empty, the view is of the whole graph. */
  #expanded = new Map();
  #clicked = "";
  #picture;
  #load = latest(
    (request) => {
      if (!this.#picture.nodes.size) fill(this.#caption, t("Loading…"));
      return request();
    },
    (graph, _, options) => this.#show(graph, options),
  );

  constructor(signal) {
    const picture = new Picture({ select: (id) => this.#click(id), expand: (id) => this.#expand(id) }, signal);
    const sizes = CAPS.map((n) => [n, t("Up to {n} nodes", { n })]);
    const onchange = ({ target }) => {
      this.#cap = Number(target.value);
      this.#showWhole();
    };
    const zoom = h(
      ".zoom",
      iconButton("plus", t("Zoom in"), () => picture.magnify(1.4)),
      iconButton("minus", t("Zoom out"), () => picture.magnify(1 / 1.4)),
      iconButton("fit", t("Fit to view"), () => picture.fit()),
    );
    this.#picture = picture;
    this.element = h(".network", picture.canvas, this.#caption, this.#legend, zoom);
    this.controls = h(
      ".controls",
      select(sizes, this.#cap, { onchange, ariaLabel: t("How many nodes to show") }),
      segments(DIMENSIONS, false, (solid) => picture.setSolid(solid)),
    );
    on("expand", (id) => this.#expand(id), signal);
    on("evidence", (names) => this.#showWhole(names), signal);
    onGraph(this.element, () => this.#refresh(), signal);
    on("route", () => this.follow(), signal); // after the refresh above, so that going to a node wins over it
  }

  /** Shows the node that the address names. */
  async follow() {
    const { node, page, q } = route();
    this.#picture.select(node);
    if (!this.element.offsetParent) return;
    // A property is no dot, and a node that was clicked in the picture is in view already.
    const wanted = node && node !== this.#clicked && !node.startsWith("p:");
    this.#clicked = node;
    try {
      if (wanted) return this.#evidence.includes(node) ? this.#picture.fit(node) : await this.#focus(node);
    } catch (error) {
      if (error.status !== 404) throw error;
    }
    if (!this.#picture.nodes.size && !(page === "ask" && q)) this.#showWhole();
  }

  #click(id) {
    this.#clicked = id;
    go({ node: id });
  }

  /** The best-connected nodes; or the evidence, which may be given by any spelling, among a few of its neighbours. */
  #showWhole(keep = this.#evidence, inPlace = false) {
    const limit = keep.length ? Math.min(this.#cap, keep.length + CONTEXT) : this.#cap;
    const request = () => {
      this.#expanded.clear();
      return post("graph", { limit, keep, near: true });
    };
    return this.#load(request, { inPlace, marksKept: true });
  }

  #focus(id) {
    const request = async () => {
      const around = await get("node/neighbours", { id, limit: NEIGHBOURS });
      this.#expanded = new Map([[id, NEIGHBOURS]]);
      return this.#evidence.length ? exactly([...idsOf(around), ...this.#evidence]) : around;
    };
    return this.#load(request, { centre: id });
  }

  #expand(id) {
    if (!this.#picture.nodes.has(id)) return this.#focus(id);
    const limit = Math.min(CAPS.at(-1), (this.#expanded.get(id) ?? 0) + NEIGHBOURS);
    this.#expanded.set(id, limit);
    const request = async () => {
      const around = await get("node/neighbours", { id, limit });
      return exactly([...this.#evidence, ...idsOf(around), ...this.#picture.nodes.keys()]);
    };
    return this.#load(request, { inPlace: true, centre: id });
  }

  #refresh() {
    const { nodes } = this.#picture;
    if (this.#expanded.size && nodes.size) this.#load(() => exactly(nodes.keys()), { inPlace: true });
    else this.#showWhole(this.#evidence, nodes.size > 0);
  }

  #reset() {
    go({ node: null });
    return this.#showWhole([]);
  }

  #show(graph, { inPlace = false, marksKept = false, centre }) {
    if (marksKept) this.#evidence = graph.kept;
    this.#picture.show(graph, new Set(this.#evidence), inPlace);
    if (centre) this.#picture.fit(centre);
    const counts = { shown: graph.nodes.length, n: graph.total, edges: graph.edges.length };
    const text = t("Showing {shown} of {n} nodes and {edges} edges between them", counts);
    const rest =
      this.#expanded.size || this.#evidence.length
        ? button(t("Reset view"), () => this.#reset(), ".link")
        : counts.shown < counts.n && ` · ${t("the best-connected")}`;
    fill(this.#caption, text, rest);
    fill(this.#legend, legendOf(this.#picture));
    this.#picture.canvas.ariaLabel = text;
  }
}
