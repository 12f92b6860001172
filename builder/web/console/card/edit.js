// Every kind of decision, from a node's card.

import { decide } from "../curate/decide.js";
import { get } from "../lib/api.js";
import { field, form } from "../lib/dialogs.js";
import { button, h, iconButton } from "../lib/dom.js";
import { nodeFinder } from "../lib/finder.js";
import { t } from "../lib/i18n.js";
import { more } from "../lib/lists.js";
import { go } from "../lib/state.js";
import { note, select } from "../lib/widgets.js";
import { kindName } from "../lib/words.js";

const THINGS = ["class", "entity"];
const DATATYPES = ["string", "integer", "decimal", "boolean", "date", "dateTime"];

/** A form whose `action()` is the decision to make. */
const ask = (title, content, verb, action) => form(title, content, verb, () => decide(action()));

/** A node's id if one was picked from the list; otherwise the name as it was typed. */
function chooser(kinds, { required = true, except } = {}) {
  let picked = null;
  const pick = (node, input) => {
    picked = node;
    input.value = node.label;
  };
  const offers = (node) => !node.table && node.id !== except; // a decision cannot name a database row
  const box = nodeFinder("", pick, { kinds, offers });
  box.input.required = required;
  return Object.assign(box, { chosen: () => (picked?.label === box.input.value ? picked.id : box.input.value.trim()) });
}

export function editMenu(card) {
  const { kind, id } = card.node;
  const other = kind === "class" ? "entity" : "class";
  const ofThings = [
    [t("Split namesakes…"), split],
    [kind === "class" ? t("Set parent…") : t("Set class…"), setParent],
    [t("Add a relation…"), relate],
    [
      kind === "class" ? t("Make it an entity") : t("Make it a class"),
      () => decide({ action: "kind", node: id, kind: other }),
    ],
  ];
  const items = [
    [t("Rename…"), rename],
    [t("Edit definition…"), define],
    [t("Merge into…"), merge],
    ...(card.merged.length ? [[t("Separate a merged name…"), separate]] : []),
    ...(kind === "property" ? [[t("Set domain and range…"), constrain]] : ofThings),
    [t("Hide"), () => decide({ action: "hide", node: id }).then(() => go({ node: null }))],
  ];
  const item = ([label, run]) =>
    button(label, () => {
      menu.open = false;
      return run(card);
    });
  const menu = h(
    "details.menu",
    h("summary", t("Edit")),
    h("div", { onmousedown: (event) => event.preventDefault() }, items.map(item)),
  );
  menu.addEventListener("focusout", (event) => (menu.open &&= menu.contains(event.relatedTarget)));
  return menu;
}

/** The button that takes an edge away, where a decision can. */
export function removal(node, { kind, outgoing, predicate, other }) {
  if (!other || node.table || other.table) return null;
  const [from, to] = outgoing ? [node.id, other.id] : [other.id, node.id];
  const unparent = { action: "unparent", node: from, parent: to };
  const action = {
    type: unparent,
    subclass: unparent,
    relation: { action: "unrelate", subject: from, predicate: predicate?.id, object: to },
  }[kind];
  return action && iconButton("close", t("Remove the link to {name}", { name: other.label }), () => decide(action));
}

export async function addNode() {
  const name = h("input", { required: true });
  const kind = select(
    [...THINGS, "property"].map((it) => [it, kindName(it)]),
    "class",
  );
  const content = [field(t("Name"), name, t("A hidden node's name brings it back.")), field(t("Kind"), kind)];
  if (await ask(t("Add a node"), content, t("Add"), () => ({ action: "add", name: name.value, kind: kind.value })))
    go({ node: name.value });
}

function rename({ node }) {
  const label = h("input", { value: node.label, required: true });
  ask(t("Rename {label}", node), field(t("Name"), label), t("Save"), () => ({
    action: "rename",
    node: node.id,
    label: label.value,
  }));
}

function define({ node, comment }) {
  const text = h("textarea", { value: comment, rows: 4 });
  ask(node.label, field(t("Definition"), text), t("Save"), () => ({
    action: "define",
    node: node.id,
    text: text.value,
  }));
}

function merge({ node }) {
  const into = chooser(node.kind === "property" ? ["property"] : THINGS, { except: node.id });
  const content = field(t("Merge into"), into, t("The two become one node, under the name chosen here."));
  ask(t("Merge {label}", node), content, t("Merge"), () => ({ action: "merge", node: node.id, into: into.chosen() }));
}

function separate({ node, merged }) {
  const name = select(merged.map((it) => [it, it]));
  const content = field(t("Name"), name, t("It becomes a node of its own again, with its own evidence."));
  ask(t("Separate from {label}", node), content, t("Separate"), () => ({ action: "separate", name: name.value }));
}

async function split({ node }) {
  const request = (after) => get("node/documents", { id: node.id, after });
  const choice = (id) => h("li", h("label.check", h("input", { type: "checkbox", value: id }), id));
  const { items, next } = await request();
  const [qualifier, list] = [h("input", { required: true }), h("ul.names", items.map(choice))];
  const content = [
    field(t("Qualifier"), qualifier, t("What tells the namesake apart, as 'planet' does in Mercury (planet).")),
    h(".field", h("span", t("Documents in which it means the namesake")), list, more(list, next, request, choice)),
  ];
  const documents = () => [...list.querySelectorAll(":checked")].map((it) => it.value);
  ask(t("Split {label}", node), content, t("Split"), () => ({
    action: "split",
    node: node.id,
    qualifier: qualifier.value,
    documents: documents(),
  }));
}

/** Tick boxes for the present ends of one kind of edge, and a box for one more: a decision sets them all. */
async function ends(node, kind, label, extra) {
  const { items } = await get("node/ties", { id: node.id, kind, limit: 200 });
  const boxes = items.map(({ other, value }) => {
    const id = other?.id ?? `xsd:${value.datatype}`;
    return h("label.check", h("input", { type: "checkbox", value: id, checked: true }), other?.label ?? id);
  });
  const added = chooser(["class"], { required: false, except: node.id });
  const ticked = () => boxes.filter((it) => it.control.checked).map((it) => it.control.value);
  return [
    h(".field", field(label, added), extra, h(".chips", boxes)),
    () => [...ticked(), added.chosen()].filter(Boolean),
  ];
}

async function setParent({ node }) {
  const [kind, label] = node.kind === "class" ? ["subclass", t("Parent")] : ["type", t("Class")];
  const [content, parents] = await ends(node, kind, label);
  const hint = note(t("Those that stay ticked are kept. A class that does not exist is added."));
  ask(node.label, [content, hint], t("Save"), () => ({ action: "parent", node: node.id, parents: parents() }));
}

async function constrain({ node }) {
  const datatype = select([["", t("or a datatype")], ...DATATYPES.map((it) => [`xsd:${it}`, it])], "");
  const [[first, domain], [second, range]] = await Promise.all([
    ends(node, "domain", t("Domain")),
    ends(node, "range", t("Range"), datatype),
  ]);
  const action = () => ({
    action: "constrain",
    property: node.id,
    domain: domain(),
    range: datatype.value ? [datatype.value] : range(),
  });
  ask(node.label, [first, second], t("Save"), action);
}

function relate({ node }) {
  const [predicate, object] = [chooser(["property"]), chooser(THINGS, { except: node.id })];
  const content = [
    field(t("Relation"), predicate, t("A property that does not exist is added.")),
    field(t("Target"), object),
  ];
  const action = () => ({ action: "relate", subject: node.id, predicate: predicate.chosen(), object: object.chosen() });
  ask(t("Add a relation from {label}", node), content, t("Add"), action);
}
