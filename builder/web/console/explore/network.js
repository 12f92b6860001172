// The graph view: what it shows, its controls and its legend.

import { Picture } from "../graph/picture.js";
import { get, post } from "../lib/api.js";
import { button, fill, h, iconButton, latest } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app, go, on, onGraph, route } from "../lib/state.js";
import { segments, select } from "../lib/widgets.js";

const CAPS = [50, 150, 400, 1000];
const NEIGHBOURS = 40;
/** How many of its neighbours are drawn around the evidence. */
const CONTEXT = 20;

export function network(signal) {
  const [caption, legend] = [h(".caption"), h(".legend")];
  let [cap, evidence, shape, clicked] = [CAPS[1], new Set(), "whole", ""];
  /** How many neighbours have been asked for around each node: expanding it again brings more. */
  const expanded = new Map();

  const choose = (id) => ((clicked = id), go({ node: id }));
  const picture = new Picture({ select: choose, expand }, signal);

  const load = latest(
    (request) => request(),
    (graph, _, { inPlace = false, marks = false, centre } = {}) => {
      if (marks) evidence = new Set(graph.kept);
      picture.show(graph, evidence, inPlace);
      if (centre) picture.fit(centre);
      describe(graph);
    },
  );
  function whole(keep = [...evidence]) {
    shape = "whole";
    expanded.clear();
    return post("graph", { limit: keep.length ? Math.min(cap, keep.length + CONTEXT) : cap, keep, near: true });
  }
  const exactly = (keep) => post("graph", { limit: 0, keep });

  function expand(id) {
    if (!picture.nodes.has(id)) return focus(id);
    expanded.set(id, Math.min(CAPS.at(-1), (expanded.get(id) ?? 0) + NEIGHBOURS));
    const request = async () => {
      const { nodes } = await get("node/neighbours", { id, limit: expanded.get(id) });
      shape = "chosen";
      const ids = new Set([...evidence, ...nodes.map((it) => it.id), ...picture.nodes.keys()]);
      return exactly([...ids].slice(0, 2 * CAPS.at(-1)));
    };
    return load(request, { inPlace: true, centre: id });
  }

  function focus(id) {
    const request = async () => {
      const around = await get("node/neighbours", { id, limit: NEIGHBOURS });
      shape = "chosen";
      expanded.clear();
      expanded.set(id, NEIGHBOURS);
      return evidence.size ? exactly([...around.nodes.map((it) => it.id), ...evidence]) : around;
    };
    return load(request, { centre: id });
  }

  function describe({ nodes, edges }) {
    const { classes, entities } = app.status.counts;
    const counts = { shown: nodes.length, n: Math.max(nodes.length, classes + entities), edges: edges.length };
    const text = t("Showing {shown} of {n} nodes and {edges} edges between them", counts);
    const reset = () => ((evidence = new Set()), go({ node: null }), load(() => whole()));
    const partial = shape !== "whole" || evidence.size > 0;
    const rule = !partial && counts.shown < counts.n && t("the best-connected");
    fill(caption, [text, rule].filter(Boolean).join(" · "), partial && button(t("Reset view"), reset, ".link"));
    picture.canvas.ariaLabel = text;
    const key = (mark, label, style) => h("span", h(`i.${mark}`, { style }), label);
    const colour = (label, name) => key("swatch", label, { background: `var(--${name})` });
    const others = [...picture.nodes.values()].some((it) => it.colour === "c");
    fill(
      legend,
      h(
        "div",
        picture.groups.map((group, place) => colour(group, `c${place}`)),
        others && colour(t("Other"), "c"),
      ),
      h(
        "div",
        [key("square", t("Class")), key("round", t("Entity")), key("ring", t("Merged names"))],
        [key("dashed", t("Is a")), key("solid", t("Relation")), evidence.size > 0 && key("halo", t("Evidence"))],
      ),
    );
  }

  function follow() {
    const { node, page, q } = route();
    picture.select(node);
    if (!element.offsetParent) return;
    const chosenHere = node === clicked;
    clicked = node;
    // A property is no dot, and a node that was clicked in the picture is in view already.
    if (node && !chosenHere && !node.startsWith("p:"))
      evidence.has(node) ? picture.fit(node) : focus(node).catch(missing);
    else if (!picture.nodes.size && !(page === "ask" && q)) load(() => whole());
  }
  const missing = (error) => (error.status === 404 ? picture.nodes.size || load(() => whole()) : Promise.reject(error));

  const sizes = CAPS.map((n) => [n, t("Up to {n} nodes", { n })]);
  const onchange = (event) => ((cap = Number(event.target.value)), load(() => whole()));
  const controls = h(
    ".controls",
    select(sizes, cap, { onchange, ariaLabel: t("How many nodes to show") }),
    segments(
      [
        [false, "2D"],
        [true, "3D"],
      ],
      false,
      (solid) => picture.setSolid(solid),
    ),
  );
  const zoom = h(
    ".zoom",
    iconButton("plus", t("Zoom in"), () => picture.magnify(1.4)),
    iconButton("minus", t("Zoom out"), () => picture.magnify(1 / 1.4)),
    iconButton("fit", t("Fit to view"), () => picture.fit()),
  );
  const element = h(".network", picture.canvas, caption, legend, zoom);

  on("expand", expand, signal);
  on("evidence", (names) => load(() => whole(names), { marks: true }), signal);
  const again = () => (shape === "whole" ? whole() : exactly([...picture.nodes.keys()]));
  onGraph(element, () => load(again, { inPlace: picture.nodes.size > 0 }), signal);
  on("route", follow, signal); // after the refresh above, so that going to a node wins over it
  return { element, controls, follow };
}
