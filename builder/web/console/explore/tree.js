// The panel of Explore: node search, the class tree and the collection's figures.

import { qualityBadges } from "../curate/quality.js";
import { get } from "../lib/api.js";
import { button, fill, h, iconButton, latest } from "../lib/dom.js";
import { nodeFinder } from "../lib/finder.js";
import { number, t } from "../lib/i18n.js";
import { app, go, on, onGraph, route } from "../lib/state.js";
import { figure, note } from "../lib/widgets.js";

const PAGE = 50;

export const sizeText = ({ members, subclasses }) =>
  [
    (members || !subclasses) && t("{n} entity|{n} entities", { n: members }),
    subclasses && t("{n} subclass|{n} subclasses", { n: subclasses }),
  ]
    .filter(Boolean)
    .join(" · ");

export function treePanel(signal) {
  const [tree, figures] = [h(".tree", note(t("Loading…"))), h(".figures")];
  const [badges, loadBadges] = qualityBadges();
  // What a person has opened stays open when the tree is read again: classes, and how far down each one's list.
  const [unfolded, lastOffset] = [new Set(), new Map()];

  async function level(root, depth, offset = 0) {
    const { children, width } = await get("tree", { root, limit: PAGE, offset });
    const rows = await Promise.all(children.map((child) => branch(child, depth)));
    const left = width - offset - children.length;
    const following = () => level(root, depth, offset + PAGE);
    if (left > 0 && offset < lastOffset.get(root)) return [...rows, ...(await following())];
    const load = async () => {
      lastOffset.set(root, offset + PAGE);
      rest.replaceWith(...(await following()));
    };
    const rest =
      left > 0 && h("li", { style: { "--depth": depth } }, button(t("{n} more", { n: left }), load, ".link"));
    return rest ? [...rows, rest] : rows;
  }

  async function branch({ id, label, width, members, subclasses }, depth) {
    const below = h("ul");
    const unfold = async (open) => {
      if (open) unfolded.add(id);
      else unfolded.delete(id);
      toggle.ariaExpanded = open;
      fill(below, open && (await level(id, depth + 1)));
    };
    const toggle = width ? iconButton("chevron", t("Subclasses"), () => unfold(!below.children.length)) : h("i");
    if (width) await unfold(unfolded.has(id));
    const onclick = () => {
      go({ node: id });
      if (width && !below.children.length) unfold(true);
    };
    const sizes = [members, subclasses].map((size) => h("small", size ? number(size) : "–"));
    const name = h(
      "button.name",
      { onclick, title: `${label}: ${sizeText({ members, subclasses })}` },
      h("span", label),
      sizes,
    );
    return h("li", { style: { "--depth": depth } }, h(".branch", { "data-id": id }, toggle, name), below);
  }

  const mark = () =>
    tree.querySelectorAll(".branch").forEach((it) => (it.ariaCurrent = it.dataset.id === route().node));
  const draw = (rows) => {
    fill(tree, rows.length ? h("ul", rows) : note(t("No classes yet.")));
    mark();
    loadBadges(); // only now, because a server's first report takes longer than the tree, and would hold it up
  };
  const load = latest(() => level("", 0), draw);
  const count = () => {
    const { classes, entities, relations } = app.status.counts;
    fill(figures, figure(t("Classes"), classes), figure(t("Entities"), entities), figure(t("Relations"), relations));
  };
  load();
  count();
  onGraph(tree, load, signal);
  on("status", count, signal);
  on("route", mark, signal);
  return h(
    "aside.side",
    nodeFinder(t("Find a node"), (node) => go({ node: node.id })),
    h(".columns", h("span", t("Class")), h("span", t("Entities")), h("span", t("Subclasses"))),
    tree,
    h("footer", figures, badges),
  );
}
