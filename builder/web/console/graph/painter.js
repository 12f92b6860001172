// Draws projected nodes and edges on a canvas.

import { Labels } from "./labels.js";

export const GROUP_COLOURS = 7;
const LABEL_CHARACTERS = 26;
const [NAMES, HUBS] = [250, 20];
const EDGE_LABELS = 45;

export class Painter {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }

  /** `focus` is the node under the pointer, or else the selected one: the rest fades behind its neighbours. */
  draw({ nodes, edges, selected, focus, camera }) {
    const { pen } = this;
    const style = getComputedStyle(this.canvas);
    const names = ["ink", "muted", "stage", "edge", "accent", "evidence", "c"];
    for (let n = 0; n < GROUP_COLOURS; n++) names.push(`c${n}`);
    this.colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    Object.assign(this, { family: style.fontFamily, bold: null });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);

    const marked = !focus && nodes.some((it) => it.evidence);
    const lit = (node) => (focus ? node === focus || focus.neighbours.has(node) : !marked || node.evidence);
    const strong = (edge) =>
      focus ? edge.from === focus || edge.to === focus : edge.from.evidence && edge.to.evidence;
    const raised = edges.filter(strong);
    const { true: faint = [], false: plain = [] } = Object.groupBy(
      edges.filter((it) => !strong(it)),
      (it) => it.faint,
    );
    this.#web(faint, (focus ? 0.4 : 1) * Math.min(0.3, 5 / Math.sqrt(faint.length)));
    this.#edges(plain, this.colours.edge, focus ? 0.3 : 0.9);
    this.#edges(raised, focus ? this.colours.accent : this.colours.evidence, 0.6);
    const visible = nodes.filter(
      (it) => it.sx > -50 && it.sx < camera.width + 50 && it.sy > -20 && it.sy < camera.height,
    );
    for (const node of visible.toSorted((a, b) => lit(a) - lit(b) || b.depth - a.depth)) {
      this.#node(node, lit(node) || node.evidence, node === selected);
    }

    const rank = (node) => (node === focus) * 1e9 + lit(node) * 1e8 + node.connections;
    const named = visible.toSorted((a, b) => rank(b) - rank(a)).slice(0, NAMES);
    const labels = new Labels(pen, camera, this.colours.stage);
    // In a crowd no name would find room, so the names of the hubs may cover the lesser nodes.
    const [hubs, crowded] = [named.slice(0, HUBS), visible.filter(lit).length > NAMES];
    const reserve = (node) => lit(node) && labels.reserve(node.sx, node.sy, 2 * node.size, 2 * node.size);
    (crowded ? hubs : visible).forEach(reserve);
    hubs.forEach((node) => this.#name(labels, node, lit(node), node === focus));
    visible.forEach(reserve);
    named.slice(HUBS).forEach((node) => this.#name(labels, node, lit(node), false));
    const described = focus || marked ? raised : edges;
    if (described.length <= EDGE_LABELS * Math.max(1, camera.zoom ** 2)) this.#verbs(labels, described);
  }

  /** Faint lines can be thousands, so they are one path with no arrows. */
  #web(edges, alpha) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: this.colours.edge, globalAlpha: alpha, lineWidth: 1 / devicePixelRatio });
    pen.beginPath();
    for (const { from, to } of edges) {
      pen.moveTo(from.sx, from.sy);
      pen.lineTo(to.sx, to.sy);
    }
    pen.stroke();
  }

  #edges(edges, colour, alpha) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, globalAlpha: alpha, lineWidth: 1 });
    for (const { from, to, label } of edges) {
      const length = Math.hypot(to.sx - from.sx, to.sy - from.sy) || 1;
      const [dx, dy] = [(to.sx - from.sx) / length, (to.sy - from.sy) / length];
      const [x, y] = [to.sx - dx * (to.size + 2), to.sy - dy * (to.size + 2)];
      pen.setLineDash(label ? [] : [3, 3]);
      pen.beginPath();
      pen.moveTo(from.sx, from.sy);
      pen.lineTo(x, y);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x - 6 * dx + 2.5 * dy, y - 6 * dy - 2.5 * dx);
      pen.lineTo(x - 6 * dx - 2.5 * dy, y - 6 * dy + 2.5 * dx);
      pen.fill();
    }
    pen.setLineDash([]);
  }

  #node(node, lit, selected) {
    const { pen, colours } = this;
    const shape = (size, colour) => {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.roundRect(node.sx - size, node.sy - size, 2 * size, 2 * size, node.kind === "class" ? size * 0.4 : size);
      pen.fill();
    };
    pen.globalAlpha = 1;
    if (selected || node.evidence) shape(node.size + 4.5, selected ? colours.ink : colours.evidence);
    shape(node.size + (selected || node.evidence ? 2 : 1), colours.stage);
    pen.globalAlpha = (lit ? 1 : 0.4) * Math.min(1, node.near ** 2);
    shape(node.size, colours[node.colour]);
    if (node.merged) shape(node.size * 0.36, colours.stage);
  }

  #name(labels, { label, sx, sy, size, evidence }, lit, focused) {
    const { pen, colours } = this;
    const long = !focused && label.length > LABEL_CHARACTERS;
    const text = long ? `${[...label].slice(0, LABEL_CHARACTERS - 1).join("")}…` : label;
    const bold = focused || evidence;
    if (bold !== this.bold) pen.font = `${bold ? 600 : 400} 12px ${this.family}`; // setting it is slow
    this.bold = bold;
    Object.assign(pen, { globalAlpha: lit ? 1 : 0.7, fillStyle: lit ? colours.ink : colours.muted });
    const gap = size + (bold ? 7 : 2);
    const places = (width) => [
      [sx, sy + gap + 7],
      [sx, sy - gap - 7],
      [sx + gap + width / 2, sy],
      [sx - gap - width / 2, sy],
    ];
    labels.write(text, places, bold);
  }

  #verbs(labels, edges) {
    Object.assign(this.pen, { font: `11px ${this.family}`, globalAlpha: 1, fillStyle: this.colours.accent });
    for (const { from, to, label } of edges.filter((it) => it.label)) {
      const at = (share) => [from.sx + share * (to.sx - from.sx), from.sy + share * (to.sy - from.sy)];
      labels.write(label, () => [0.5, 0.62, 0.38, 0.72].map(at));
    }
  }
}
