// A document's stored text, opened at a passage.

import { get } from "../lib/api.js";
import { dialog } from "../lib/dialogs.js";
import { button, fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** In characters: on each side of the passage, and for each press of a button. */
const [STRETCH, MORE] = [15_000, 60_000];

export async function openDocument({ document: id, title, start = 0, end = 0 }) {
  const body = h(".text", { tabIndex: 0 });
  let [from, characters, length] = [Math.max(0, start - STRETCH), [], 0];

  async function read(offset, limit) {
    const excerpt = await get("documents/text", { id, offset, limit });
    length = excerpt.length;
    return [...excerpt.text]; // the server's offsets count code points, and JavaScript's do not
  }
  function draw() {
    const to = from + characters.length;
    const cut = (a, b) => characters.slice(Math.max(0, a - from), Math.max(0, b - from)).join("");
    const pieces = [cut(from, start), cut(start, end), cut(end, to)];
    fill(
      body,
      from > 0 && button(t("Show earlier text"), earlier, ".more"),
      lines(pieces),
      to < length && button(t("Show later text"), later, ".more"),
    );
  }
  async function earlier() {
    const added = await read(Math.max(0, from - MORE), Math.min(from, MORE));
    const below = body.scrollHeight - body.scrollTop;
    [from, characters] = [from - added.length, added.concat(characters)];
    draw();
    body.scrollTop = body.scrollHeight - below;
  }
  async function later() {
    characters = characters.concat(await read(from + characters.length, MORE));
    draw();
  }

  characters = await read(from, end + STRETCH - from);
  draw();
  dialog(title || id, [title && h("p.note", id), body], ".reader");
  body.focus();
  body.querySelector("mark")?.scrollIntoView({ block: "center" });
}

/** Paragraphs, headings and table rows. The middle piece is marked, over however many lines it runs. */
function lines(pieces) {
  const all = [[]];
  pieces.forEach((piece, place) =>
    piece.split("\n").forEach((text, index) => {
      if (index) all.push([]);
      if (text) all.at(-1).push({ text, marked: place === 1 });
    }),
  );
  const blocks = [];
  for (const parts of all) {
    const whole = parts.map((it) => it.text).join("");
    if (/^(\| --- )+\|$/.test(whole)) continue;
    if (!/^\| .*\|$/.test(whole)) blocks.push(paragraph(parts, whole));
    else if (blocks.at(-1)?.tagName === "TABLE") blocks.at(-1).append(tableRow(parts));
    else blocks.push(h("table", tableRow(parts)));
  }
  return blocks;
}

const inline = (text, marked) => (marked && text.trim() ? h("mark", text) : text);

function paragraph(parts, whole) {
  const heading = /^#+ /.test(whole);
  const content = parts.map(({ text, marked }, place) =>
    inline(heading && !place ? text.replace(/^#+ /, "") : text, marked),
  );
  return whole ? h(heading ? "h3" : "p", content) : null;
}

function tableRow(parts) {
  const cells = [h("td")];
  for (const { text, marked } of parts) {
    text.split(/(?<!\\)\|/).forEach((piece, index) => {
      if (index) cells.push(h("td"));
      cells.at(-1).append(inline(piece.replaceAll("\\|", "|"), marked));
    });
  }
  return h("tr", cells.slice(1, -1));
}
