// A search's result as a person reads it: passages, relations, listings and the checked answer.

import { openDocument } from "../card/reader.js";
import { button, fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { more } from "../lib/lists.js";
import { badge, nodeLink, note } from "../lib/widgets.js";

const SHOWN = 12;
const MARKED_PASSAGES = 5;
const CHANNELS = { vector: t("meaning"), lexical: t("words"), about: t("about"), names: t("names"), hop: t("hop") };

/** What the picture should mark. A passage stands for the node that its document is about. */
export const namesIn = ({ nodes, facts, listings, evidence }) =>
  [
    ...nodes.map((node) => node.id),
    ...facts.slice(0, SHOWN).flatMap((fact) => [fact.subject.id, fact.object.id]),
    ...listings.flatMap(({ of, members }) => [of.id, ...members.slice(0, SHOWN).map((it) => it.node.id)]),
    ...evidence.slice(0, MARKED_PASSAGES).map((passage) => passage.title),
  ].filter(Boolean);

export function findings({ ms, nodes, facts, listings, evidence, pending, failed, reindexing }) {
  const counts = [
    t("{n} passage|{n} passages", { n: evidence.length }),
    t("{n} relation|{n} relations", { n: facts.length }),
    t("{n} ms", { n: Math.round(ms) }),
  ];
  return [
    note(counts.join(" · ")),
    pending + failed > 0 &&
      h("p.caution", t("Not included: {pending} pending and {failed} failed documents.", { pending, failed })),
    reindexing && note(t("The index is being read again, so the order of passages may yet change.")),
    nodes.length > 0 && [h("h3", t("Named in the question")), h(".chips", nodes.map(nodeLink))],
    listings.map(listing),
    evidence.length > 0 && [h("h3", t("Passages")), evidence.map(passage)],
    facts.length > 0 && [h("h3", t("Relations")), folded(h("div"), facts, fact)],
    !evidence.length && !facts.length && !listings.length && note(t("Nothing matches.")),
  ];
}

function folded(list, items, render) {
  const all = items.map(render);
  const rest = () => ({ items: all.slice(SHOWN), next: null });
  return [fill(list, all.slice(0, SHOWN)), more(list, all.length > SHOWN ? SHOWN : null, rest, (it) => it)];
}

function listing({ of, conditions, ignored, rows, names, members, cut, subclasses, subclass_total }, place) {
  const sizes = [
    (rows || !names) && t("{n} database row|{n} database rows", { n: rows }),
    names && t("{n} name found in text|{n} names found in text", { n: names }),
    cut && t("the first {n} are listed", { n: members.length }),
  ];
  const member = ({ node, value }) => h("span", nodeLink(node), value && h("small", value));
  return [
    h(
      "h3",
      h("span.marker", `L${place + 1}`),
      of.label,
      conditions.map((it) => badge(it)),
    ),
    note(sizes.filter(Boolean).join(" · ")),
    ignored.length > 0 && h("p.caution", t("Not applied to this list: {words}", { words: ignored.join(", ") })),
    folded(h(".chips"), members, member),
    subclass_total > 0 && [
      note(t("{n} subclass|{n} subclasses", { n: subclass_total })),
      folded(h(".chips"), subclasses, nodeLink),
    ],
  ];
}

const fact = ({ subject, predicate, object, sources }, place) =>
  h(
    ".fact",
    { title: sources.join(", ") },
    h("span.marker", `R${place + 1}`),
    nodeLink(subject),
    h("em", `${predicate} →`),
    object.id ? nodeLink(object) : object,
  );

function passage(found, place, all) {
  const titled = (stop) => all.find((it) => it.document === stop)?.title || stop;
  const step = (path) => {
    const [, channel, stops] = path.match(/^(\w*)(?:: )?(.*)$/s);
    const name = CHANNELS[channel] ?? channel;
    return stops ? badge(`${name}: ${stops.split(" → ").map(titled).join(" → ")}`, "accent") : badge(name);
  };
  return h(
    "button.passage",
    { onclick: () => openDocument(found) },
    h("strong", h("span.marker", `S${place + 1}`), found.title || found.document),
    h(
      "small",
      [found.heading !== found.title && found.heading, found.page && t("page {n}", { n: found.page })]
        .filter(Boolean)
        .join(" · "),
    ),
    h("span.text", found.text.replace(/^#+ .*\n+/gm, "")),
    h("span.chips", found.path.map(step)),
  );
}

/** The answer as the server has checked it, with each citation of a passage opening that passage. */
export function checked({ text, sufficient, citations, warnings }, { evidence }) {
  const part = (piece) => {
    const cited = citations.find((it) => it.marker === piece && it.kind === "passage");
    return cited ? button(piece, () => openDocument(evidence[cited.index]), ".link") : piece;
  };
  return [
    h("p", text.split(/\b(S\d+)\b/).map(part)),
    !sufficient && h("p.caution", t("The evidence is not enough to answer this.")),
    warnings.map((warning) => h("p.caution", warning)),
  ];
}
