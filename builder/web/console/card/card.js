// The node card: a node's place in the hierarchy, its relations and values, and where each comes from.

import { get } from "../lib/api.js";
import { button, fill, h, icon, iconButton, latest } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { more } from "../lib/lists.js";
import { app, emit, go, link, on, route } from "../lib/state.js";
import { badge, mergedMark, nodeLink, note } from "../lib/widgets.js";
import { kindName, originName } from "../lib/words.js";
import { editMenu, removal } from "./edit.js";
import { openDocument } from "./reader.js";

const FIRST = 10;

/** In the order shown: kind of edge, whether it starts at the node, and heading. */
const SECTIONS = [
  ["subclass", true, t("Parents")],
  ["type", true, t("Classes")],
  ["domain", true, t("Domain")],
  ["range", true, t("Range")],
  ["value", true, t("Values")],
  ["relation", true, t("Outgoing relations")],
  ["relation", false, t("Incoming relations")],
  ["subclass", false, t("Subclasses")],
  ["type", false, t("Members")],
  ["declaration", true, t("Properties of its members")],
  ["declaration", false, t("Properties that point to it")],
];

export function nodeCard(signal) {
  const element = h("aside.card", { hidden: true });
  let [wanted, shown] = [undefined, undefined];

  function draw(card, id) {
    // The address may hold a spelling, or a name that has since been merged.
    if (card?.node && card.node.id !== id && route().node === id) {
      id = wanted = card.node.id;
      location.replace(link({ node: id }));
    }
    const scrolled = id === shown ? element.scrollTop : 0;
    shown = id;
    element.hidden = !card;
    fill(element, card && (card.node ? content(card) : heading(note(t("This node is not in the graph.")))));
    element.scrollTop = scrolled;
  }
  const load = latest((id) => id && cardOf(id), draw);
  async function refresh() {
    wanted = route().node;
    element.ariaBusy = wanted !== shown;
    await load(wanted).finally(() => (element.ariaBusy = false));
  }
  on("route", () => route().node !== wanted && refresh(), signal);
  on("graph", refresh, signal);
  return element;
}

async function cardOf(id) {
  try {
    return await get("node", { id, limit: FIRST });
  } catch (error) {
    if (error.status === 404) return { node: null };
    throw error;
  }
}

function heading(title) {
  const close = iconButton("close", t("Close"), () => go({ node: null }));
  return h("header", title, close);
}

function content(card) {
  const { node, aliases, comment, row, ties, sources } = card;
  const expand = () => (["explore", "ask"].includes(route().page) ? emit("expand", node.id) : go({ page: "explore" }));
  const places = h("div", sources.map(reason));
  const next = (after) => get("node/sources", { id: node.id, after });
  return [
    heading(h("h2", node.label)),
    h(
      ".chips",
      badge(kindName(node.kind), "accent"),
      mergedMark(node),
      node.mentions > 0 && h("small", t("Named in {n} passage|Named in {n} passages", { n: node.mentions })),
    ),
    aliases.length > 0 && note(t("Also written {names}", { names: aliases.join(", ") })),
    comment && h("p.definition", comment),
    row && note(t("Its database row:"), " ", nodeLink(row)),
    h(
      ".actions",
      node.kind !== "property" && button(t("Expand in graph"), expand),
      app.writes && !node.table && editMenu(card),
    ),
    SECTIONS.map(([kind, outgoing, title]) => {
      const group = ties.find((it) => it.kind === kind && it.outgoing === outgoing);
      return group && section(node, group, title);
    }),
    sources.length > 0 &&
      h("section", h("h3", t("Sources")), places, more(places, sources.length < FIRST ? null : FIRST, next, reason)),
  ];
}

function section(node, { kind, outgoing, total, exact, items }, title) {
  const render = (it) => tie(node, it);
  const list = h("div", items.map(render));
  const next = (after) => get("node/ties", { id: node.id, kind, outgoing, after });
  return h(
    "section",
    h("h3", title, h("small", number(total), !exact && "+")),
    list,
    more(list, items.length < total ? items.length : null, next, render),
  );
}

/** One edge. Its origin is a button that unfolds the reasons for it. */
function tie(node, edge) {
  const { kind, outgoing, predicate, other, value, reasons } = edge;
  const why = h(".why", { hidden: true }, reasons.map(reason));
  const verb = predicate && h("button.link.verb", { onclick: () => go({ node: predicate.id }) }, predicate.label);
  const target = other
    ? nodeLink(other)
    : h("span.value", { title: value.datatype }, `${value.lexical} ${value.unit}`.trim() || h("code", value.datatype));
  const onclick = (event) => {
    why.hidden = !why.hidden;
    event.currentTarget.ariaExpanded = !why.hidden;
  };
  const origins = [...new Set(reasons.map((it) => it.origin))];
  return h(
    ".tie",
    h(
      ".line",
      h(
        ".ends",
        outgoing ? [verb, verb && kind !== "value" && h("i", "→"), target] : [target, verb && [verb, h("i", "→")]],
      ),
      app.writes && removal(node, edge),
      origins.length > 0 &&
        h(
          "button.origins",
          { onclick, title: t("Show the evidence"), ariaExpanded: false },
          origins.map((it) => badge(originName(it), it)),
        ),
    ),
    why,
  );
}

function reason({ origin, source, quote }) {
  if (!quote) {
    const words = {
      rule: t("Inferred from the name: it ends with the name of its class."),
      person: t("A person decided this."),
    };
    return note(words[origin] ?? `${originName(origin)}: ${source}`);
  }
  const plain = (text) => text.replace(/^#+ |(\| --- )+\|/gm, "");
  const where = [quote.title || quote.document, quote.heading, quote.page && t("page {n}", { n: quote.page })];
  return h(
    "button.passage",
    { onclick: () => openDocument(quote) },
    h("small", icon("file"), h("span", [...new Set(where)].filter(Boolean).join(" · "))),
    h(
      "span.text",
      quote.before && `…${plain(quote.before.slice(-45))}`,
      quote.text && h("mark", quote.text),
      plain(quote.after),
      "…",
    ),
  );
}
